"""Text. In MySQL, the collation decides what is equal, and the usual ones take 'a' for 'Á '."""

import re

from sqlglot import exp

from ractgraph.transform.translation.casting import as_text
from ractgraph.transform.translation.values import (
    BOOLEAN,
    ENGINES,
    INT,
    TEXT,
    Rules,
    Translator,
    Value,
    call,
)

rules = Rules()

_MOST_PARTS = 4  # SQLite needs the text twice for each part that it skips
_LONGEST_PADDING = 200


@rules.of(exp.Literal, exp.RawString, parts="this is_string")
def _literal(t: Translator, node: exp.Expr) -> Value | None:
    if isinstance(node, exp.Literal) and not node.is_string:
        return None
    if not node.name and "oracle" in (t.source, t.target):
        t.doubt("Oracle takes an empty text for NULL")
    return t.string(node.name)


@rules.of(exp.ByteString)
def _escaped_literal(t: Translator, node: exp.ByteString) -> Value | None:
    """PostgreSQL's E'a\\tb'."""
    return t.string(node.name) if t.source == "postgres" and node.name.isascii() else None


@rules.of(exp.DPipe, exp.Add, parts="this expression safe")
def _chain(t: Translator, node: exp.Binary) -> Value | None:
    """NULL if any part is."""
    if isinstance(node, exp.Add) and t.source not in ("tsql", "fabric"):
        return None
    values = [t(part) for part in node.flatten(unnest=False)]
    if t.standard_only and any(value.kind != "text" for value in values):
        return None
    if isinstance(node, exp.Add) and t.target not in ENGINES:
        return None
    if "oracle" in (t.source, t.target):
        t.doubt("Oracle joins NULL to a text as if it were empty")
    parts = _texts(t, values)
    return _joined(t, parts) if parts else None


@rules.of(exp.Concat, parts="expressions safe coalesce")
def _concat(t: Translator, node: exp.Concat) -> Value | None:
    """PostgreSQL's CONCAT skips NULL, and MySQL's gives NULL."""
    if not (parts := _texts(t, t.all(node))):
        return None
    return _joined(t, [*map(_or_empty, parts)] if node.args.get("coalesce") else parts)


@rules.of(exp.ConcatWs, parts="expressions safe coalesce")
def _concat_with_separator(t: Translator, node: exp.ConcatWs) -> Value | None:
    separator, *values = t.all(node)
    if separator.string is None or not (parts := _texts(t, values)):
        return None
    if t.target != "sqlite":
        return Value(call("CONCAT_WS", separator, *parts), TEXT)
    each = [_or_empty(_joined(t, [separator, part])) for part in parts]
    return Value(call("SUBSTR", _joined(t, each), len(separator.string) + 1), TEXT)


@rules.of(exp.Length, parts="this null_terminated")
def _length(t: Translator, node: exp.Length) -> Value | None:
    """In characters. MySQL's own LENGTH counts bytes, and has no rule."""
    if (text := t(node.this)).kind != "text":
        return None
    return Value(call(t.pick("LENGTH", mysql="CHAR_LENGTH"), text), INT, least=0)


@rules.of(exp.Upper, exp.Lower)
def _letter_case(t: Translator, node: exp.Upper | exp.Lower) -> Value | None:
    if (text := t(node.this)).kind != "text":
        return None
    if "sqlite" in (t.source, t.target):
        t.doubt("SQLite changes the case of ASCII letters only")
    name = node.sql_name()
    sql = call(name, t.pick(text.sql, mysql=_collated(text, "utf8mb4_unicode_520_ci")))
    if name == "UPPER" and "duckdb" in (t.source, t.target):  # which alone has a capital ß
        sql = call("REPLACE", sql, *(("'ẞ'", "'ß'") if t.target == "duckdb" else ("'ß'", "'ẞ'")))
    return Value(sql, TEXT)


@rules.of(exp.Substring, parts="this start length")
def _substring(t: Translator, node: exp.Substring) -> Value | None:
    """Each database has its own idea of a start below 1, and of a negative length."""
    text, *bounds = (
        t(part) for name in ("this", "start", "length") if (part := node.args.get(name))
    )
    if text.kind != "text" or not bounds or not all(bound.is_integer for bound in bounds):
        return None
    if any(b.least is None or b.least < low for b, low in zip(bounds, (1, 0), strict=False)):
        t.doubt("databases differ on a substring that starts before 1 or has a negative length")
    if t.target == "postgres":
        bounds = [b if b.count is not None else Value(f"CAST({b.sql} AS INT)", INT) for b in bounds]
    return Value(call("SUBSTR", text, *bounds), TEXT)


@rules.of(exp.Left, exp.Right, parts="this expression")
def _end(t: Translator, node: exp.Left | exp.Right) -> Value | None:
    text, count = t(node.this), t(node.expression).count
    if text.kind != "text" or count is None or count < 1:
        return None
    bounds = (1, count) if isinstance(node, exp.Left) else (-count,)
    sql = t.pick(call(node.sql_name(), text, count), sqlite=call("SUBSTR", text, *bounds))
    return Value(sql, TEXT)


