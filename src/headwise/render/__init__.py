"""Sentences as text: the file formats and the pictures."""
