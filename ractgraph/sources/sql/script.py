"""Walks a script, runs the statements that shape tables, and steps over everything else.

It looks for a statement's first words rather than for separators, which T-SQL and SQL*Plus leave
out. So what stands inside IF or BEGIN is read too, and only routines need skipping as a whole.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ractgraph.sources.sql import indexes, statements
from ractgraph.sources.sql.alter import alter_table
from ractgraph.sources.sql.catalog import Catalog, Missing
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.create import create_table, select_into
from ractgraph.sources.sql.dialects import UP_SECTION
from ractgraph.sources.sql.heads import FIRST_WORDS, HEADS, skip_routine, skip_statement
from ractgraph.sources.sql.lexer import Lexer
from ractgraph.sources.sql.rows import RowReader
from ractgraph.sources.sql.tokens import NOTHING, Cursor, Token, Unreadable
from ractgraph.sources.sql.user_types import user_type

Handler = Callable[[Catalog, Context, Cursor], None]

_MAX_NESTING = 4
_LOOK_UP_SPAN = 600  # characters round a DROP, in which a script looks up what it drops
_ALTERS = re.compile(r"(?i)\s*+ALTER\b")
_DROPS_KEY = re.compile(
    r"""(?ix) \s*+ (?: ALTER\s++TABLE\s++[^\s']++\s++ )? DROP\s++
    (?: PRIMARY\s++KEY | (?:INDEX|KEY|CONSTRAINT)\s++ (?:IF\s++EXISTS\s++)?+ ["`\[]?\w[^\s';]*+ )
    (?: \s++ON\s++[^\s';]++ )? [\s;]*+"""
)
_LINE_END = re.compile("\n")
_SLASH_LINE = re.compile(r"\n[ \t]{0,9}/[ \t]{0,9}\n")
_ROUTINE_NAME = re.compile(r"\s*+(?:[\w`]++\.)?`?(\w*+)")
_TABLE_IN_TEXT = re.compile(
    r"(?i)(?:\A|\n)[ \t]*+(?:CREATE[ \t]++TABLE\s++(?!#)|ALTER[ \t]++TABLE\s++[^\s#]++\s++ADD\b)"
)
_HANDLERS: dict[str, Handler] = {
    "create_table": create_table,
    "create_index": indexes.create_index,
    "alter_table": alter_table,
    "alter_index": indexes.alter_index,
    "alter_schema": statements.alter_schema,
    "drop_table": statements.drop_table,
    "drop_index": indexes.drop_index,
    "drop_schema": statements.drop_schema,
    "alias_type": statements.alias_type,
    "user_type": user_type,
    "rename": statements.rename_table,
    "comment": statements.comment_on,
    "property": statements.extended_property,
    "sp_rename": statements.sp_rename,
    "select": select_into,
}
_SETTINGS: dict[str, Callable[[Context, Cursor], Context]] = {
    "use": statements.use,
    "create_schema": statements.create_schema,
    "search_path": statements.set_search_path,
}


class Statement(NamedTuple):
    handler: Handler
    context: Context
    tokens: list[Token]


class Scripts:
    """Any number of scripts, run against one catalog."""

    def __init__(self, samples: bool) -> None:
        self.catalog = Catalog()
        self.rows = RowReader(self.catalog, samples)
        # Statements that came before the table that they need, by its name.
        self._waiting: dict[str, list[Statement]] = defaultdict(list)
        self._variables: dict[str, Token] = {}
        self._shaping_routines: set[str] = set()

    def read(self, lexer: Lexer, migration: bool, warehouse: str) -> None:
        context = Context(lexer.file, 1, lexer.dialect.name, migration, warehouse=warehouse)
        self._walk(lexer, context, 0)
        self.catalog.temporary.clear()
        self.rows.forget()
        self._run_waiting()

    def finish(self) -> None:
        """Warn of each table, key or column that is still waiting."""
        for waiting in self._waiting.values():
            for handler, context, tokens in waiting:
                try:
                    handler(self.catalog, context, Cursor(tokens))
                except (Missing, Unreadable) as fault:
                    is_view = isinstance(fault, Missing) and self.catalog.is_no_table(fault.table)
                    adds = handler is indexes.create_index or Cursor(tokens).seek("ADD")
                    if handler in (create_table, select_into) or (adds and not is_view):
                        context.warn(f"a statement is left out: no file creates the {fault}")

    def _walk(self, lexer: Lexer, context: Context, nesting: int) -> Context:
        many_tables = False  # inside Oracle's INSERT ALL
        while (token := lexer.next()).kind:
            if self._notice(token, lexer, context, nesting):
                continue
            if token.kind == "down":
                lexer.skip_to(UP_SECTION)
            elif token.kind == "end":
                many_tables = False
            elif token.kind == "string" and _TABLE_IN_TEXT.search(token.text):
                context.at(lexer.line()).warn("a CREATE or ALTER TABLE inside quotes is left out")
            elif token.kind == "string" and _DROPS_KEY.fullmatch(token.text):
                # It waits in a variable for PREPARE or EXEC, and a key that may be gone is gone.
                inner = Lexer(token.text, None, lexer.dialect, lexer.file, lexer.line())
                self._walk(inner, context, nesting + 1)
            elif token.kind == "string":
                self._mind_drop(token.text, lexer, context)
            elif token.word in FIRST_WORDS and (head := lexer.at(HEADS)):
                kind = str(head.lastgroup)
                many_tables |= kind == "insert_all"
                line = lexer.line()
                try:
                    if kind == "insert" or (kind == "into" and many_tables):
                        self.rows.insert(lexer, context)
                    else:
                        context = self._statement(kind, head, lexer, context.at(line), nesting)
                except Unreadable as reason:
                    self._unreadable(kind, token.word, context.at(line), reason)
        return context

    def _notice(self, token: Token, lexer: Lexer, context: Context, nesting: int) -> bool:
        """Shown each token outside the statements that are read. Tells whether it read on."""
        return False

    def _unreadable(self, kind: str, word: str, context: Context, reason: Unreadable) -> None:
        context.warn(f"cannot read this {word} in full: {reason}")

    def _statement(
        self, kind: str, head: re.Match[str], lexer: Lexer, context: Context, nesting: int
    ) -> Context:
        selects_into_tables = context.dialect == "tsql" or (
            context.dialect == "postgres" and not nesting
        )
        if kind == "select" and not selects_into_tables:  # elsewhere it fills a variable
            return context
        if kind in _HANDLERS or kind in _SETTINGS:
            if head[kind]:  # the head's own words are of no more use
                lexer.position = head.end()
            tokens = lexer.statement()
            self.rows.forget()
            if kind == "property":  # Entity Framework passes each description in a variable
                tokens = [
                    token if following.word == "=" else self._variables.get(token.word, token)
                    for token, following in pairwise([*tokens, NOTHING])
                ]
            if kind in _SETTINGS:
                return _SETTINGS[kind](context, Cursor(tokens))
            self._run(Statement(_HANDLERS[kind], context, tokens))
        elif kind == "variable" and context.dialect == "tsql":
            lexer.position = head.end()
            self._variables[head[kind].upper()] = lexer.next()
            lexer.back()
        elif kind == "clear":
            lexer.position = head.end()
            self.rows.clear(lexer, context)
        elif kind == "copy":
            self.rows.copy(lexer, context)
        elif kind == "routine":
            named = _ROUTINE_NAME.match(lexer.text, head.end())
            if skip_routine(lexer, context) and named:
                self._shaping_routines.add(named[1].casefold())
        elif kind == "call" and head[kind].casefold() in self._shaping_routines:
            context.warn(f"what the routine {head[kind]} does to tables is left out")
        elif kind == "java":  # its quotes and comments are not SQL's
            lexer.skip_to(_SLASH_LINE)
        elif kind == "skipped":
            skip_statement(lexer)
        elif kind == "privileges":
            lexer.position = head.end()
        elif kind in ("view", "load"):
            lexer.position = head.end()
            name = context.name(Cursor(lexer.statement()))
            if kind == "view":
                self.catalog.not_tables.add(name.name.casefold())
            else:
                self.rows.mark_incomplete(name, context)
        elif kind == "block" and nesting < _MAX_NESTING:
            lexer.position = head.end()
            return self._block(lexer, context, nesting)
        elif kind in ("delimiter", "connect", "client") and lexer.starts_line():
            lexer.position = head.end()
            lexer.skip_to(_LINE_END)
            if kind == "delimiter":
                lexer.set_delimiter(head[kind])
            elif kind == "connect":
                self.rows.forget()
                return replace(context, database=head[kind], search_path=())
        return context

    def _block(self, lexer: Lexer, context: Context, nesting: int) -> Context:
        """Run the script in DO's or EXECUTE's string, unless it is put together at run time."""
        body = lexer.next()
        line = lexer.line()
        if body.kind != "string":
            lexer.back()
            return context
        is_whole = lexer.next().word not in ("+", "||")
        lexer.back()
        if is_whole:
            inner = Lexer(body.text, None, lexer.dialect, lexer.file, line)
            return self._walk(inner, context, nesting + 1)
        if _TABLE_IN_TEXT.search(body.text):
            context.warn("a CREATE or ALTER TABLE that is put together at run time is left out")
        self._mind_drop(body.text, lexer, context)
        return context

    def _mind_drop(self, text: str, lexer: Lexer, context: Context) -> None:
        if _ALTERS.match(text):
            near = lexer.text[max(lexer.start - _LOOK_UP_SPAN, 0) : lexer.start + _LOOK_UP_SPAN]
            indexes.drop_at_run_time(self.catalog, context.at(lexer.line()), text, near)

    def _run(self, statement: Statement) -> None:
        handler, context, tokens = statement
        try:
            handler(self.catalog, context, Cursor(tokens))
        except Missing as missing:
            name = missing.table.name.casefold()
            # A dump clears away an old table's keys before it creates the new one.
            only_drops = handler is indexes.drop_index or (
                Cursor(tokens).seek("DROP") and not Cursor(tokens).seek("ADD")
            )
            is_temporary = self.catalog.is_temporary(missing.table) and handler is not create_table
            if not is_temporary and (name in self._waiting or not only_drops):
                self._waiting[name].append(statement)

    def _run_waiting(self) -> None:
        while ready := [name for name in self.catalog.take_new_names() if name in self._waiting]:
            for name in ready:
                for statement in self._waiting.pop(name, ()):
                    try:
                        self._run(statement)
                    except Unreadable as reason:
                        statement.context.warn(f"cannot read this statement in full: {reason}")
