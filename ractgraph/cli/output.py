"""Printing. Results go to stdout, messages to stderr, and users' text is never markup."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

# Control characters, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(value: object) -> str:
    """One line that cannot drive the terminal."""
    if value is None:
        return ""
    text = f"{value:.3f}" if isinstance(value, float) else str(value)
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def show(line: object = "") -> None:
    print(printable(line))


def show_advice(text: str, commands: Iterable[str]) -> None:
    """Something to settle, and the commands to choose from."""
    show(f"  {text}")
    for command in commands:
        show(f"    {command}")


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def say(message: object) -> None:
    print(printable(message), file=sys.stderr)


def show_json(result: object) -> None:
    """Takes pydantic models, dataclasses and plain values, nested in any way."""
    from pydantic_core import to_json

    print(to_json(result, indent=2, fallback=str, ensure_ascii=True).decode())


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are never cut or wrapped, so a uid can be copied and a line can be grepped."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padded = (c + " " * (w - cell_len(c)) for c, w in zip(line, widths, strict=True))
        print("  ".join(padded).rstrip())
