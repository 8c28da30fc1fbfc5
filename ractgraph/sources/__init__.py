"""Anything a user has, read into a Schema."""

from ractgraph.sources.describe import describe
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.locate import Source, default_name
from ractgraph.sources.read import read_schema

__all__ = ["Draft", "ReadOptions", "Source", "default_name", "describe", "read_schema"]
