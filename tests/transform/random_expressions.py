"""Random expressions of a given type, as a person would write them in each dialect."""

import re

TYPES = {
    "int": ["int", "int", "smallint", "bigint"],
    "dec": ["numeric(6,2)", "numeric(7,3)"],
    "float": ["double"],
    "text": ["varchar(30)", "text"],
    "bool": ["boolean"],
    "date": ["date"],
    "time": ["timestamp"],
}
VALUES = {
    "int": [0, 1, 2, 3, 7, -1, -7, 15, 100, -150, 199],
    "dec": [0, 0.1, 0.2, 0.3, 0.5, -0.5, 1.15, 2.5, -2.5, 19.99, 42, 8.35, -0.04, 1.01],
    "float": [0.0, 0.5, 2.5, -1.5, 0.125, 3.0],
    "text": ["", "a", "A", "a ", " á", "ab cd", "a_b", "50%", "x\\y", "it's", "Straße", "12", "1.5",
             "a*[b]", "\u00a0b", "a,b,,c", "😀b"],
    "bool": [True, False],
    "date": ["2024-01-31", "2024-02-29", "2023-12-31", "2024-03-01", "1999-06-15"],
    "time": ["2024-01-31 23:59:59.999999", "2024-02-29 00:00:00", "2024-02-29 00:00:00.000",
             "2023-03-31 10:30:00.5", "2024-03-01 12:00:00"],
}  # fmt: skip
_LITERALS = {
    "int": ["0", "1", "2", "3", "100", "-4"],
    "dec": ["0.1", "0.3", "2.5", "100.0", "1.19", "-0.5"],
    "text": ["'a'", "'A'", "'a '", "''", "'á'", "'b'", "'x\\\\y'", "'it''s'"],
    "bool": ["TRUE", "FALSE"],
}
# A form may start with the initials of the only dialects that have it. <T> is the form's own type,
# and <S> any one type. Brackets are left to chance, so that precedence is tried too.
_ANY = [
    "COALESCE(<T>, <T>)", "CASE WHEN <bool> THEN <T> ELSE <T> END", "CASE WHEN <bool> THEN <T> END",
    "CASE <S> WHEN <S> THEN <T> ELSE NULL END", "NULLIF(<T>, <T>)", "(<T>)",
    "m:IF(<bool>, <T>, <T>)",
]  # fmt: skip
_EXTREMES = ["pmd:GREATEST(<T>, <T>)", "pmd:LEAST(<T>, <T>, <T>)", "s:MAX(<T>, <T>)"]
_FORMS = {
    "int": [
        *_EXTREMES, "<int> + <int>", "<int> - (<int>)", "<int> * <int>", "ps:<int> / 7",
        "ps:<int> / NULLIF(<int>, 0)", "s:<int> / <int>", "m:(<int> DIV <int>)", "d:(<int> // 4)",
        "<int> % 4", "<int> % NULLIF(<int>, 0)", "ABS(<int>)", "-(<int>)", "LENGTH(<text>)",
        "pm:CHAR_LENGTH(<text>)", "pds:CAST(<dec> AS INT)", "m:CAST(<dec> AS SIGNED)",
        "pd:CAST(<bool> AS INT)", "pd:CAST(<float> AS INT)", "pd:((<date>) - (<date>))",
        "m:DATEDIFF(<date>, <date>)", "md:YEAR(<date>)", "md:MONTH(<time>)",
        "pmd:POSITION('a' IN (<text>))", "ms:INSTR(<text>, <text>)", "pd:STRPOS(<text>, <text>)",
        "p:DIV(<int>, 3)",
    ],
    "dec": [
        *_EXTREMES, "<dec> + <dec>", "<dec> - (<int>)", "<dec> * <dec>", "<int> * <dec>",
        "<int> / 100.0", "<dec> / 4", "<dec> / -8", "<dec> / 3", "md:<int> / 8", "ROUND(<dec>)",
        "ROUND(<dec>, 1)", "ROUND(<dec>, 4)", "FLOOR(<dec>)", "CEIL(<dec>)", "pd:TRUNC(<dec>)",
        "ABS(<dec>)", "CAST(<dec> AS DECIMAL(12, 1))", "CAST(<int> AS DECIMAL(12, 2))",
        "pds:CAST(<dec> AS NUMERIC)", "m:CAST(<dec> AS DECIMAL)", "p:(<int>)::numeric / 8",
        "pmd:EXTRACT(YEAR FROM <date>) / 10", "pmd:EXTRACT(MINUTE FROM <time>)",
        "pmd:EXTRACT(DAY FROM <date>) % 7", "pm:MOD(<dec>, 2)", "COALESCE(<dec>, <int>)",
    ],
    "float": [
        "<float> * <float>", "<float> + <int>", "<float> / 4", "<float> - (<float>)",
        "p:CAST(<int> AS DOUBLE PRECISION) / 3", "md:CAST(<int> AS DOUBLE) / 3", "ROUND(<float>)",
        "p:DATE_PART('month', <date>)", "COALESCE(<float>, <int>)",
    ],
    "text": [
        "pds:<text> || <text>", "pds:<text> || (<int>)", "pds:<text> || (<dec>)",
        "pd:<text> || (<date>)", "pd:<text> || (<bool>)", "pmd:CONCAT(<text>, <int>, <text>)",
        "pmd:CONCAT_WS(', ', <text>, <text>, <dec>)", "UPPER(<text>)", "LOWER(<text>)",
        "TRIM(<text>)", "LTRIM(<text>)", "pmd:TRIM(TRAILING 'b' FROM <text>)",
        "pds:RTRIM(<text>, 'ab')", "SUBSTR(<text>, 2)", "SUBSTR(<text>, 1, 3)",
        "SUBSTR(<text>, 0, 2)",
        "SUBSTR(<text>, -2)", "p:SUBSTRING(<text> FROM STRPOS(<text>, ' ') + 1)",
        "pmd:LEFT(<text>, 2)", "pmd:RIGHT(<text>, 3)", "REPLACE(<text>, 'a', <text>)",
        "pd:SPLIT_PART(<text>, ' ', 1)", "pd:SPLIT_PART(<text>, ',', 3)",
        "pmd:LPAD(<text>, 4, '0')",
        "pmd:RPAD(<text>, 3, '.')", "pds:CAST(<int> AS TEXT)", "pds:CAST(<dec> AS TEXT)",
        "pds:CAST(<text> AS VARCHAR(2))", "m:CAST(<text> AS CHAR(2))", "m:CAST(<dec> AS CHAR)",
        "pmd:MD5(<text>)", "pd:E'a\\tb'",
    ],
    "bool": [
        "(<S> = <S>)", "((<S>) <> (<S>))", "(<int> < <dec>)", "(<dec> >= <dec>)",
        "(<text> = <text>)",
        "(<text> < <text>)", "(<date> <= <time>)", "(<time> > <time>)", "(<date> > '2024-02-01')",
        "(<time> = '2024-02-29')", "(<float> > <int>)", "(<text> IN ('a', 'ab cd'))",
        "(<int> NOT IN (1, 2, NULL))", "(<dec> BETWEEN 0.3 AND <int>)", "((<S>) IS NULL)",
        "((<S>) IS NOT NULL)", "((<bool>) IS NOT TRUE)", "pd:((<S>) IS DISTINCT FROM (<S>))",
        "m:((<S>) <=> (<S>))", "<bool> AND <bool>", "<bool> OR <bool>", "(NOT <bool>)",
        "(<text> LIKE 'a%')", "(<text> NOT LIKE '_b')", "(<text> LIKE 'a\\_%')",
        "(<text> LIKE '%*[b]')", "(<text> LIKE '%\\\\%')", "pd:(<text> ILIKE 'A%')",
        "pd:CAST(<int> AS BOOLEAN)",
    ],
    "date": [
        *_EXTREMES, "pd:(<date> + 1)", "pd:(<date> - CAST(<int> AS INT))",
        "pmd:CAST(<time> AS DATE)",
        "pmd:DATE '2024-02-29'", "m:DATE_ADD(<date>, INTERVAL 1 MONTH)", "ms:DATE(<time>)",
        "m:(<date> - INTERVAL 3 DAY)", "s:DATE(<date>, '+1 month')",
    ],
    "time": [
        *_EXTREMES, "pd:(<date> + INTERVAL '1 month')", "pd:(<time> - INTERVAL '1 year')",
        "pd:(<time> + INTERVAL '1 month')", "pd:(<time> + INTERVAL '90 minutes')",
        "pd:(<date> - INTERVAL '2 weeks')", "m:DATE_SUB(<time>, INTERVAL 5 HOUR)",
        "pd:DATE_TRUNC('month', <time>)", "pd:CAST(<date> AS TIMESTAMP)",
        "m:CAST(<time> AS DATETIME)", "pd:TIMESTAMP '2024-02-29 00:00:00'",
    ],
}  # fmt: skip


def random_expression(chance, dialect, kind, leaves, depth=2):
    """`leaves` has the columns, subqueries and windows of each kind."""
    if depth == 0 or (depth == 1 and chance.random() < 0.4):
        literal = kind in _LITERALS and chance.random() < 0.25
        return chance.choice(_LITERALS[kind] if literal else leaves[kind])
    forms = (re.fullmatch(r"(?:([pmds]+):)?(.*)", form).groups() for form in _ANY + _FORMS[kind])
    form = chance.choice([form for only, form in forms if not only or dialect[0] in only])
    kinds = {"T": kind, "S": chance.choice([*TYPES])}

    def operand(found):
        return random_expression(chance, dialect, kinds.get(found[1], found[1]), leaves, depth - 1)

    return re.sub(r"<(\w+)>", operand, form)
