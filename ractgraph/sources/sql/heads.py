"""How the statements that matter begin, and how to step over those that only look like them."""

import re

from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.lexer import LOOKAHEAD, Lexer
from ractgraph.sources.sql.tokens import words

FIRST_WORDS = words(
    "CREATE ALTER DROP RENAME COMMENT INSERT REPLACE INTO COPY BULK LOAD SELECT USE SET DO EXEC "
    "EXECUTE SP_RENAME SP_ADDEXTENDEDPROPERTY SP_UPDATEEXTENDEDPROPERTY SP_EXECUTESQL GRANT REVOKE "
    "SP_ADDTYPE TRUNCATE DELETE CALL "
    "DENY AUDIT NOAUDIT SHOW EXPLAIN PREPARE MERGE DELIMITER REM REMARK PROMPT \\ : ."
)

_CREATE = r"CREATE~(?:OR~(?:REPLACE|ALTER)~)?"
# Any words may qualify a table, but not those of CREATE TYPE t AS TABLE.
_TABLE_KINDS = r"(?:(?!(?:AS|IS|ON|FOR|CREATE)\b)\w++~){0,4}?"
_ROUTINE_KINDS = (
    r"(?:DEFINER\s*+=\s*+\S++|(?:NON)?EDITIONABLE|TEMP|TEMPORARY|SECURE|CONSTRAINT|AGGREGATE"
    r"|TABLE(?=~FUNCTION~[^\s(]))"
)
_ROUTINES = r"(?:PROC|PROCEDURE|FUNCTION|TRIGGER|PACKAGE|TYPE~BODY|EVENT|TASK|MACRO)\b"
_PROCEDURE = r"(?:EXEC(?:UTE)?~(?:@\w++\s*+=\s*+)?(?:[\w\[\]]*+\.){0,2}\[?)?"
# `~` stands for white space and comments. The group that matches names the kind of statement.
# It is empty where the statement's reader wants all that follows the first word.
_HEADS = (
    r"(?P<insert_all>INSERT~ALL\b)",
    r"(?P<insert>INSERT\b(?!\s*+(?:[,(]|ON\b|AS\b))|REPLACE~INTO\b)",
    r"(?P<clear>TRUNCATE~(?!ON\b)(?:TABLE~)?(?:ONLY~)?|DELETE~FROM~(?![^;]{1,200}?\bWHERE\b))",
    r"(?P<into>INTO\b)",
    rf"(?P<java>{_CREATE}(?:AND~\w++~)?(?:NOFORCE~)?JAVA~SOURCE\b)",
    r"CALL~(?:[\w`]++\.)?`?(?P<call>\w++)",
    rf"(?P<routine>(?:{_CREATE}|ALTER~(?=PROC|TRIGGER~\S++~ON\b))(?:{_ROUTINE_KINDS}~){{0,3}}"
    rf"{_ROUTINES})",
    rf"{_CREATE}{_TABLE_KINDS}TABLE\b(?P<create_table>)",
    rf"{_CREATE}(?:UNIQUE~(?:\w++~){{0,2}}?|(?:NON)?CLUSTERED~)?INDEX\b(?P<create_index>)",
    rf"{_CREATE}(?:TRANSIENT~)?(?:SCHEMA|DATABASE)\b(?P<create_schema>)",
    rf"(?P<view>{_CREATE}(?:(?!TABLE\b)\w++~){{0,3}}?(?:VIEW|SEQUENCE)~(?:IF~NOT~EXISTS\b)?)",
    rf"(?P<alias_type>{_CREATE}TYPE(?=~\S++~FROM\b)|{_PROCEDURE}sp_addtype\b\]?)",
    rf"(?:{_CREATE}|ALTER~)(?:DOMAIN\b|TYPE~[^;(]{{1,300}}?\b(?:AS~ENUM|ADD~VALUE|RENAME)\b)"
    r"(?P<user_type>)",
    r"ALTER~(?:(?:IGNORE|ONLINE|FOREIGN|ICEBERG|DYNAMIC)~)?TABLE\b(?P<alter_table>)",
    r"(?P<alter_index>ALTER~INDEX\b)",
    r"(?P<alter_schema>ALTER~SCHEMA\b)",
    r"DROP~(?:(?:TEMPORARY|FOREIGN|EXTERNAL)~)?TABLE\b(?P<drop_table>)",
    r"(?P<drop_index>DROP~INDEX\b)",
    r"(?P<drop_schema>DROP~(?:SCHEMA|DATABASE)\b)",
    r"RENAME~(?:TABLES?\b|(?!COLUMN\b|TO\b)\S++~TO\b)(?P<rename>)",
    r"COMMENT~(?:IF~EXISTS~)?ON~(?:FOREIGN~)?(?:TABLE|COLUMN)\b(?P<comment>)",
    rf"(?P<property>{_PROCEDURE}sp_(?:add|update)extendedproperty\b\]?)",
    rf"(?P<sp_rename>{_PROCEDURE}sp_rename\b\]?)",
    rf"(?P<block>{_PROCEDURE}sp_executesql\b\]?(?:~@\w++\s*+=)?|DO\b(?:~LANGUAGE~\w++)?"
    r"|EXEC(?:UTE)?\b(?:~IMMEDIATE\b)?\s*+\(?)",
    r"(?P<load>COPY~INTO~(?![@'])|BULK~INSERT\b|LOAD~DATA\b[^;]{1,999}?\bINTO~TABLE\b)",
    r'COPY~(?:"[^"\n]{1,999}+"|[\w.:$@{}]++){1,9}+\s*+(?:\([^()]*+\)\s*+)?FROM\b(?P<copy>)',
    r"SELECT\b(?:(?!\bSELECT\b)[^;]){1,9999}?\bINTO\b(?P<select>)",
    r"USE~(?!(?:INDEX|KEY|FROM)\b)[^\n;=,]{1,999}+(?![=,])(?P<use>)",
    r"SET~(?P<variable>@\w++)\s*+=\s*+(?=N?')",
    r"(?P<search_path>SET~(?:(?:SESSION|LOCAL)~)?(?:search_path|CURRENT_SCHEMA|SCHEMA(?=\s*+'))\b)",
    r"(?P<skipped>(?:CREATE~(?:OR~REPLACE~)?|ALTER~)(?:RULE|POLICY|PUBLICATION|EXTENSION|FUNCTION"
    r"|ROLE|USER|DATABASE|SEQUENCE|VIEW|TYPE)\b|(?:EXPLAIN|PREPARE)~\w|SHOW~CREATE\b|MERGE~INTO\b)",
    r"(?P<privileges>(?:GRANT|REVOKE|DENY|AUDIT|NOAUDIT)~[\w\s,]{1,999}?(?:\b(?:ON|TO|FROM|BY)\b|[;(]))",
    r"DELIMITER[ \t]++(?P<delimiter>[^\s'\"=]{1,16})(?=[ \t]*+(?:\n|\Z|--))",
    r"\\c(?:onnect)?[ \t]++(?:-\S++[ \t]++)?\"?(?:dbname=')?(?P<connect>[\w-]++)",
    r"(?P<client>(?:REM|REMARK|PROMPT)\b(?![ \t]*+(?:,|=[ \t]*+'))|\\|:(?:setvar|r|on)\b"
    r"|\.(?:print|mode|import|read|headers?|open)[ \t])",
)
_SPACE = r"(?:\s++|--[^\n]*+|/\*!\d*+|/\*[^*]{0,999}+\*/|\*/)++"
HEADS = re.compile("|".join(_HEADS).replace("~", _SPACE), re.IGNORECASE)

