"""The one pool of processes, in which a call may print, hang or crash without harming the command.

It guards against accidents, and is no defence against hostile code. It is written by hand because
loky 3.7 and pebble 5.2 both fail users whose learners misbehave:

- Their workers go on after the command is killed, and pebble leaves a timed-out learner's children.
- Each crash or timeout costs a new interpreter and its imports: seconds, where a fork takes
  milliseconds. pebble can fork, but only from the user's own process, threads and all.
- They start processes through multiprocessing, which refuses to inside a Dask worker with a nanny.
"""
