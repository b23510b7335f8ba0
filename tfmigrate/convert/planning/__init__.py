"""Decide what runs once, what moves into functions, and what each `run` becomes."""
