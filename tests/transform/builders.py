"""Small schemas and mappings in a few lines, and DuckDB to run their SQL in."""

import shlex
from itertools import groupby, pairwise

import duckdb

from ractgraph.catalog.corrections import corrected, key_decision
from ractgraph.catalog.ingest import save
from ractgraph.model.answers import MapAnswer, UniqueAnswer
from ractgraph.model.records import ColumnPair, Decision, Mapping, TablePair, standing
from ractgraph.model.schema import Column, ForeignKey, Schema, Table, make_uid, split_uid
from ractgraph.sources import ReadOptions
from ractgraph.transform.answering import answers_for
from ractgraph.transform.dialects import Writer
from ractgraph.transform.plan import make_plan
from ractgraph.transform.sites import Site
from ractgraph.transform.sql import select
from ractgraph.transform.value_maps import read_pairs

HOSTILE = [
    "=1+1", "'=2+2", "@SUM(A1)", "<script>alert(1)</script>", "[red]", "a.b", '"; DROP TABLE t; --',
    "`tick`", "*/ 1 /*", "two\nlines", "{{ 6 * 7 }}", "{% raw %}{#", "../../up", "it's", "back\\",
    "<r>x</r>", "_x0041_", "\x1b[31m", "select", "00123", " padded ", "Straße",
]  # fmt: skip


def schema(name, /, **tables):
    """A column reads `name[:type]`, then `pk`, `!` (required), `unique`, `>table` or `~table`.

    `>` is a declared key to that table's `id`, and `~` an inferred one.
    """
    built = []
    for table_name, columns in tables.items():
        table = Table(name=table_name, columns=[])
        for head, *marks in map(str.split, columns.split(", ")):
            column, _, type_ = head.partition(":")
            table.columns.append(
                Column(name=column, type=type_, nullable="!" not in marks, unique="unique" in marks)
            )
            table.primary_key += [column] * ("pk" in marks)
            table.foreign_keys += (
                ForeignKey(
                    columns=[column], ref_table=m[1:], ref_columns=["id"], inferred=m[0] == "~"
                )
                for m in marks
                if m[0] in ">~"
            )
        built.append(table)
    return Schema(name=name, tables=built)


def hostile_schema(name):
    """Each table has all the names as columns, and references the one before it."""
    tables = [
        Table(
            name=table,
            description=table,
            columns=[Column(name=n, type="text", description=n) for n in HOSTILE],
            primary_key=HOSTILE[:1],
            foreign_keys=[
                ForeignKey(columns=[table], ref_table=HOSTILE[i - 1], ref_columns=HOSTILE[:1])
            ][:i],
        )
        for i, table in enumerate(HOSTILE)
    ]
    return Schema(name=name, tables=tables)


def pair(source, target, status="accepted", **more):
    ends = {}
    for side, uid in (("source", source), ("target", target)):
        owner, *table, column = split_uid(uid)
        parts = {"uid": uid, "schema": owner, "table": ".".join(table), "column": column}
        ends |= {f"{side}_{part}": value for part, value in parts.items()}
    return ColumnPair(**ends, status=status, **{"score": 0.9, "relation": "same"} | more)


def decided(source, target, verdict="accepted", **more):
    return Decision(source_uid=source, target_uid=target, verdict=verdict, **more)


def mapping(source, target, *matches, aligned=(), decisions=()):
    """A match is a ColumnPair, or `table.column table.column [status]`."""

    def match(text):
        a, b, *status = text.split()
        return pair(f"{source.name}.{a}", f"{target.name}.{b}", *status)

    return Mapping(
        source=source,
        target=target,
        matches=[match(m) if isinstance(m, str) else m for m in matches],
        aligned=[TablePair(source_uid=a, target_uid=b, score=0.9) for a, b in aligned],
        decisions=list(decisions),
    )


def answered(known, command):
    """The mapping after commands as an open question spells them."""
    words = shlex.split(command)
    for is_joint, own in groupby(words, "&&".__eq__):
        known = known if is_joint else _after(known, *[*own][1:])
    return known


def _after(known, verb, uid, *words):
    if verb == "keys":
        return known.model_copy(update={"source": _with_key(known.source, uid, words)})
    if verb == "map":
        uids = [uid, *words[: words.index("--source")]] if "--source" in words else [uid]
        flags = dict(pairwise(words))
        said = MapAnswer(
            **{name: flags.get(f"--{name}") for name in ("expr", "otherwise", "orphans", "where")},
            **{n: f"--{n}".replace("_", "-") in words for n in ("none", "new_keys", "distinct")},
            via=[key for flag, key in pairwise(words) if flag == "--via"],
            values=read_pairs(pair for flag, pair in pairwise(words) if flag == "--value"),
            dialect=flags.get("--dialect", "postgres"),
        )
        new = answers_for(known, uids, None if "--clear" in words else said, flags.get("--from"))
    else:
        new = [decided(uid, words[0], {"accept": "accepted", "clear": "cleared"}[verb])]
    return known.model_copy(update={"decisions": standing([*known.decisions, *new])})


def _with_key(source, kind, uids):
    if kind == "add":
        return corrected(source, [key_decision(uids[::2], uids[1::2], "accepted")])
    table = make_uid(*split_uid(uids[0])[:-1])
    answer = UniqueAnswer(columns=[split_uid(uid)[-1] for uid in uids])
    declared = decided(table, table, topic="unique").model_copy(update={"answer": answer})
    return corrected(source, [declared])


def with_expr(known, column, expr, dialect="postgres"):
    uid = f"{known.target.name}.{column}"
    return _after(known, "map", uid, "--expr", expr, "--dialect", dialect)


def selects(known, dialect="duckdb", **options):
    plan = make_plan(known)
    return [select(table, Site(plan, Writer(dialect, **options))) for table in plan.parts]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def database(source, rows):
    """Without constraints, so that keys can dangle. Columns without a type are integers."""
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    for table in source.tables:
        name = quoted(table.name)
        if table.namespace:
            connection.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(table.namespace)}")
            name = f"{quoted(table.namespace)}.{name}"
        columns = ", ".join(f"{quoted(c.name)} {c.type or 'int'}" for c in table.columns)
        connection.execute(f"CREATE TABLE {name} ({columns})")
        if own := rows.get(table.name):
            values = ", ".join(f"({', '.join('?' * len(row))})" for row in own)
            connection.execute(f"INSERT INTO {name} VALUES {values}", [v for r in own for v in r])
    return connection


def store(graph, *schemas):
    save(graph, [(each, ReadOptions()) for each in schemas], yes=True)


def shop():
    return schema(
        "shop",
        customers="id:int pk, first:text !, last:text !, email:varchar(200), city_id:int >cities",
        cities="id:int pk, name:text !",
        orders="id:int pk, buyer:int ! >customers, payer:int >customers, total:numeric(9,2)",
    )


def crm():
    return schema(
        "crm",
        clients="id:bigint pk, name:text !, email:varchar(50), city:text, spent:numeric(12,2)",
        sales="id:int pk, client_email:text, total:numeric(12,2)",
    )