_OPENS_NO_BLOCK = re.compile(r"(?i)BEGIN\s*+(?:;|(?:TRAN|TRANSACTION|WORK|DISTRIBUTED)\b)")
_CLOSES_NO_BLOCK = re.compile(r"(?i)END[ \t]++(?:IF|LOOP|WHILE|REPEAT|FOR)\b")
_DEFINITION = re.compile(r"(?i)CREATE\s|ALTER\s++TABLE\b")
_BATCH_SEPARATOR = re.compile(r"\n[ \t]*+[Gg][Oo]\b")


def skip_statement(lexer: Lexer) -> None:
    """Skip a statement that may hold the words of another, such as a rule's INSERT."""
    if lexer.dialect.name == "tsql":
        return
    while (token := lexer.next()).kind not in ("", "end"):
        if token.word in ("CREATE", "ALTER") and lexer.starts_line() and lexer.at(_DEFINITION):
            lexer.back()
            return


def skip_routine(lexer: Lexer, context: Context) -> bool:
    """Skip a routine, which changes no table until it is called. Tells whether it then would."""
    dialect = lexer.dialect.name
    in_batches = dialect == "tsql" and (
        lexer.has_batches
        or lexer.starts_file()  # a database project has a file for each routine, and no GO
        or _BATCH_SEPARATOR.search(lexer.text, lexer.start, lexer.start + LOOKAHEAD)
    )
    semicolons_end = lexer.delimiter == ";" and dialect != "oracle" and not in_batches
    depth, previous, declaring, shapes_tables = 0, "", False, False
    while (token := lexer.next()).kind:
        word = token.word
        if token.kind == "end" and (not word or (semicolons_end and depth <= 0 and not declaring)):
            return shapes_tables
        if word in ("BEGIN", "CASE") and previous not in ("END", "."):
            depth += not lexer.at(_OPENS_NO_BLOCK)
            declaring &= word == "CASE"
        elif word == "END" and previous != ".":
            depth -= not lexer.at(_CLOSES_NO_BLOCK)
        elif dialect == "oracle" and lexer.starts_line() and lexer.at(_DEFINITION):
            lexer.back()  # PL/SQL holds no such statement, so the slash was left out
            return False
        declaring |= dialect == "snowflake" and (previous, word) == ("AS", "DECLARE")
        shapes_tables |= word == "TABLE" and previous in ("CREATE", "ALTER")
        previous = word
    if depth > 0 or declaring:
        context.warn("a routine never ends, so the rest of the file is not read")
    return shapes_tables
