"""Helpers that know nothing of schemas."""
