"""YAML in which every scalar stays a text, and everything knows its line."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.sources.text import open_text, reading

MAX_CHARACTERS = 20_000_000
_DEEPEST = 12
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False, "": False}


@dataclass(slots=True)
class Node:
    where: str  # the file and the line; for a value, that of its key
    value: "str | list[Node] | tuple[Node, ...]"  # a tuple has the values of `key: value` lines
    is_quoted: bool = False
    key: "Node | None" = field(default=None, repr=False)

    def error(self, problem: str) -> RactgraphError:
        return RactgraphError(f"{self.where}: {problem}")

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error("one text belongs here. Put quotes round it if it holds `: ` or `[`.")
        return self.value

    def truth(self) -> bool:
        if (word := self.text().lower()) not in _TRUTHS:
            raise self.error(f"write true or false in place of {self.value}.")
        return _TRUTHS[word]

    def items(self) -> "list[Node]":
        """One item needs no list round it."""
        return self.value if isinstance(self.value, list) else [self] * bool(self.value)

    def pairs(self) -> "list[tuple[Node, Node]]":
        if self.value and not isinstance(self.value, tuple):
            raise self.error("lines of `name: value` belong here.")
        return [(each.key, each) for each in self.value if isinstance(each, Node) and each.key]

    def fields(self, known: Collection[str] = ()) -> "dict[str, Node]":
        found: dict[str, Node] = {}
        for key, value in self.pairs():
            if found.setdefault(name := key.text(), value) is not value:
                raise key.error(f"`{name}` is there twice. Keep one.")
            if known and name not in known:
                hint = did_you_mean(name, known) or f" Choose from {', '.join(known)}."
                raise key.error(f"`{name}` means nothing here.{hint}")
        return found


def read_nodes(path: Path, encoding: str | None = None) -> Node:
    with open_text(path, encoding) as file, reading(path):
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise RactgraphError(f"{path} has over {MAX_CHARACTERS:,} characters. Split it by table.")
    if odd := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise RactgraphError(f"{path}, line {line}: YAML takes no {odd[0]!r}. Delete it.")
    # Events build no object and follow no alias.
    events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    try:
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        documents = [_node(next(events), events, path, 0) for _ in starts]
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark
        begun = f" {error.context} from line {mark.line + 1}" if mark else ""
        raise RactgraphError(
            f"{path}, line {error.problem_mark.line + 1}: this is no YAML ({error.problem}{begun})."
            " Indent with spaces, and quote a text that holds `: ` or starts with a sign."
        ) from None
    first, *others = [each for each in documents if each.value] or [Node(f"{path}, line 1", "")]
    if others:
        raise others[0].error("a second document starts. Keep one mapping in a file.")
    return first


def _node(event: Any, events: Iterator[Any], path: Path, depth: int) -> Node:
    node = Node(f"{path}, line {event.start_mark.line + 1}", "")
    if event.anchor or event.tag:
        raise node.error("aliases and tags are not read. Quote a text that starts with &, * or !.")
    if depth > _DEEPEST:
        raise node.error("this is nested deeper than any mapping.")
    if isinstance(event, yaml.ScalarEvent):
        return Node(node.where, event.value, bool(event.style))
    inner = []
    while not isinstance(following := next(events), yaml.CollectionEndEvent):
        inner.append(_node(following, events, path, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return Node(node.where, inner)
    for key, value in zip(inner[::2], inner[1::2], strict=True):
        value.where, value.key = key.where, key
    return Node(node.where, tuple(inner[1::2]))
