from datetime import UTC, datetime, timedelta, timezone

import ractgraph
from ractgraph.model.loads import Load, LoadedTable
from ractgraph.store import loads


def a_load(day=1, **given):
    usual = {
        "source": "shop",
        "target": "erp",
        "origin": "shop.sql",
        "database": "postgresql://kim@db/erp",
        "identity": "one",
        "by": "kim",
        "started_at": datetime(2020, 1, day, tzinfo=UTC),
        "tables": [
            LoadedTable(table='the "clïent"', before=2**40, rows=3),
            LoadedTable(table="sale", before=0, rows=4),
        ],
    }
    return Load(**usual | given)


def record(graph, *given):
    for load in given:
        graph.write(lambda tx, load=load: loads.record(tx, load))


def test_loads_come_back_whole_and_oldest_first(graph):
    east = datetime(2020, 1, 2, 1, 0, 0, 123456, timezone(timedelta(hours=5)))
    first, second, third = a_load(started_at=east), a_load(2, identity="other"), a_load(3)
    record(graph, third, first, second)
    first.status, first.finished_at, first.tables = "done", datetime.now(UTC), first.tables[:1]
    record(graph, first)
    assert graph.read(loads.history) == [first, second, third]
    assert graph.read(lambda tx: loads.history(tx, "one")) == [first, third]


def test_a_load_follows_its_schemas_and_outlasts_them(graph, files):
    def names():
        return [(load.source, load.target) for load in graph.read(loads.history)]

    ractgraph.ingest(graph, "shop", files[0])
    ractgraph.ingest(graph, "erp", files[1])
    ractgraph.accept(graph, "shop.customers.city", "erp.client.town")
    under_way = a_load()
    record(graph, under_way, a_load(2, source="erp", target="shop"))
    ractgraph.rename(graph, "shop", "old shop")
    record(graph, under_way.model_copy(update={"status": "done"}))
    assert names() == [("old shop", "erp"), ("erp", "old shop")]

    ractgraph.remove(graph, "old shop", yes=True)
    assert names() == [("old shop", "erp"), ("erp", "old shop")]
    ractgraph.ingest(graph, "store", files[0])
    ractgraph.rename(graph, '"old shop"', "store")
    assert names() == [("store", "erp"), ("erp", "store")]

    ractgraph.ingest(graph, "copy", files[0])
    ractgraph.rename(graph, "store", "copy")  # only its decisions move
    assert names() == [("store", "erp"), ("erp", "store")]
