"""Texts and their vectors."""
