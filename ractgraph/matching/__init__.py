"""Candidates, evidence, table alignment, scoring and selection. Arrays in, arrays out."""
