"""Keeping schemas in the graph: loading, updating, renaming and removing them, and their keys."""
