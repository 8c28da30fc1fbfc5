"""Scoring a method against labelled scenarios."""
