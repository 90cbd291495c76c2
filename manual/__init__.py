"""Builds the manual's site from docs/: `nox -s docs`."""