@rules.of(exp.Trim, parts="this expression position")
def _trim(t: Translator, node: exp.Trim) -> Value | None:
    """Of one character: MySQL takes several as a word, and the others as a set."""
    text, unwanted = t(node.this), t(node.expression) if node.expression else t.string(" ")
    if text.kind != "text" or len(unwanted.string or "") != 1:
        return None
    if t.source == "duckdb" and not node.expression:
        t.doubt("only DuckDB's TRIM removes every kind of space")
    side = str(node.args.get("position") or "BOTH").upper()
    name = {"BOTH": t.pick("TRIM", postgres="BTRIM"), "LEADING": "LTRIM", "TRAILING": "RTRIM"}[side]
    sql = t.pick(call(name, text, unwanted), mysql=f"TRIM({side} {unwanted} FROM {text})")
    return Value(sql, TEXT)


@rules.of(exp.Replace, parts="this expression replacement")
def _replace(t: Translator, node: exp.Replace) -> Value | None:
    values = [t(part) for part in node.iter_expressions()]
    if [value.kind for value in values] != ["text"] * 3 or not t(node.expression).string:
        return None
    return Value(
        call("REPLACE", t(node.this), t(node.expression), t(node.args["replacement"])), TEXT
    )


@rules.of(exp.StrPosition, parts="this substr")
def _position(t: Translator, node: exp.StrPosition) -> Value | None:
    text, part = t(node.this), t(node.args["substr"])
    if text.kind != "text" or part.kind != "text":
        return None
    if t.source == "mysql":
        t.doubt("MySQL searches a text by its collation")
    sql = t.pick(
        call("STRPOS", text, part),
        mysql=call("INSTR", _collated(text), _collated(part)),
        sqlite=call("INSTR", text, part),
    )
    return Value(sql, INT, least=0)


@rules.of(exp.SplitPart, parts="this delimiter part_index")
def _split_part(t: Translator, node: exp.SplitPart) -> Value | None:
    text, mark, place = t(node.this), t(node.args["delimiter"]), t(node.args["part_index"]).count
    if text.kind != "text" or len(mark.string or "") != 1 or not 0 < (place or 0) <= _MOST_PARTS:
        return None
    assert place and mark.string
    rest = _joined(t, [text, t.string(mark.string * place)]).sql
    if t.target == "mysql":
        sql = call("SUBSTRING_INDEX", call("SUBSTRING_INDEX", rest, mark, place), mark, -1)
    elif t.target == "sqlite":
        for _ in range(place - 1):
            rest = call("SUBSTR", rest, f"{call('INSTR', rest, mark)} + 1")
        sql = call("SUBSTR", rest, 1, f"{call('INSTR', rest, mark)} - 1")
    else:
        sql = call("SPLIT_PART", text, mark, place)
    return Value(sql, TEXT)


@rules.of(exp.Pad, parts="this expression fill_pattern is_left")
def _pad(t: Translator, node: exp.Pad) -> Value | None:
    text, length, given = t(node.this), t(node.expression).count, node.args.get("fill_pattern")
    fill, is_left = t(given) if given else t.string(" "), node.args.get("is_left")
    if text.kind != "text" or not length or not 0 < length <= _LONGEST_PADDING:
        return None
    if fill.string is None or len(fill.string) != 1:
        return None
    padding = call("SUBSTR", t.string(fill.string * length), f"LENGTH({text.sql}) + 1")
    parts = [padding, call("SUBSTR", text, 1, length)][:: 1 if is_left else -1]
    usual = call("LPAD" if is_left else "RPAD", text, length, fill)
    return Value(t.pick(usual, sqlite=f"({' || '.join(parts)})"), TEXT)


@rules.of(exp.MD5)
def _md5(t: Translator, node: exp.MD5) -> Value | None:
    if (text := t(node.this)).kind != "text" or t.target == "sqlite":
        return None
    return Value(call("MD5", t.pick(text.sql, mysql=_collated(text))), TEXT)


@rules.of(exp.Like, parts="this expression negate")
def _like(t: Translator, node: exp.Like) -> Value | None:
    """`code LIKE 'A\\_%'` becomes `code GLOB 'A_*'` in SQLite, whose LIKE ignores case."""
    text, pattern = t(node.this), t(node.expression).string
    if text.kind != "text" or pattern is None or t.source not in ("postgres", "duckdb"):
        return None
    pieces = re.findall(r"(?s)\\.|." if t.source == "postgres" else "(?s).", pattern)
    if t.target == "sqlite":
        wild = {"%": "*", "_": "?"}
        pattern = "".join(wild.get(p) or re.sub(r"[*?[]", r"[\g<0>]", p[-1]) for p in pieces)
        test = f"GLOB {t.string(pattern)}"
    else:
        pattern = "".join(p if p in "%_" else re.sub("[%_!]", r"!\g<0>", p[-1]) for p in pieces)
        test = f"LIKE {t.string(pattern)}" + " ESCAPE '!'" * bool({*"!\\"} & {*pattern})
    subject = t.pick(str(text), mysql=_collated(text))
    return Value(f"{subject} {'NOT ' * bool(node.args.get('negate'))}{test}", BOOLEAN, False)


def _collated(text: Value, collation: str = "utf8mb4_bin") -> str:
    return f"CONVERT({text.sql} USING utf8mb4) COLLATE {collation}"


def _texts(t: Translator, values: list[Value]) -> list[Value] | None:
    found = [text for value in values if (text := as_text(t, value))]
    return found if len(found) == len(values) else None


def _or_empty(text: Value) -> Value:
    return text if text.string is not None else Value(call("COALESCE", text, "''"), TEXT)


def _joined(t: Translator, parts: list[Value]) -> Value:
    if t.target == "mysql":
        return Value(call("CONCAT", *parts), TEXT)
    return Value(" || ".join(map(str, parts)), TEXT, False)
