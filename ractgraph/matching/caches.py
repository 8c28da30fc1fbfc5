"""The folders of the home in which matching keeps what it has computed from names and samples."""

import shutil
from pathlib import Path

EMBEDDINGS, MODELS, TAGS = "embeddings", "models", "tags"


def clear(home: Path) -> None:
    """They hold no sample as text, but a vector or a hash of one can confirm a guess."""
    for folder in (EMBEDDINGS, MODELS, TAGS):
        shutil.rmtree(home / folder, ignore_errors=True)
