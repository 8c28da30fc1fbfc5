"""The text of the review screen's panels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from ractgraph.review.cards import Card, ColumnFacts, Option
from ractgraph.review.explanation import Explanation
from ractgraph.review.queue import ReviewQueue

KEYS = [
    ("a", "accept"),
    ("r", "reject"),
    ("n", "no match"),
    ("s", "skip"),
    ("c", "note"),
    ("/", "find"),
    ("u", "undo"),
    ("?", "more"),
    ("q", "quit"),
]
_HELP = [
    ("a", "on another candidate accepts it instead, and rejects the suggestion"),
    ("+", "accepts a candidate as well, and stays on this column"),
    ("n", "says that the left column has no match in the other schema"),
    ("/", "finds any column of the other schema; j and k move, like ↑ and ↓"),
]
_COLOURS = {"accepted": "green", "rejected": "red", "suggested": "yellow", "ruled out": "dim"}
_SAMPLES_WIDTH = 68  # two lines at 80 columns, which leaves room for the description


@dataclass
class Panels:
    printable: Callable[[object], str]

    def line(self, value: object, style: str = "") -> Text:
        return Text(self.printable(value), style)

    def heading(self, queue: ReviewQueue, left: int | None) -> Text:
        parts = ["ractgraph review", f"{queue.recorded} answered"]
        parts += [f"{queue.skipped} skipped"] if queue.skipped else []
        parts += [] if left is None else [f"{left:,} suggestion{'s' * (left != 1)} open"]
        return Text("  ·  ".join(parts))

    def column(self, column: ColumnFacts) -> Text:
        facts = [column.type] if column.type else []
        if column.primary_key or not column.nullable:
            facts.append("primary key" if column.primary_key else "not null")
        facts += (f"→ {referenced}" for referenced in column.references)
        samples = self.line(_samples(column), "cyan" if column.samples else "dim")
        samples.truncate(_SAMPLES_WIDTH, overflow="ellipsis")
        lines = [
            self.line(f"{column.table}.") + self.line(column.name, "bold"),
            self.line(", ".join(facts)),
            samples,
            self.line(_flowing(column.description), "italic"),
        ]
        if column.table_description:
            lines.append(self.line(f"Table: {_flowing(column.table_description)}", "dim"))
        return Text("\n").join(line for line in lines if line)

    def options(self, options: Sequence[Option], width: int) -> list[Text]:
        labels = [self.line(option.column.label) for option in options]
        room = min(max(cell_len(label.plain) for label in labels), max(width - 36, 20))
        rows = []
        for option, label in zip(options, labels, strict=True):
            label.truncate(room, overflow="ellipsis", pad=True)
            status = self.line(option.status, _COLOURS.get(option.status or "", ""))
            status.truncate(9, overflow="ellipsis", pad=True)
            score = "    " if option.score is None else f"{option.score:4.2f}"
            rest = self.line(f"{option.column.type}  {', '.join(option.column.samples[:5])}", "dim")
            rows.append(Text.assemble(score, " ", status, " ", label, "  ", rest))
        return rows

    def why(self, card: Card, option: Option, found: Explanation | None) -> Text:
        lines = [self.line(f"Note: {option.note}", "magenta")] if option.note else []
        if rivals := [m for m in option.column.matches if m[0] != card.column.uid]:
            taken = ", ".join(f"{label} ({status})" for _, label, status in rivals)
            lines.append(self.line(f"{option.column.name} also matches {taken}.", "yellow"))
        if found:
            verdict, *more = found.summary
            lines.append(self.line(verdict))
            lines += (
                Text(f"{part.weight:+.1f} ", "green" if part.weight > 0 else "red")
                + self.line(part.words, "default")
                for part in found.evidence
            )
            lines += (self.line(sentence, "dim") for sentence in more)
        return Text("\n").join(lines)

    def end(self, queue: ReviewQueue) -> Text:
        lines = ["Nothing is left to review."]
        if queue.skipped:
            lines.append(f"The {queue.skipped} that you skipped will be asked again next time.")
        lines.append("`ractgraph match` learns from your decisions, and may suggest more.")
        lines.append("`ractgraph coverage SOURCE TARGET` lists what is still unmapped.")
        return Text("\n".join(lines))

    def keys(self, keys: Sequence[tuple[str, str]], separator: str = "  ") -> Text:
        return Text(separator).join(Text.assemble((k, "bold cyan"), " ", act) for k, act in keys)

    def help(self) -> Text:
        return self.keys(_HELP, "\n")


def _samples(column: ColumnFacts) -> str:
    samples = ", ".join(column.samples)
    if column.masked:
        kind = "" if column.masked == "other" else " " + column.masked.replace("_", " ")
        return f"masked{kind}{': ' * bool(samples)}{samples}"
    return samples or "no samples"


def _flowing(text: str | None) -> str:
    return " ".join((text or "").split())
