"""Reads a user's table of two classes.

It says what it made of each column, and refuses what is ambiguous.
"""
