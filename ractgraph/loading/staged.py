"""A plan's SQL in the stage, where the source's rows lie beside the keys of the target's."""

from collections.abc import Sequence

from sqlglot import exp

from ractgraph.loading.examine import Target
from ractgraph.loading.examine.texts import Texts
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import Stage, quoted
from ractgraph.transform.coverage import read_by
from ractgraph.transform.dialects import writer_for
from ractgraph.transform.expressions import Expression
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.plan import Plan
from ractgraph.transform.sites import Site
from ractgraph.transform.steps import Steps
from ractgraph.transform.translation import type_of


class Staged(Site):
    """Values are not cast here, and nothing fails for a bad one: both are left to be examined."""

    def __init__(self, plan: Plan, stage: Stage, target: Target) -> None:
        super().__init__(plan, writer_for("duckdb"))
        self.stage, self.target, self.steps = stage, target, Steps(self)
        self.parts = [p for p in plan.tables if p.anchor.table and plan.filled(p.target)]
        self.wanted = {
            table: Wanted(
                table.table, [n for n in table.columns if n in names], stage.name("source")
            )
            for table, names in self._columns_read().items()
        }
        # By the id of an expression's tree. True: it is NULL where it fails. False: in every row.
        self.failing: dict[int, bool] = {}
        self._held: dict[tuple[ColumnRef, ...], str] = {}
        self._created = 0

    def relation(self, name: str) -> str:
        """Creates the steps that have been asked for so far, and passes the name on."""
        for step in self.steps.made[self._created :]:
            sql = step.sql
            if step.recursive:
                sql = f"{self.steps.with_clause([step])}FROM {step.name}"
            kind = "TABLE" if step.is_costly or step.recursive else "VIEW"
            self.stage.db.execute(f"CREATE {kind} {step.name} AS {sql}")
            self._created += 1
        return name

    def source(self, table: TableRef) -> list[exp.Identifier]:
        return [exp.to_identifier(self.wanted[table].staged)]

    def columns(self, table: TableRef) -> list[ColumnRef]:
        return self.plan.filled(table)

    def held(self, columns: Sequence[ColumnRef]) -> str | None:
        if self.target.database is not None and (key := tuple(columns)) not in self._held:
            self._held[key] = self.target.held(key[0].table.table, [c.name for c in key])
        return self._held.get(tuple(columns))

    def highest(self, key: ColumnRef) -> str | None:
        if not (held := self.held([key])):
            return None
        top = f"max({self.as_key(quoted(key.name), key)})"
        return f"({self.stage.rows(f'SELECT coalesce({top}, 0) FROM {held}')[0][0]})"

    def computed(self, value: Expression, tree: exp.Expr) -> exp.Expr:
        if (can_try := self.failing.get(id(value.tree))) is None:
            return tree
        return exp.Var(this=f"TRY({self.writer.sql(tree)})") if can_try else exp.Null()

    def fit(self, fill: Fill, value: exp.Expr) -> exp.Expr:
        """A UNION would make floats of the other table's exact numbers."""
        values = [part.row[fill.target.name].value for part in self.plan.parts[fill.target.table]]
        families = {type_of(own).family for own in values if own} if values[1:] else set()
        if "float" in families and len(families) > 1:
            return self.writer.cast(value, "TEXT")
        return self.writer.cast(value, "TEXT" if fill.places_as_text else None)

    def as_key(self, sql: str, column: ColumnRef) -> str:
        type_ = column.column.parsed_type
        if type_.opaque or type_.family in ("date", "timestamp"):
            return f"TRY_CAST({sql} AS {'BLOB' if type_.opaque else 'TIMESTAMP'})"
        if type_.exact:
            whole = "BIGINT" if 0 < type_.bits < 64 else "HUGEINT"
            return f"TRY_CAST({sql} AS {whole if type_.whole else 'DECIMAL(38, 10)'})"
        if type_.family == "uuid":
            return f"TRY_CAST({sql} AS UUID)"
        field = self.target.field(column.table.table, column.name)
        return Texts(self.stage, None).fold(field, [])(f"CAST({sql} AS VARCHAR)")

    def refusal(self, message: str, value: str) -> str:
        return "FALSE"

    def _columns_read(self) -> dict[TableRef, set[str]]:
        read: dict[TableRef, set[str]] = {}
        for part in self.parts:
            assert part.anchor.table
            read.setdefault(part.anchor.table, set())
            for column in read_by(part):
                read.setdefault(column.table, set()).add(column.name)
            for value in (own.value for own in (*part.fills, part.where) if own and own.value):
                # What a subquery reads through `*`, USING or a derived table is not known by name.
                is_vague = any(map(_hides_columns, value.tree.walk()))
                for node in value.tree.find_all(exp.Table):
                    if table := self.plan.source.tables.get(node.meta.get("uid", "")):
                        read.setdefault(table, set()).update(table.columns if is_vague else ())
        return read


def _hides_columns(node: exp.Expr) -> bool:
    if isinstance(node, exp.Join):
        return bool(node.args.get("using") or node.method)
    if isinstance(node, exp.Star):
        return not isinstance(node.parent, exp.Count)
    return isinstance(node, exp.Column) and not Expression.binds(node)
