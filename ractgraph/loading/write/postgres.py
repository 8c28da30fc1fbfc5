"""PostgreSQL, by COPY."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from ractgraph.loading.records import Batch
from ractgraph.loading.stage import Stage, literal, quoted
from ractgraph.loading.write import database, rebuilding, spelling
from ractgraph.loading.write.database import Database, Refused, Step, label, listed
from ractgraph.model.schema import Column, Table
from ractgraph.sources.urls import database_identity

# From here on, to build a table's keys and indexes again saves more than it costs.
MANY_ROWS = 20_000
_MOST_HELD = 2  # rows in the table, for each that is new

_SETTINGS = """SET LOCAL lock_timeout = {}; SET LOCAL statement_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL TimeZone = 'UTC';
    SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL standard_conforming_strings = on"""
# A table with its partitions and heirs.
_FAMILY = """WITH RECURSIVE family(id) AS (SELECT {}::oid
    UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id) SELECT id FROM family"""
_COLUMNS = """SELECT attname, attgenerated <> '', has_column_privilege(attrelid, attnum, 'INSERT')
    FROM pg_attribute WHERE attrelid = {} AND attnum > 0 AND NOT attisdropped"""
# Each is a condition on the table {id}, or its {family}, with what to say if it holds.
_HINDRANCES = {
    "NOT has_table_privilege({id}, 'SELECT')": "This user may not read {}. Grant it SELECT.",
    "NOT has_table_privilege({id}, 'UPDATE, DELETE, TRUNCATE')": (
        "This user may not lock {}. Grant it UPDATE, which PostgreSQL asks for a lock."
    ),
    "row_security_active({id})": "Row security hides rows of {}. Load as a user who bypasses it.",
    "EXISTS (SELECT FROM pg_class WHERE oid IN ({family}) AND relkind = 'f')": (
        "A part of {} is a foreign table, which may not roll back. Load into the other parts."
    ),
    """EXISTS (SELECT FROM pg_rewrite WHERE ev_class = {id} AND ev_type = '3'
    AND ev_enabled <> 'D')""": ("A rule rewrites inserts into {}. Disable it for the load."),
    """EXISTS (SELECT FROM pg_trigger WHERE tgrelid IN ({family}) AND tgisinternal
    AND tgtype & 4 > 0
    AND (tgenabled = 'D' OR current_setting('session_replication_role') = 'replica'))""": (
        "The foreign keys of {} are not enforced. Enable their triggers."
    ),
    """NOT current_setting('track_counts')::bool AND EXISTS (SELECT FROM pg_trigger
    WHERE tgrelid IN ({family}) AND NOT tgisinternal AND tgtype & 4 > 0)""": (
        "What the triggers on {} change can't be seen. Switch track_counts on."
    ),
}
_CODE = """SELECT relname, prosrc FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
    JOIN pg_class c ON c.oid IN (tgrelid, pg_partition_root(tgrelid))
    WHERE NOT tgisinternal AND tgenabled <> 'D' AND tgtype & 4 > 0
    UNION SELECT proname, prosrc FROM pg_proc JOIN pg_language l ON l.oid = prolang
    WHERE lanname NOT IN ('c', 'internal') AND pronamespace <> 'pg_catalog'::regnamespace"""
_REMOTE = """SELECT relname FROM pg_class WHERE relkind = 'f'
    UNION SELECT proname FROM pg_proc WHERE proname IN ('dblink', 'dblink_exec')"""
# Those of identity columns, and of numbers whose default is a plain nextval.
_SEQUENCES = """SELECT attname, seqrelid::regclass::text, seqincrement, seqmin, seqmax,
        pg_has_role(relowner, 'USAGE'), has_sequence_privilege(seqrelid, 'SELECT')
        AND has_sequence_privilege(seqrelid, 'UPDATE')
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid AND typcategory = 'N'
    LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
    JOIN pg_sequence ON CASE WHEN attidentity <> ''
        THEN seqrelid = pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass
        ELSE pg_get_expr(adbin, adrelid) ~ '^\\(?nextval\\(.*::regclass\\)(\\)::\\w+)?$'
            AND seqrelid IN (SELECT refobjid FROM pg_depend
                WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid) END
    JOIN pg_class s ON s.oid = seqrelid WHERE attrelid = {} AND NOT attisdropped ORDER BY 2"""
# Each table that this transaction has updated, deleted from or truncated, with a mark of how often.
_CHANGES = """SELECT relid::regclass::text, n_tup_upd + n_tup_del FROM pg_stat_xact_user_tables
    WHERE n_tup_upd + n_tup_del > 0 AND schemaname NOT LIKE 'pg\\_temp%'
    UNION SELECT oid::regclass::text, relfilenode::bigint FROM pg_class JOIN pg_locks
    ON relation = oid AND pid = pg_backend_pid() AND mode = 'AccessExclusiveLock'
    WHERE relkind = 'r' AND relpersistence <> 't' AND relfilenode <> oid"""
_HAS_TRIGGERS = "SELECT FROM pg_trigger WHERE NOT tgisinternal AND tgrelid IN ({}) LIMIT 1"
# A row that this transaction wrote or changed is no older than it.
_OLDER = "SELECT tableoid::regclass::text, count(*) FROM {} WHERE age(xmin) > 0 GROUP BY tableoid"


class Postgres(Database):
    error = psycopg.Error

    @contextmanager
    def _connect(self, writing: bool) -> Iterator[Any]:
        settings = {"client_encoding": "UTF8", "autocommit": False, "prepare_threshold": None}
        with self._server(**settings) as db:
            db.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            db.execute(_SETTINGS.format(max(round(self._timeout * 1000), 1)))
            if not writing:
                db.execute("SET TRANSACTION READ ONLY")
            yield db

    def _identify(self) -> str:
        with suppress(psycopg.ProgrammingError, psycopg.NotSupportedError):
            query = "SELECT system_identifier, current_database() FROM pg_control_system()"
            return "postgresql://{}/{}".format(*self._run(query)[0])
        return database_identity(str(self._place))

    def _id(self, table: Table) -> str:
        return f"to_regclass({literal(self._name(table))})"

    def _obstacles(self, batches: Sequence[Batch]) -> Iterator[str]:
        closed = "current_setting('default_transaction_read_only')::bool OR pg_is_in_recovery()"
        if self._run(f"SELECT WHERE {closed}"):
            yield "The database is read-only for this user. Load into the primary, as a writer."
        circle = max(_groups(database.in_order(batches)), key=len, default=[])
        may_stage = "SELECT WHERE has_database_privilege(current_database(), 'TEMP')"
        if len(circle) > 1 and not self._run(may_stage):
            yield (
                f"{label(circle[0].table)} is in a circle of keys, which needs temporary tables. "
                "Grant this user TEMPORARY on the database."
            )
        remote = [name for (name,) in self._run(_REMOTE)]
        code = self._run(_CODE) if remote else []
        for batch in batches:
            table, id_ = batch.table, self._id(batch.table)
            if not self._run(f"SELECT FROM pg_class WHERE oid = {id_} AND relkind IN ('r', 'p')"):
                yield database.no_table(table)
                continue
            conditions = ", ".join(_HINDRANCES).format(id=id_, family=_FAMILY.format(id_))
            found = zip(self._run(f"SELECT {conditions}")[0], _HINDRANCES.values(), strict=True)
            yield from (sentence.format(label(table)) for holds, sentence in found if holds)
            columns = self._run(_COLUMNS.format(id_))
            yield from database.generated(batch, (name for name, is_, _ in columns if is_))
            if not {name for name, _, may in columns if may}.issuperset(batch.columns):
                yield f"This user may not fill {label(table)}. Grant it INSERT."
            for column, sequence, *_, owned, may_set in self._run(_SEQUENCES.format(id_)):
                if column in batch.columns and not (owned or may_set):
                    yield f"This user may not advance {sequence}. Grant it SELECT and UPDATE."
            yield from database.beyond_rollback(table, code, remote)

    def _lock(self, tables: list[Table]) -> None:
        for table in tables:
            self._run(f"LOCK {self._name(table)} IN SHARE ROW EXCLUSIVE MODE")

    def _fill(self, stage: Stage, steps: list[Step]) -> None:
        for batch, _ in steps:
            for _, name, step, _, _, owned, _ in self._run(
                _SEQUENCES.format(self._id(batch.table))
            ):
                if owned:  # it changes nothing, but from now on the sequence rolls back too
                    self._run(f"ALTER SEQUENCE {name} INCREMENT BY {step}")
        tables = [batch.table for batch, _ in steps]
        many = [b for b, _ in steps if b.count >= MANY_ROWS]
        large = [b.table for b in many if self._count(b.table) <= _MOST_HELD * b.count]
        restoring = [(table, self._take_away(table, rebuilding.FOREIGN_KEYS)) for table in large]
        if not self._has_triggers(tables):  # which may look rows up
            restoring[:0] = [(table, self._take_away(table, rebuilding.INDEXES)) for table in large]
        with self._watching_triggers(tables):
            for group in _groups(steps):
                if len(group) > 1:
                    self._insert_together(stage, group)
                else:
                    self._copy(stage, group[0], self._name(group[0].table))
            self._at = None
            self._run("SET CONSTRAINTS ALL IMMEDIATE")
        for self._at, statements in restoring:
            for statement in statements:
                self._run(statement)

    def _insert_together(self, stage: Stage, group: list[Batch]) -> None:
        """Keys are checked when a statement ends, so one statement can fill a whole circle."""
        inserts = []
        for batch in group:
            name, columns, held = self._name(batch.table), listed(batch.columns), stage.name("rows")
            self._run(
                f"CREATE TEMP TABLE ractgraph_{held} ON COMMIT DROP "
                f"AS SELECT {columns} FROM {name} WITH NO DATA"
            )
            self._copy(stage, batch, f"pg_temp.ractgraph_{held}")
            inserts.append(
                f"{held} AS (INSERT INTO {name} ({columns}) OVERRIDING SYSTEM VALUE "
                f"TABLE pg_temp.ractgraph_{held})"
            )
        self._at = None
        self._run(f"WITH {', '.join(inserts)} SELECT")

    def _copy(self, stage: Stage, batch: Batch, into: str) -> None:
        self._at = batch.table
        line = "concat(" + ", '\t', ".join(spelling.spelled(stage, batch, _cell)) + ", '\n')"
        with self._db.cursor().copy(f"COPY {into} ({listed(batch.columns)}) FROM STDIN") as copy:
            for piece in spelling.lines(stage, batch, line, 1 << 17):
                copy.write(piece)

    def _take_away(self, table: Table, listing: str) -> list[str]:
        """Gives the statements that bring it all back. Where a reader is in the way, it stays."""
        if not (found := self._run(listing.format(self._id(table)))):
            return []
        with suppress(psycopg.errors.LockNotAvailable), self._db.transaction():
            [(usual,)] = self._run("SHOW lock_timeout")
            self._run("SET LOCAL lock_timeout = 500")
            for dropping, *_ in found:
                self._run(dropping)
            self._run(f"SET LOCAL lock_timeout = {literal(usual)}")
            return [statement for _, *making in found for statement in making if statement]
        return []

    def _has_triggers(self, tables: list[Table]) -> bool:
        return any(self._run(_HAS_TRIGGERS.format(_FAMILY.format(self._id(t)))) for t in tables)

    @contextmanager
    def _watching_triggers(self, tables: list[Table]) -> Iterator[None]:
        """They may add rows anywhere, and change the rows that this load brings."""
        families = {self._name(table): _FAMILY.format(self._id(table)) for table in tables}
        if not self._has_triggers(tables):
            yield
            return

        def older() -> set[tuple[str, int]]:
            return {row for name in families for row in self._run(_OLDER.format(name))}

        self._run("SELECT txid_current()")  # what ages are counted from
        changes, held = set(self._run(_CHANGES)), older()
        yield
        ours = {
            name
            for family in families.values()
            for (name,) in self._run(f"SELECT id::regclass::text FROM ({family}) f")
        }
        others = {name for name, _ in set(self._run(_CHANGES)) - changes} - ours
        if changed := others | {name for name, _ in held - older()}:
            raise Refused(database.CHANGED.format(min(changed)))

    def _advance_sequences(self, batch: Batch) -> None:
        sequences = self._run(_SEQUENCES.format(self._id(batch.table)))
        for column, sequence, step, low, high, *_ in sequences:
            if column in batch.columns:
                last, beyond = ("max", ">") if step > 0 else ("min", "<")
                self._run(f"""SELECT setval({literal(sequence)}, key) FROM {sequence}, (
                        SELECT {last}(k)::bigint AS key
                        FROM (SELECT {quoted(column)} FROM {self._name(batch.table)}) t(k)
                        WHERE k BETWEEN {low} AND {high}) t
                    WHERE key {beyond} last_value OR (key = last_value AND NOT is_called)""")

    def _cause(self, error: psycopg.Error) -> str:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return database.BUSY
        if not error.sqlstate:
            return "the connection was lost"
        facts = error.diag
        if error.sqlstate in ("42501", "42P01", "42703") and not facts.context:  # our own names
            return str(facts.message_primary)
        kind = re.sub(r"\B([A-Z])", r" \1", type(error).__name__).lower()
        copied = re.match(r"COPY \w+, line \d+, column (\w+):", facts.context or "")
        names = {
            "table": facts.table_name,
            "column": facts.column_name or (copied and copied[1]),
            "constraint": facts.constraint_name,
        }
        return ", ".join([kind, *(f"{what} {name}" for what, name in names.items() if name)])


def _groups(steps: list[Step]) -> Iterator[list[Batch]]:
    """Each ends where no key waits for a later table: with a, b and c in a circle, [a, b, c]."""
    coming = {(batch.table.namespace, batch.table.name) for batch, _ in steps}
    awaited: set[tuple[str | None, str]] = set()
    group = []
    for batch, ahead in steps:
        group.append(batch)
        coming.discard((batch.table.namespace, batch.table.name))
        awaited |= {(key.ref_namespace, key.ref_table) for key in ahead}
        if not awaited & coming:
            yield group
            group = []


def _cell(value: str, type_: str, column: Column) -> str:
    """In COPY's text format, where no value can pass for NULL or for the end of the data."""
    if type_ == "BLOB":
        return rf"coalesce('\\x' || hex({value}), '\N')"
    cell = spelling.text(value, type_, column, zones=True)
    if not re.fullmatch(r"U?[A-Z]*INT(EGER)?|DECIMAL\S*\)|DOUBLE|BOOLEAN|DATE|TIME[A-Z ]*", type_):
        for raw, escape in ("\\\\", "\tt", "\nn", "\rr"):
            cell = f"replace({cell}, '{raw}', '\\{escape}')"
    return rf"coalesce({cell}, '\N')"
