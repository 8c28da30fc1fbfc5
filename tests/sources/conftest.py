import logging

import pytest

from ractgraph.sources import ReadOptions, read_schema


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(caplog):
    """Reads sources without inferring keys; `caplog.text` holds all that was said."""
    caplog.set_level(logging.DEBUG, logger="ractgraph")

    def read(*sources, **options):
        return read_schema(
            *sources, options=ReadOptions(**{"infer_keys": False, "allow": ("*",), **options})
        )

    return read
