"""Runs SQL scripts as ingest does, and minds the statements that change rows."""

import re
from contextlib import suppress
from itertools import pairwise

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.dumps.cells import ExactLexer, refusal
from ractgraph.loading.extract.dumps.rows import AllRows, Doubt, Receiver
from ractgraph.model.schema import Column
from ractgraph.sources.sql.alter import alter_table
from ractgraph.sources.sql.catalog import Definition
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.heads import HEADS
from ractgraph.sources.sql.lexer import LOOKAHEAD, Lexer
from ractgraph.sources.sql.script import Scripts, Statement
from ractgraph.sources.sql.tokens import Cursor, Name, Token, Unreadable, name_parts, qualified

# How dump tools begin and end a file.
_FRAMES = {
    r"-- (?:MySQL|MariaDB) dump \d": r"-- Dump completed",
    r"-- PostgreSQL database (?:cluster )?dump\b": r"-- PostgreSQL database (?:cluster )?dump comp",
    r"PRAGMA foreign_keys=OFF;\s*BEGIN TRANSACTION;": r"COMMIT;",
}
_EVENTS = re.compile(
    r"""(?ix) (?P<upsert> REPLACE\s++INTO\b | INSERT\s++(?:\w++\s++)?(?:IGNORE|REPLACE|OVERWRITE)\s)
    | (?P<insert> INSERT\b ) | (?P<conflict> ON\s++(?:DUPLICATE|CONFLICT)\b )
    | (?P<change> (?:UPDATE|DELETE|MERGE|REPLACE)\b
        (?!\s*+(?:[,(=)]|(?:STATISTICS|CASCADE|SET|ON|OF|OR\s++(?:INSERT|UPDATE|DELETE)|NO|RESTRICT)\b)))
    | (?P<rollback> ROLLBACK\b )
    | (?P<elsewhere> (?:CALL|PERFORM|source|\\(?:ir?|include\w*|copy)|\.(?:read|import)|:r)[ \t]++\S
        | EXEC(?:UTE)?\s++(?!(?:[\w\[\]]*+\.){0,2}\[?[sx]p_|(?:IMMEDIATE|AS|ON)\b|[@'(]|N'))"""
)
_MODIFIERS = (
    "OR", "IGNORE", "REPLACE", "ABORT", "FAIL", "ROLLBACK", "LOW_PRIORITY", "QUICK", "DELAYED",
    "ONLY", "FROM", "INTO",
)  # fmt: skip
_STATEMENTS = ("INSERT", "DROP", "CREATE", "ALTER", "DELETE", "TRUNCATE", "SET", "PRINT", "EXEC")
_ON_INSERT = re.compile(r"(?is)[^;]*?\bTRIGGER\s(?=[^;]{0,300}?\bINSERT\b).*?\sON\s++([^\s(]++)")
_TRANSACTION = re.compile(r"(?i)BEGIN\s++(?:DISTRIBUTED|TRAN)")
_WRITES = re.compile(r"(?is)\b(?:AS|BEGIN|ROW)\b.*\b(?:INSERT|UPDATE|DELETE|MERGE|REPLACE)\s")
_OWN_ROWS = re.compile(r"(?i)\b(?:BEFORE|INSTEAD)\b")


