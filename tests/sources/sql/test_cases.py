"""Each script in cases/ must read as the text file beside it says, however it is cut or saved."""

import gzip
import io
from pathlib import Path

import pytest

from ractgraph.model.schema import Schema
from ractgraph.sources import ReadOptions
from ractgraph.sources.sql import lexer, read_sql

CASES = sorted((Path(__file__).parent / "cases").glob("*.sql"))
each_case = pytest.mark.parametrize("script", CASES, ids=lambda path: path.stem)


def outline(path):
    drafts = read_sql([path], ReadOptions())
    Schema(name="valid", tables=[draft.table for draft in drafts])
    lines = []
    for draft in drafts:
        table = draft.table
        name = ".".join(filter(None, [table.namespace, table.name]))
        lines.append(join(name, table.rows is not None and f"rows={table.rows}", about(table)))
        for column in table.columns:
            flags = not column.nullable and "not-null", column.unique and "unique"
            default, values = column.has_default and "default", draft.values.get(column.name)
            lines.append(
                join(f"  {column.name}:", column.type, *flags, default, about(column), values)
            )
        lines += [f"  primary {table.primary_key}"] * bool(table.primary_key)
        lines += [f"  unique {columns}" for columns in table.unique_keys]
        for key in table.foreign_keys:
            lines.append(
                join("  foreign", key.columns, key.ref_namespace, key.ref_table, key.ref_columns)
            )
    return "\n".join(lines) + "\n"


def join(*parts):
    return " ".join(str(part) for part in parts if part)


def about(described):
    return described.description and f"-- {described.description!r}"


@each_case
def test_a_script(script, caplog):
    assert outline(script) == script.with_suffix(".txt").read_text(encoding="utf-8")
    assert caplog.messages == []


@each_case
def test_a_script_saved_on_windows_and_zipped(script, tmp_path):
    path = tmp_path / "dump.sql.gz"
    text = script.read_text(encoding="utf-8").replace("\n", "\r\n")
    path.write_bytes(gzip.compress(text.encode("utf-16")))
    assert outline(path) == outline(script)


@each_case
def test_where_a_chunk_ends_changes_nothing(script, monkeypatch):
    expected = outline(script)
    monkeypatch.setattr(lexer, "LOOKAHEAD", 150)
    monkeypatch.setattr(
        "ractgraph.sources.sql.Lexer",
        lambda head, stream, *rest: lexer.Lexer("", io.StringIO(head), *rest),
    )
    for size in (1, 7, 64):
        monkeypatch.setattr(lexer, "CHUNK", size)
        assert outline(script) == expected
