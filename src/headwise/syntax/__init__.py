"""What is read off a finished tree."""
