"""Pictures and tables that the usual panels cannot draw.

A check with ``view="name"`` is drawn by ``render(outcomes) -> Iterable[Block]`` in the module
`name`. Stored runs refer to these modules by name, so a name stays.
"""
