import pytest

from ractgraph.model.schema import Schema
from ractgraph.sources import ReadOptions
from ractgraph.sources.sql import read_sql


@pytest.fixture
def read(tmp_path):
    """Reads one script, or a folder given as {path: script}, into drafts by their labels."""

    def run(scripts, in_order=sorted, **options):
        scripts = {"dump.sql": scripts} if isinstance(scripts, str) else scripts
        for name, text in scripts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        drafts = read_sql(in_order(tmp_path / name for name in scripts), ReadOptions(**options))
        schema = Schema(name="valid", tables=[draft.table for draft in drafts])
        return dict(zip(schema.table_labels(), drafts, strict=True))

    return run
