"""A model of headwise: this folder holds its files."""
