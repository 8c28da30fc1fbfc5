"""Files as streams of text."""

import gzip
import io
import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

import charset_normalizer

from ractgraph.errors import RactgraphError

log = logging.getLogger(__name__)

_SAMPLE_BYTES = 1 << 20
# Among all encodings, a short Western file passes for Baltic or Chinese. Latin-1 takes any bytes.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_WHOLE_CHARACTERS = re.compile(rb"(?s).*[\x00-\x7f]{4}|")


def open_text(
    path: str | Path, encoding: str | None = None, exact: bool = False, newline: str | None = ""
) -> TextIO:
    """Stream a plain or gzipped file, without its byte-order mark. Lines end in `\\n`.

    `exact`: a byte that is no text comes as a lone surrogate, and `newline` is as for `open`.
    """
    with reading(path):
        with Path(path).open("rb") as file:
            zipped = file.read(2) == b"\x1f\x8b"
        raw = cast(IO[bytes], gzip.open(path)) if zipped else Path(path).open("rb")  # noqa: SIM115
        sample = raw.read(_SAMPLE_BYTES)
    raw.seek(0)
    try:
        errors, newline = ("surrogateescape", newline) if exact else ("replace", None)
        text = io.TextIOWrapper(raw, encoding or _detect(sample), errors, newline)
        if text.read(1) != "\ufeff":
            text.seek(0)
    except (LookupError, UnicodeError):
        raw.close()
        raise RactgraphError(
            f"Can't read {path} in the encoding {encoding}. Name one such as utf-8 or cp1251."
        ) from None
    if not encoding and not text.encoding.startswith("utf"):
        log.info("Reading %s as %s. Pass --encoding if it is another.", path, text.encoding)
    return text


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Report a missing, forbidden or cut-off file in one line."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise RactgraphError(f"Can't read {path}: {reason}.") from None
    except UnicodeError:
        raise RactgraphError(
            f"{path} has bytes that aren't text in its encoding. Ingest it with --encoding."
        ) from None


def _detect(sample: bytes) -> str:
    if len(sample) == _SAMPLE_BYTES and (whole := _WHOLE_CHARACTERS.match(sample)):
        sample = sample[: whole.end() & ~3]
    # One byte to judge the prose by leaves only validity to decide: SQL and CSV aren't prose.
    matches = charset_normalizer.from_bytes(
        sample,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=_CANDIDATES,
        preemptive_behaviour=False,
    )
    return matches[0].encoding
