"""Decisions in files: a review workbook, a mapping that someone made, or a history."""
