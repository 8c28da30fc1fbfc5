"""From raw values to what may be kept: masked samples and a profile."""

import re
import secrets
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import MAX_SAMPLES, Column, Masking, Table
from ractgraph.sources.draft import MAX_VALUE_LENGTH, Draft, ReadOptions
from ractgraph.sources.masking import TableMasker
from ractgraph.sources.masking.harmless import Harmless
from ractgraph.sources.masking.values import find_sensitive
from ractgraph.sources.profile import make_profile
from ractgraph.sources.rows import spread
from ractgraph.sources.spelling import Reading, read_values

MAX_SAMPLE_LENGTH = 80
_CHECKED_VALUES = 40  # enough to recognise a column by
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class _Sampled(NamedTuple):
    values: list[str]
    nulls: int
    reading: Reading
    known_as: Masking | None


def describe(draft: Draft, key: bytes, options: ReadOptions | None = None) -> Table:
    """The draft's table with samples, masking and profiles. `key` has at most 32 bytes."""

    def described(column: Column, found: _Sampled, shown: set[str]) -> Column:
        if not found.values or found.known_as == "secret":
            unchanged = found.known_as == column.masked
            return column if unchanged else column.model_copy(update={"masked": found.known_as})
        return _with_samples(column, found, shown, key)

    columns = [described(*each) for each in _judged(draft, options)]
    return draft.table.model_copy(update={"columns": columns})


def readable(draft: Draft, options: ReadOptions) -> dict[str, set[str] | None]:
    """By column, the values that may be shown. None: it holds secrets, whose shapes may not be."""
    judged = _judged(draft, options)
    return {c.name: None if found.known_as == "secret" else shown for c, found, shown in judged}


def _judged(
    draft: Draft, options: ReadOptions | None
) -> Iterator[tuple[Column, _Sampled, set[str]]]:
    table, masker = draft.table, TableMasker(draft)
    sampled = [_sampled(c, draft.values.get(c.name) or [], masker) for c in table.columns]
    harmless = cache(
        lambda: Harmless(table, masker.is_of_people or any(s.known_as for s in sampled))
    )
    for column, found in zip(table.columns, sampled, strict=True):
        shown: set[str] = set()
        if found.values and found.known_as != "secret":
            if options and options.allows(table.namespace, table.name, column.name):
                shown = _without_secrets(set(found.values))
            elif not found.known_as:
                shown = harmless().values(column, found.values, found.reading)
        yield column, found, shown


def sketch_key(home: Path) -> bytes:
    """This installation's key, made on first use. Without it, a sketch can't be searched."""
    path = home / "sketch.key"
    try:
        if not path.exists():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=home) as file:  # owner-only
                file.write(secrets.token_bytes(32))
                file.flush()
                path.hardlink_to(file.name)  # whole at once, and never over another process's key
    except FileExistsError:
        pass
    except OSError as error:
        raise _no_key(path, error) from None
    try:
        return path.read_bytes()[:32]
    except OSError as error:
        raise _no_key(path, error) from None


def _no_key(path: Path, error: OSError) -> RactgraphError:
    return RactgraphError(
        f"Can't use {path}: {error.strerror}. Set RACTGRAPH_HOME to a folder that you may write."
    )


def _sampled(column: Column, raw: list[str | None], masker: TableMasker) -> _Sampled:
    values = _clean(raw)
    if not values:
        return _Sampled([], len(raw), Reading("text", {}), column.masked or masker.by_name(column))
    distinct = list(dict.fromkeys(values))
    reading = read_values(distinct)
    known_as = masker.recognise(column, spread(distinct, _CHECKED_VALUES), reading)
    return _Sampled(values, len(raw) - len(values), reading, known_as)


def _without_secrets(values: set[str]) -> set[str]:
    sensitive = find_sensitive(list(values), digests=False)
    return {value for value in values if sensitive.get(value) != "secret"}


def _with_samples(column: Column, found: _Sampled, shown: set[str], key: bytes) -> Column:
    masked = None if shown else found.known_as or "other"
    exact = shown.issuperset(found.values)
    # An allowed column of phone numbers is sketched as a masked one, so that the two compare.
    profile = make_profile(found.values, found.nulls, found.reading, found.known_as, key, exact)
    if masked:
        samples = list(profile.patterns)
    else:
        readable = [value for value in dict.fromkeys(found.values) if value in shown]
        samples = list(dict.fromkeys(map(_shorten, spread(readable, MAX_SAMPLES))))
    return column.model_copy(update={"masked": masked, "samples": samples, "profile": profile})


def _clean(raw: list[str | None]) -> list[str]:
    values = [value[:MAX_VALUE_LENGTH] for value in raw if value]
    joined = "".join(values)
    if not (joined.isascii() and joined.isprintable()):
        values = [
            " ".join(unicodedata.normalize("NFC", _UNPRINTABLE.sub("", value)).split())
            for value in values
        ]
    return list(filter(None, map(str.strip, values)))


def _shorten(value: str) -> str:
    return value if len(value) <= MAX_SAMPLE_LENGTH else value[: MAX_SAMPLE_LENGTH - 1] + "…"
