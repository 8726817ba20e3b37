"""Searching files: what is read, by whom, and how the matches are reported."""