class ExactScripts(Scripts):
    rows: AllRows

    def __init__(self, receiver: Receiver | None = None) -> None:
        super().__init__(True)
        self.rows = AllRows(self.catalog, receiver)
        self.heads: dict[str, str] = {}  # how each file begins, which is where it sets its modes
        self.encodings: dict[str, str] = {}
        self.tool_made: set[str] = set()  # their rows come from a table, so none collide
        self.everywhere: list[Doubt] = []
        # Each with its text, and how many rows its table had.
        self._triggers: list[tuple[Definition, Context, str, int]] = []
        self._blocks: list[bool] = []  # for each open BEGIN of T-SQL, whether an IF leads it
        self._after_if = False

    def read(self, lexer: Lexer, migration: bool, warehouse: str) -> None:
        assert isinstance(lexer, ExactLexer)
        self.heads[lexer.file] = head = lexer.text[:5000]
        self.encodings[lexer.file] = lexer.encoding
        self._blocks, self._after_if = [], False
        super().read(lexer, migration, warehouse)
        for start, end in _FRAMES.items():
            if re.search(f"\n{start}", head[:200]):
                *whole, rest = re.split(f"\n{end}.*", lexer.text)
                if not whole:
                    raise RactgraphError(
                        f"{lexer.place()}: the dump lacks its last line, so it is cut short. "
                        "Dump the database again, or pass it with --from."
                    )
                if not re.search(r"\n\s*+\w", rest):
                    self.tool_made.add(lexer.file)

    def finish(self) -> None:
        """A trigger that rows have set off may have changed them, or any table that it names."""
        super().finish()
        typed = {
            id(s.sample) for s in self.rows.shapes if s.layout.context.file not in self.tool_made
        }
        for table, context, text, before in self._triggers:
            if table.sample.count > before and id(table.sample) in typed:
                words = re.findall(r"\w+", text.casefold()) if _WRITES.search(text) else []
                for other in self.catalog.tables:
                    times = words.count(other.name.name.casefold())
                    if times > (other is table) or (other is table and _OWN_ROWS.search(text)):
                        doubt = Doubt(context.place, "may be changed by this trigger")
                        self.rows.doubts[id(other.sample)].append(doubt)

    def _notice(self, token: Token, lexer: Lexer, context: Context, nesting: int) -> bool:
        rows = self.rows
        rows.is_conditional = bool(nesting) or self._after_if or any(self._blocks)
        if context.dialect == "tsql":
            self._follow_blocks(token, lexer)
        if token.kind not in ("word", "symbol") or not (event := lexer.at(_EVENTS)):
            return False
        kind = event.lastgroup
        if token.word == "SOURCE" and context.dialect not in ("mysql", ""):
            return False
        if kind == "insert":
            rows.upsert = None
            return False
        context = context.at(lexer.line())
        if kind == "upsert":
            rows.upsert = context
        elif kind == "conflict" and rows.last:
            rows.upserts.setdefault(id(rows.last), context)
        elif kind == "change" and not ((head := lexer.at(HEADS)) and head.lastgroup == "clear"):
            self._change(token.word, lexer, context)
            return True
        elif kind == "rollback" and rows.shapes and not rows.is_conditional:
            self.everywhere.append(Doubt(context.place, "may lose rows to this ROLLBACK"))
        elif kind == "elsewhere" and (lexer.starts_line() or token.word == "CALL"):
            self.everywhere.append(Doubt(context.place, "may be changed by what this runs"))
        return False

    def _follow_blocks(self, token: Token, lexer: Lexer) -> None:
        """In T-SQL, what follows IF or WHILE is one statement, or a block from BEGIN to END."""
        if token.word in ("IF", "ELSE", "WHILE"):
            self._after_if = True
        elif token.word == "BEGIN" and not lexer.at(_TRANSACTION):
            self._blocks.append(self._after_if)
            self._after_if = False
        elif token.word == "END":
            del self._blocks[-1:]
        elif token.kind == "end" or token.word in _STATEMENTS:
            self._after_if = False
            self._blocks = self._blocks if token.word else []  # GO ends them all

    def _change(self, verb: str, lexer: Lexer, context: Context) -> None:
        tokens = lexer.statement()
        if verb == "UPDATE" and not Cursor(tokens).seek("SET"):  # T-SQL's statements start so too
            if lexer.next().word != "SET":
                lexer.back()
                return
            tokens += [Token("word", "SET", "SET"), *lexer.statement()]
        cursor, columns = Cursor(tokens), None
        cursor.skip(*_MODIFIERS)
        names = _names(cursor, context, ("SET", "WHERE", "USING"))
        if verb in ("MERGE", "REPLACE"):
            for name in names[: 1 + (tokens[0].word == "TOP")] if tokens else ():
                self.rows.mark_incomplete(name, context)
            return
        rest = cursor.rest()
        if verb == "UPDATE":
            end = next((i for i, token in enumerate(rest) if token.word == "WHERE"), None)
            left = (a for a, b in pairwise(rest[:end]) if b.kind == "symbol" and b.word != ".")
            columns = [inner.text for token in left for inner in token.items or [token]]
        if not (names and self.catalog.find(names[0], context)):  # an alias, which FROM explains
            names += _names(cursor, context, ())
        for name in names:
            self.rows.changed(name, context, f"is changed by this {verb}", columns or None)

    def _statement(
        self, kind: str, head: re.Match[str], lexer: Lexer, context: Context, nesting: int
    ) -> Context:
        text = lexer.text[lexer.start : lexer.start + LOOKAHEAD] if kind == "routine" else ""
        after = super()._statement(kind, head, lexer, context, nesting)
        text = "\n".join(text.split("\n")[: lexer.line() - context.line + 1])
        parts = name_parts(trigger[1]) if (trigger := _ON_INSERT.match(text)) else []
        if parts and (table := self.catalog.find(qualified(parts), context)):
            self._triggers.append((table, context, text, table.sample.count))
        return after

    def _run(self, statement: Statement) -> None:
        """ALTER TABLE may fill a new column, convert an old one, or drop a partition's rows."""
        handler, context, tokens = statement
        cursor = Cursor(tokens)
        if handler is not alter_table or not cursor.seek("TABLE"):
            return super()._run(statement)
        cursor.condition()
        cursor.skip("ONLY")
        table = self.catalog.find(name := context.name(cursor), context)
        old = list(table.columns) if table else []  # held, so that no new one takes an old id
        before = {id(column): column.model_copy() for column in old}
        super()._run(statement)
        if cursor.seek("DISABLE", "TRIGGER"):
            self._triggers = [trigger for trigger in self._triggers if trigger[0] is not table]
        if any(cursor.seek(verb, "PARTITION") for verb in ("DROP", "TRUNCATE", "EXCHANGE")):
            self.rows.changed(name, context, "loses rows here", None)
        converts = Cursor(tokens).seek("TYPE") and Cursor(tokens).seek("USING")
        columns = table.columns if table else []
        names = [c.name for c in columns if _is_rewritten(before.get(id(c)), c, converts)]
        if names:
            self.rows.changed(name, context, "is changed by this ALTER TABLE", names)
        return None

    def _unreadable(self, kind: str, word: str, context: Context, reason: Unreadable) -> None:
        if kind in ("insert", "insert_all", "into", "copy", "clear"):
            raise refusal(context.place, f"this {word} can't be read in full: {reason}") from None


def _is_rewritten(old: Column | None, new: Column, converts: bool) -> bool:
    if old is None:
        return new.has_default or not new.nullable
    was, now = old.parsed_type, new.parsed_type
    return old.type != new.type and (converts or was.family != now.family or was.scale > now.scale)


def _names(cursor: Cursor, context: Context, until: tuple[str, ...]) -> list[Name]:
    """All that could name a table."""
    names = []
    while cursor and cursor.peek().word not in until:
        with suppress(Unreadable):
            names.append(context.name(cursor))
    return names
