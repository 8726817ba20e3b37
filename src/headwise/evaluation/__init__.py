"""Scoring a parser's output against gold trees."""
