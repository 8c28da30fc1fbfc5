"""The words that options accept. The command line's help loads this, so it imports nothing."""

from typing import Literal

Method = Literal["graph", "ract", "rematch", "cosine", "hybrid"]
Direction = Literal["directed", "inverse", "undirected"]
ModelType = Literal["single", "pairwise", "holistic"]
Serialization = Literal["schema", "values", "magneto", "reference"]
