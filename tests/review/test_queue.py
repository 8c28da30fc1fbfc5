import asyncio

import pytest

from ractgraph import RactgraphError, review
from ractgraph.cli.output import printable
from ractgraph.model.schema import split_uid
from ractgraph.review.queue import ReviewQueue
from ractgraph.review.screen import ReviewScreen
from tests.world import edges, load, odd, publish, set_status, table, trade

MAIL = "shop.people.mail", "erp.client.email"


def question(queue):
    return queue.card.column.uid, queue.card.asked.column.uid


def skip_all(queue):
    asked = []
    while queue.card:
        asked.append(question(queue))
        queue.skip()
    return asked


def held(graph):
    return {(d.target_uid, d.verdict, d.note) for d in review.list_decisions(graph)}


def on_screen(queue, scene):
    """Plays `scene(press)` at 80x24. `press` returns what the terminal then shows."""

    async def play():
        app = ReviewScreen(queue, printable)
        async with app.run_test(size=(80, 24)) as pilot:

            async def press(*keys):
                await pilot.press(*keys)
                while any(not worker.is_finished for worker in app.workers):
                    await pilot.pause(0.02)
                await pilot.pause()
                return "\n".join(strip.text for strip in app.screen._compositor.render_strips())

            await scene(press)

    asyncio.run(play())


def test_doubtful_pairs_come_first_each_once_and_turned_as_asked(graph):
    trade(graph)
    asked = skip_all(ReviewQueue(graph, "shop", "erp"))
    assert asked[:2] == [MAIL, ("shop.orders.placed", "erp.sale.day")]
    assert len(set(asked)) == len(asked) == 5
    turned = skip_all(ReviewQueue(graph, "erp", "shop", suggested_only=True))
    assert {(b, a) for a, b in turned} == set(asked) - {asked[1]}
    assert {b.split(".")[0] for _, b in skip_all(ReviewQueue(graph, target="mart"))} == {"mart"}
    everything = skip_all(ReviewQueue(graph))
    assert len(set(map(frozenset, everything))) == len(everything) == 9


def test_decided_and_ruled_out_pairs_are_not_asked(graph):
    trade(graph)
    set_status(graph, *MAIL, "rejected")
    review.reject(graph, "erp.sale", "shop.orders")
    queue = ReviewQueue(graph, "shop", "erp")
    review.accept(graph, "shop.people.id", "erp.client.id")  # by someone else, meanwhile
    assert skip_all(queue) == [("shop.people.name", "erp.client.title")]


def test_a_queue_longer_than_one_fetch_ends_with_everything_decided(graph):
    names = [f"c{i}" for i in range(30)]
    load(graph, l=[table("t", names)], r=[table("t", names)])
    publish(graph, {(f"l.t.{name}", f"r.t.{name}"): 0.6 for name in names})
    queue = ReviewQueue(graph)
    queue.skip()
    while queue.card:
        queue.accept(queue.card.asked)
    assert (queue.recorded, queue.skipped, queue.suggestions_left()) == (29, 1, 1)


def test_mistakes_are_named(graph):
    load(graph, l=[table("t", "a")], r=[table("t", "a")])
    for schemas, words in [
        ((), "Nothing is matched"),
        (("l", "l"), "both"),
        (("x",), "no schema x"),
    ]:
        with pytest.raises(RactgraphError, match=words):
            ReviewQueue(graph, *schemas)


def test_every_key_is_stored_at_once_and_can_be_undone(graph):
    trade(graph)
    before = edges(graph)

    async def scene(press):
        shown = await press()
        for words in ("people.mail", "The email.", "mail 1", "client.fax", "They look alike."):
            assert words in shown
        assert "4 suggestions open" in shown and "q quit" in shown
        assert "Note: ask" in await press("c", *"ask", "enter")
        assert [d.note for d in review.list_decisions(graph, history=True)] == ["ask"]
        await press("a")
        assert held(graph) == {(MAIL[1], "accepted", "ask")}
        assert "The fax." in await press("u", "down")
        assert "Rejected the suggestion" in await press("a")
        assert held(graph) == {("erp.client.fax", "accepted", None), (MAIL[1], "rejected", "ask")}
        await press("u", "n")
        assert held(graph) == {("erp", "no_match", "ask")}
        await press("u", "slash", *"SALE amo", "enter", "plus")
        assert held(graph) == {("erp.sale.amount", "accepted", None)}
        assert "Reject or clear" in await press("n")
        await press("u", "r")
        assert held(graph) == {(MAIL[1], "rejected", "ask")}
        assert "Nothing is left" in await press(*"ssss", "a", "down", "escape")
        assert "Nothing to undo" in await press(*"uuuuuuu")

    on_screen(ReviewQueue(graph, "shop", "erp"), scene)
    assert (edges(graph), held(graph)) == (before, set())


def test_odd_names_stay_text_on_the_screen(graph):
    odd(graph)
    queue = ReviewQueue(graph)

    async def scene(press):
        shown = await press()
        while queue.card:
            schema, table, name = map(printable, split_uid(queue.card.column.uid))
            for words in (schema, f"{table}.{name}", f"a.b.{name}", f"The {name}.", f"{name} 1"):
                assert words in shown
            assert "\x1b" not in shown
            shown = await press("a")

    on_screen(queue, scene)
    assert queue.recorded == 8
