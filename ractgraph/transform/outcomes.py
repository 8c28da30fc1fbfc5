"""The values that an expression may give: `COALESCE(NULLIF(parent, 0), 1)` has two outcomes."""

from collections.abc import Callable

from sqlglot import exp


def outcomes(node: exp.Expr) -> list[exp.Expr]:
    match node:
        case exp.Case():
            inner = [*(when.args["true"] for when in node.args["ifs"]), node.args.get("default")]
        case exp.If():
            inner = [node.args["true"], node.args.get("false")]
        case exp.Paren():
            inner = [node.this]
        case exp.Coalesce(expressions=[*middle, last]):
            return [node.this, *middle, *outcomes(last)]
        case _:
            return [node]
    return [outcome for part in inner if part for outcome in outcomes(part)]


def with_outcomes(tree: exp.Expr, change: Callable[[exp.Expr], exp.Expr]) -> exp.Expr:
    """A copy, with what `change` makes of each outcome."""
    holder = exp.Paren(this=tree.copy())
    for outcome in outcomes(holder):
        outcome.replace(change(outcome.copy()))
    changed: exp.Expr = holder.this.pop()
    return changed


def is_constant(outcome: exp.Expr) -> bool:
    return outcome.find(exp.Column, exp.Table) is None


def passed_on(outcome: exp.Expr) -> int | None:
    """The place of the joined column whose value it has, unless it is NULL."""
    while isinstance(outcome, exp.Nullif | exp.Paren):
        outcome = outcome.this
    return outcome.meta.get("joined")
