"""JSON Lines, or a JSON array of objects, as one table. Nested objects become `a.b` columns."""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, Table
from ractgraph.sources.datafile import check_type, type_of
from ractgraph.sources.draft import Draft, ReadOptions, check_size
from ractgraph.sources.keys.checked import add_checked_keys
from ractgraph.sources.masking.values import find_sensitive
from ractgraph.sources.rows import MAX_HELD_BYTES, Numeral, as_texts, hold, sample_rows
from ractgraph.sources.text import open_text, reading

MAX_DOCUMENT_LENGTH = 200_000_000

_DEPTH = 4
_BYTES_A_CHARACTER = 10  # of memory, once a line is parsed
_MOST_CHECKED = 50_000  # records, for their keys and types
# An object keyed by ids or addresses is a value, and its keys must not become names.
_FIELD_NAME = re.compile(r"[^\W\d][\w -]{0,60}")
_DECODE = json.JSONDecoder(strict=False).decode


def read_json(path: Path, name: str, options: ReadOptions) -> Draft:
    with reading(path), open_text(path, options.encoding) as text:
        if lines := _record_lines(path, text):
            if options.samples:
                stream, held = hold(lines, _bytes_of)
                drawn, count = sample_rows(stream)
            else:
                drawn, count, held = [next(lines)], None, None
            records = [parse_json(line, path, number) for number, line in drawn]
            every = _parsed(held) if held and len(held) > len(drawn) else None
        else:
            every = _records(read_document(path, options.encoding))
            records, count = sample_rows(every)
    if not all(isinstance(record, dict) for record in records) or not any(records):
        raise _no_table(path)

    rows = [dict(_flattened(record, "", _DEPTH)) for record in records]
    names = dict.fromkeys(key for row in rows for key in row)
    check_size(len(names))
    if find_sensitive(list(names), digests=False):
        raise RactgraphError(f"{path} has personal data for keys. Give each row as an object.")
    parents = {key[:dot] for key in names for dot, letter in enumerate(key) if letter == "."}
    draft = Draft(Table(name=name, columns=[], rows=count), is_data=True)
    is_whole = len(rows) == count
    all_rows = rows if options.samples and is_whole else []
    if options.samples and not is_whole and every and len(every) <= _MOST_CHECKED:
        all_rows = [dict(_flattened(r, "", _DEPTH)) if isinstance(r, dict) else {} for r in every]

    @cache
    def all_cells(name: str) -> list[str | None]:
        return as_texts(row.get(name) for row in all_rows)

    for key in names:
        cells = [row.get(key) for row in rows]
        if key in parents and not any(cells):  # an object that is null in some rows
            continue
        values = as_texts(cells)
        nested = any(isinstance(cell, dict | list) for cell in cells)
        declared = "json" if nested else type_of(dict.fromkeys(filter(None, values)))
        column = Column(name=key, type=declared if options.samples else "")
        check_type(column, values, is_whole, () if nested else all_cells(key))
        draft.table.columns.append(column)
        if options.samples:
            draft.values[key] = values
    if options.infer_keys and all_rows:
        add_checked_keys(draft, None if is_whole else all_cells)
    return draft


def all_records(
    path: Path, encoding: str | None, whole: Container[str]
) -> Iterator[dict[str, Any]]:
    """Flattened. An object whose folded name is in `whole` also comes as one value."""
    decode = json.JSONDecoder(
        parse_float=Numeral, parse_int=Numeral, parse_constant=Numeral, strict=False
    ).decode
    with reading(path), open_text(path, encoding, exact=True) as text:
        if lines := _record_lines(path, text):
            records: Iterable[Any] = (parse_json(line, path, n, decode) for n, line in lines)
        else:
            text.seek(0)
            records = _records(parse_json(_document(path, text).lstrip("\ufeff"), path, 1, decode))
        for record in records:
            if not isinstance(record, dict):
                raise _no_table(path)
            yield dict(_flattened(record, "", _DEPTH, whole))


def read_document(path: Path, encoding: str | None, limit: int = MAX_DOCUMENT_LENGTH) -> Any:
    with reading(path), open_text(path, encoding) as text:
        return parse_json(_document(path, text, limit), path, 1)


def parse_json(text: str, path: Path, line: int, decode: Callable[[str], Any] = _DECODE) -> Any:
    try:
        return decode(text.rstrip())
    except json.JSONDecodeError as error:
        where = f"{path}, line {line + error.lineno - 1}"
        raise RactgraphError(f"{where} isn't valid JSON: {error.msg}. Correct it.") from None
    except (ValueError, RecursionError):
        raise RactgraphError(f"{path} has JSON too deep or a number too long to read.") from None


def _document(path: Path, text: TextIO, limit: int = MAX_DOCUMENT_LENGTH) -> str:
    document = "" if path.stat().st_size > limit else text.read(limit)
    if text.read(1):
        raise RactgraphError(f"{path} is over the limit of {limit // 10**6} MB for JSON.")
    return document


def _no_table(path: Path) -> RactgraphError:
    return RactgraphError(f"{path} holds no table. Give an object a line, or an array of objects.")


def _record_lines(path: Path, text: TextIO) -> Iterator[tuple[int, str]] | None:
    """The numbered lines of JSON Lines, or None for a file that is one document."""
    lines = ((n, line) for n, line in enumerate(_lines(text), 1) if line.strip())
    head = list(islice(lines, 2))
    if not head:
        raise RactgraphError(f"{path} is empty. Export it again.")
    if path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson")) or (
        len(head) == 2 and re.fullmatch(r"(?s)\s*\{.*\}\s*", head[0][1])
    ):
        return chain(head, lines)
    return None


def _bytes_of(line: tuple[int, str]) -> int:
    return max(_BYTES_A_CHARACTER * len(line[1]), MAX_HELD_BYTES // _MOST_CHECKED)


def _parsed(lines: list[tuple[int, str]]) -> list[Any] | None:
    """None where a line beyond the sample is damaged: nothing is then known of all the rows."""
    try:
        return [json.loads(line, strict=False) for _, line in lines]
    except (ValueError, RecursionError):
        return None


def _lines(text: Any) -> Iterator[str]:
    return iter(lambda: text.readline(MAX_DOCUMENT_LENGTH), "")


def _records(document: Any) -> list[Any]:
    """The array itself, the records in an envelope, or one record."""
    if isinstance(document, dict):
        if len(document) > 1 and all(isinstance(value, dict) for value in document.values()):
            return list(document.values())  # records under their ids
        arrays = [v for v in document.values() if isinstance(v, list) and v and type(v[0]) is dict]
        return arrays[0] if len(arrays) == 1 else [document]
    return document if isinstance(document, list) else []


def _flattened(
    record: dict[str, Any], prefix: str, depth: int, whole: Container[str] = ()
) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if depth and value and isinstance(value, dict) and all(map(_FIELD_NAME.fullmatch, value)):
            yield from _flattened(value, f"{prefix}{key}.", depth - 1, whole)
            if whole and (prefix + key).casefold() in whole:
                yield prefix + key, value
        else:
            yield prefix + key, value
