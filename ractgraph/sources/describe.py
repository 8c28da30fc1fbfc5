"""From raw values to what may be kept: masked samples and a profile."""

import re
import secrets
import unicodedata
from pathlib import Path
from tempfile import NamedTemporaryFile

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import MAX_SAMPLES, Column, Table
from ractgraph.sources.draft import MAX_VALUE_LENGTH, Draft
from ractgraph.sources.masking import TableMasker
from ractgraph.sources.profile import make_profile
from ractgraph.sources.rows import spread
from ractgraph.sources.spelling import read_values

MAX_SAMPLE_LENGTH = 80
_CHECKED_VALUES = 2 * MAX_SAMPLES
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def describe(draft: Draft, key: bytes) -> Table:
    """The draft's table with samples, masking and profiles. `key` has at most 32 bytes."""
    masker = TableMasker(draft)
    columns = [
        _describe(column, draft.values.get(column.name) or [], masker, key)
        for column in draft.table.columns
    ]
    return draft.table.model_copy(update={"columns": columns})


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


def _describe(column: Column, raw: list[str | None], masker: TableMasker, key: bytes) -> Column:
    values = _clean(raw)
    if not values:
        masked = column.masked or masker.by_name(column)
        return column if masked == column.masked else column.model_copy(update={"masked": masked})
    distinct = list(dict.fromkeys(values))
    reading = read_values(distinct)
    # Only these can become samples, so the costly checks stop at them.
    checked = spread(distinct, _CHECKED_VALUES)
    masked, sensitive = masker.judge(column, checked, reading)
    if masked == "secret":
        return column.model_copy(update={"masked": masked, "samples": [], "profile": None})
    for value in sensitive:
        reading.standard.pop(value, None)  # a stray card number must not be the maximum
    profile = make_profile(values, len(raw) - len(values), reading, masked, key)
    if masked:
        samples = list(profile.patterns)
    else:
        safe = spread([value for value in checked if value not in sensitive], MAX_SAMPLES)
        samples = list(dict.fromkeys(_shorten(value) for value in safe))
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
