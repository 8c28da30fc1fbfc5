"""MySQL and SQL Server mostly take 'Bot ' for 'bot'. The stage does not."""

from dataclasses import replace

from sqlglot import exp

from ractgraph.transform.expressions import Expression

_COMPARING = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.Like, exp.In, exp.Case)


def ignoring_case(value: Expression) -> Expression | None:
    """`name LIKE '%bot%'` gives `LOWER(name) LIKE LOWER('%bot%')`. None, if it stays as it is."""
    if value.dialect not in ("mysql", "tsql"):
        return None
    tree = value.tree.copy()

    def is_text(node: exp.Expr) -> bool:
        return value.binds(node) and value.column(node).column.parsed_type.family == "text"

    for node in list(tree.find_all(*_COMPARING)):
        others = [when.this for when in node.args.get("ifs", ())] or node.expressions
        operands = [each for each in (node.this, node.args.get("expression"), *others) if each]
        columns = [column for each in operands for column in each.find_all(exp.Column)]
        compares_texts = node.this and any(each.is_string or is_text(each) for each in operands)
        if compares_texts and columns and all(map(is_text, columns)):
            for operand in operands:
                folded = operand.replace(exp.Lower())
                is_pattern = isinstance(node, exp.Like)
                folded.set(
                    "this", operand if is_pattern else exp.Trim(this=operand, position="TRAILING")
                )
    return None if tree == value.tree else replace(value, tree=tree)
