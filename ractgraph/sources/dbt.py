"""A dbt manifest's models, seeds, snapshots and sources, with the keys that their tests assert."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, ForeignKey, Table
from ractgraph.model.types import dialect_name, listed_dialect
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.guarantees import add_unique_key, enforces_keys, only_leaves_out_nulls
from ractgraph.sources.jsonfile import read_document
from ractgraph.sources.rows import as_texts

log = logging.getLogger(__name__)

MAX_MANIFEST_LENGTH = 1_000_000_000

_CALL = re.compile(r"\b(ref|source)\s*\(([^)]*)\)")
_ARGUMENT = re.compile(r"""(?<!=)['"]([^'",]+)['"]""")
_PLAIN_COLUMN = re.compile(r"""["`\[]?([^"`\[\]()|,:']+)["`\]]?""")
_ANY_FAILURE = re.compile(r"\s*(?:(?:!=|<>|>)\s*0|>=\s*1)\s*")
_FILTERS = ("where", "row_condition", "from_condition", "to_condition")

Node = dict[str, Any]


def read_dbt(path: Path, options: ReadOptions) -> list[Draft]:
    manifest = read_document(path, options.encoding, MAX_MANIFEST_LENGTH)
    beside = path.with_name("catalog.json")
    catalog = read_document(beside, None, MAX_MANIFEST_LENGTH) if beside.is_file() else {}
    try:
        if "manifest" not in manifest["metadata"]["dbt_schema_version"]:
            raise RactgraphError(f"{path} isn't dbt's manifest. Name manifest.json instead.")
        adapter = manifest["metadata"].get("adapter_type")
        dialect = dialect_name(adapter) if isinstance(adapter, str) else None
        drafts = _Project(manifest, catalog, options, dialect).drafts()
    except (KeyError, TypeError, AttributeError, ValueError):
        raise RactgraphError(f"{path} isn't a manifest as dbt writes it.", "dbt parse") from None
    for column in (column for draft in drafts for column in draft.table.columns):
        column.dialect = listed_dialect(column.type, dialect)
    if empty := [draft.table.name for draft in drafts if not draft.table.columns]:
        log.warning(
            "%s knows no columns of %d tables, such as %s. Run `dbt docs generate` to add them.",
            path,
            len(empty),
            empty[0],
        )
    return [draft for draft in drafts if draft.table.columns]


class _Project:
    def __init__(
        self, manifest: Node, catalog: Node, options: ReadOptions, dialect: str | None
    ) -> None:
        self._options, self._dialect = options, dialect
        self._hoped: dict[int, list[list[str]]] = defaultdict(list)  # unchecked keys, by table
        self._nodes: dict[str, Node] = manifest["nodes"] | manifest.get("sources", {})
        self._drafts: dict[str, Draft] = {}  # by unique_id
        self._called: dict[tuple[str, ...], Draft] = {}  # by the arguments of ref() or source()
        built = catalog.get("nodes", {}) | catalog.get("sources", {})
        relations: dict[tuple[str | None, str], Draft] = {}  # a seed can be a source as well
        for uid, node in self._nodes.items():
            kind = node["resource_type"]
            ephemeral = node.get("config", {}).get("materialized") == "ephemeral"
            if kind in ("model", "seed", "snapshot", "source") and not ephemeral:
                name = node.get("identifier") or node.get("alias") or node["name"]
                table = Table(name=name, namespace=node.get("schema"), columns=[])
                draft = relations.setdefault((table.namespace, name), Draft(table))
                _add_columns(draft.table, node, built.get(uid, {}))
                self._drafts[uid] = draft
                call = (node["source_name"], node["name"]) if kind == "source" else (node["name"],)
                if node.get("version") == node.get("latest_version"):
                    self._called[call] = draft
        self._relations = [relations[place] for place in sorted(relations, key=str)]

    def drafts(self) -> list[Draft]:
        for uid, node in self._nodes.items():
            if draft := self._drafts.get(uid):
                self._apply_constraints(draft.table, node)
            elif node["resource_type"] == "test" and node.get("test_metadata"):
                self._apply_test(node)
        for draft in self._relations:
            self._choose_primary_key(draft.table)
        return self._relations

    def _choose_primary_key(self, table: Table) -> None:
        """It is guaranteed only where its columns are known to be unique and never NULL."""
        required = {column.name for column in table.columns if not column.nullable}
        known = [[c.name] for c in table.columns if c.unique] + table.unique_keys
        if not table.primary_key:
            keys = known + self._hoped[id(table)]
            keys = [key for key in keys if len(key) > 1 or key[0] in required]
            table.primary_key = list(next(iter(keys), []))
            table.primary_key_inferred = bool(keys)
        if required.issuperset(table.primary_key) and set(table.primary_key) in map(set, known):
            table.primary_key_inferred = False

    def _apply_constraints(self, table: Table, node: Node) -> None:
        """dbt passes them on only to a table under contract, where a warehouse enforces no key."""
        config = node.get("config", {})
        contract = config.get("contract") or node.get("contract") or {}
        applied = contract.get("enforced", True) and config.get("materialized") != "view"
        listed = [(given, given.get("columns") or []) for given in node.get("constraints") or []]
        for name, column in node.get("columns", {}).items():
            listed += [(given, [name]) for given in column.get("constraints") or []]
        # A primary key on each of several columns can only mean one key of them all.
        parts = [
            name for given, names in listed if given["type"] == "primary_key" for name in names
        ]
        for given, names in listed:
            kind = given["type"]
            holds = applied and (kind == "not_null" or enforces_keys(self._dialect))
            names = list(dict.fromkeys(parts)) if kind == "primary_key" else names
            self._constrain(table, given, names, holds or kind == "foreign_key")

    def _apply_test(self, node: Node) -> None:
        test, given = node["test_metadata"]["name"], node["test_metadata"].get("kwargs", {})
        given, config = given | given.get("arguments", {}), node.get("config") or {}
        draft = self._drafts.get(node.get("attached_node") or "") or self._find(given.get("model"))
        if not draft or config.get("enabled") is False:
            return
        names = given.get("combination_of_columns") or [given.get("column_name")]
        said = [config.get("where"), *map(given.get, _FILTERS)]
        filters = [str(text) for text in said if text and str(text).replace(" ", "") != "1=1"]
        joins_all = all(only_leaves_out_nulls(text, filter(None, names)) for text in filters)
        if test in ("unique", "unique_combination_of_columns") and joins_all:
            self._constrain(draft.table, {"type": "unique"}, names, _stops_the_build(config))
        elif test == "not_null" and not filters:
            self._constrain(draft.table, {"type": "not_null"}, names, _stops_the_build(config))
        elif test.startswith("relationships"):
            # With a filter, the other rows' values may belong to another table.
            key = {"type": "foreign_key", "to": given.get("to"), "to_columns": [given.get("field")]}
            self._constrain(draft.table, key, names, joins_all)
        elif test in ("unique", "unique_combination_of_columns", "not_null"):
            _columns(draft.table, names)  # it shows that they exist, and no more
        elif test == "accepted_values" and self._options.samples:
            for column in _columns(draft.table, names):
                if isinstance(given.get("values"), list):
                    draft.values[column.name] = as_texts(given["values"])

    def _constrain(self, table: Table, constraint: Node, names: list[str], holds: bool) -> None:
        columns = _columns(table, names)
        own = [column.name for column in columns]
        if constraint["type"] in ("not_null", "primary_key") and holds:
            for column in columns:
                column.nullable = False
        if constraint["type"] == "primary_key" and own:
            table.primary_key, table.primary_key_inferred = own, not holds
        elif constraint["type"] == "unique" and holds:
            add_unique_key(table, own)
        elif constraint["type"] == "unique" and own:
            self._hoped[id(table)].append(own)
        elif constraint["type"] == "foreign_key":
            parent = self._find(constraint.get("to"))
            referenced = (
                _columns(parent.table, constraint.get("to_columns") or []) if parent else []
            )
            if not parent or not own or len(referenced) != len(own):
                log.warning("Can't follow a key of %s to %s.", table.name, constraint.get("to"))
                return
            key = ForeignKey(
                columns=own,
                ref_table=parent.table.name,
                ref_namespace=parent.table.namespace,
                ref_columns=[column.name for column in referenced],
            )
            guess = key.model_copy(update={"inferred": True})
            if key not in table.foreign_keys:
                others = [other for other in table.foreign_keys if other != guess]
                table.foreign_keys = [*others, key if holds else guess]

    def _find(self, target: str | None) -> Draft | None:
        """The table of `ref('orders')`, `source('shop', 'orders')` or a compiled name."""
        if call := _CALL.search(target or ""):
            arguments = tuple(_ARGUMENT.findall(call[2]))
            return self._called.get(arguments[-1:] if call[1] == "ref" else arguments)
        compiled = (u for u in self._drafts if self._nodes[u].get("relation_name") == target)
        return self._drafts.get(next(compiled, "")) if target else None


def _stops_the_build(config: Node) -> bool:
    """Whether a single row that fails a test is an error. A warning lets such rows stay."""
    return (
        str(config.get("severity") or "error").lower() == "error"
        and bool(_ANY_FAILURE.fullmatch(config.get("error_if") or "!= 0"))
        and config.get("limit") != 0
    )


def _add_columns(table: Table, node: Node, built: Node) -> None:
    """The warehouse's columns in its order, where the catalogue has them, then the documented."""
    table.description = table.description or node.get("description") or None
    for entry in sorted(built.get("columns", {}).values(), key=lambda entry: entry["index"]):
        column = _column(table, entry["name"])
        column.type, column.description = entry["type"], column.description or entry.get("comment")
    for entry in node.get("columns", {}).values():
        column = _column(table, entry["name"].strip('"`'))
        documented = entry.get("data_type") or ""
        if not column.type or documented.lower().startswith(f"{column.type.lower()}("):
            column.type = documented  # some catalogues leave the size out
        column.description = entry.get("description") or column.description


def _columns(table: Table, names: list[str]) -> list[Column]:
    """No columns where a test is on an expression."""
    plain = [found[1] for name in names if (found := _PLAIN_COLUMN.fullmatch(name or ""))]
    return [_column(table, name) for name in plain] if len(plain) == len(names) else []


def _column(table: Table, name: str) -> Column:
    for column in table.columns:
        if column.name.lower() == name.lower():
            return column
    table.columns.append(Column(name=name))
    return table.columns[-1]
