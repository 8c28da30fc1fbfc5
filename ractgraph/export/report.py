"""One HTML page that needs nothing else: the alignment, the matches, their reasons and the gaps."""

from base64 import b64encode
from collections import Counter
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from ractgraph.errors import RactgraphError
from ractgraph.export.picture import picture
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.model.records import Mapping
from ractgraph.plumbing.files import Out, write_text
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.store import Graph, Transaction, results
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.dialects import dialect_named
from ractgraph.transform.direction import directions
from ractgraph.transform.plan import Plan, make_plan, only_accepted

MAX_PAIRS = 50


@collecting_seldom()
def export_report(
    graph: Graph,
    out: Out = None,
    source: str | None = None,
    target: str | None = None,
    *,
    samples: bool = False,
    dialect: str = DEFAULT_DIALECT,
    accepted_only: bool = False,
) -> int:
    """Write the report on each pair of schemas that fits and has matches, and return how many."""
    mappings = graph.read(lambda tx: _mappings(tx, source, target))
    plans = [make_plan(only_accepted(each) if accepted_only else each) for each in mappings]
    write_text(out, [render(plans, samples, dialect_named(dialect))])
    return len(mappings)


def _mappings(tx: Transaction, source: str | None, target: str | None) -> list[Mapping]:
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for pair in directions(tx, source, target):
        pairs.setdefault(frozenset(pair), pair)
    if len(pairs) > 1:
        found = results.read_matches(tx, source, target)
        matched = {frozenset((match.source_schema, match.target_schema)) for match in found}
        pairs = {names: pair for names, pair in pairs.items() if names in matched}
    if not 0 < len(pairs) <= MAX_PAIRS:
        raise RactgraphError(
            f"{len(pairs):,} pairs of schemas have matches, and a report takes 1 to {MAX_PAIRS}. "
            "Name one pair with --source and --target."
        )
    return [results.read_mapping(tx, *pair) for pair in pairs.values()]


def render(plans: list[Plan], samples: bool = False, dialect: str = DEFAULT_DIALECT) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count_text"] = "{:,}".format
    style, script = (
        (files(__package__) / "templates" / name).read_text(encoding="utf-8")
        for name in ("report.css", "report.js")
    )
    return environment.get_template("report.html").render(
        parts=[(plan, coverage_of(plan, dialect), picture(plan)) for plan in plans],
        states=lambda table: Counter(fill.state for fill in table.fills),
        as_set=set,
        samples=samples,
        dialect=dialect,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
