import json
import socket

import pytest

from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from tests.support import QUICK_FLAGS, SHOP, ask, dictionary, everything


@pytest.fixture
def closed_port():
    """A loopback port that is ours and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def one_line(done, cause):
    assert done.returncode == 1
    assert done.stdout == ""
    lines = [line for line in done.stderr.splitlines() if not line.startswith("Fetching")]
    assert len(lines) == 1, done.stderr
    assert cause in lines[0]


def test_the_demo_finds_direct_and_contextual_matches(cli, graph):
    done = cli("demo")
    assert "Link: http" in done.stderr
    kinds = ask(graph, "MATCH (a)-[m:MATCHES]-(b) RETURN a.uid, b.uid, m.kind")
    assert ("demo_shop.customers.email", "demo_erp.CLIENT.EMAIL_ADDR", "direct") in kinds
    assert (
        "demo_shop.addresses.city",
        "demo_warehouse.dim_customer.city_name",
        "contextual",
    ) in kinds
    assert "demo_shop.customers.email" in done.stdout
    assert "Nothing had changed" in cli("demo").stderr


def test_inspect_prints_the_contract_and_needs_no_server(run_command, files, closed_port):
    done = run_command(
        "inspect", files[0], "--json", env={"NEO4J_URI": f"bolt://127.0.0.1:{closed_port}"}
    )
    orders = json.loads(done.stdout)["tables"][1]
    assert (orders["name"], orders["primary_key"]) == ("orders", ["id"])
    assert orders["columns"][2].keys() >= {"name", "type", "description", "samples"}
    assert orders["foreign_keys"] == [
        {
            "columns": ["customer_id"],
            "ref_table": "customers",
            "ref_columns": ["id"],
            "inferred": False,
        }
    ]


def test_a_schema_from_ingest_to_remove(cli, files, tmp_path):
    assert "Loaded shop: 2 tables, 6 columns" in cli("ingest", "shop", files[0]).stdout
    wider = dictionary(tmp_path, "wider", SHOP | {"notes": ["text"]})
    one_line(cli("ingest", "shop", wider, check=False), f"was read from {files[0]}")
    assert "added shop.notes.text" in cli("ingest", "shop", wider, "--yes").stdout
    result = json.loads(cli("match", "shop", files[1], *QUICK_FLAGS, "--json").stdout)
    assert result["run"]["method"] == "cosine"
    assert "erp.client.town" in cli("explain", "shop.customers.city").stdout
    assert "shop.customers.id" in cli("keys", "list", "shop").stdout
    cli("remove", "shop")
    assert [schema["name"] for schema in json.loads(cli("schemas", "--json").stdout)] == ["erp"]


def test_flags_beat_the_environment(cli, files):
    env = {"RACTGRAPH_MATCH__METHOD": "rematch", "RACTGRAPH_MATCH__TOP_K": "2"}
    done = cli("match", *files, "--encoder", SMALL_ENCODER, "--top-k", "3", "--json", env=env)
    settings = json.loads(done.stdout)["run"]["settings"]
    assert (settings["method"], settings["top_k"]) == ("rematch", 3)


def test_names_cannot_drive_the_terminal(cli, tmp_path):
    files = [tmp_path / "a.sql", tmp_path / "b.sql"]
    for file in files:
        file.write_text('CREATE TABLE "[red]t" ("a\x1b[2Jb" int, "`x`" date, """; DROP" text);')
    printed = cli("match", *files, *QUICK_FLAGS).stdout
    assert "\x1b" not in printed
    assert 'a."[red]t"."a\\x1b[2Jb"' in printed
    assert 'b."[red]t"."`x`"' in cli("explain", 'a."[red]t"."`x`"').stdout


@pytest.mark.parametrize(
    ("tables", "cause"),
    [({"t": ["a>nowhere.id"]}, "nowhere"), ({"t": ["twin", "twin"]}, "twin"), (None, "bad.csv")],
)
def test_a_bad_source_gets_one_line_and_changes_nothing(cli, graph, files, tmp_path, tables, cause):
    bad = dictionary(tmp_path, "bad", tables) if tables else tmp_path / "bad.csv"
    one_line(cli("match", *files, bad, check=False), cause)
    assert everything(graph) == []


def test_other_mistakes_get_one_line_and_change_nothing(cli, graph, files, tmp_path, closed_port):
    one_line(cli("match", files[0], check=False), "two schemas")
    one_line(cli("match", *files, "--target", "shpo", check=False), "Did you mean shop?")
    one_line(cli("match", *files, "--top-k", "0", check=False), "top_k")
    one_line(cli("remove", "nothing", check=False), "no schema nothing")
    down = {"NEO4J_URI": f"bolt://127.0.0.1:{closed_port}"}
    one_line(cli("match", *files, env=down, check=False), "does not answer")
    offline = {"HF_HUB_OFFLINE": "1", "RACTGRAPH_CACHE": tmp_path, "RACTGRAPH_HOME": tmp_path}
    one_line(cli("match", *files, env=offline, check=False), "huggingface.co")
    wrong = cli("match", *files, env={"NEO4J_PASSWORD": "not-this-one"}, check=False)
    one_line(wrong, "NEO4J_PASSWORD")
    assert "not-this-one" not in wrong.stderr
    assert everything(graph) == []


def test_research_flags_have_a_panel_of_their_own(run_command):
    everyday, research = run_command("match", "--help").stdout.split("Research options")
    assert "--threshold" in everyday and "--no-samples" in everyday and "--dropout" not in everyday
    assert "--learning-rate" in research and "--no-samples" not in research


def test_each_kind_of_export_lists_its_own_flags(run_command):
    sql, report = (run_command("export", kind, "--help").stdout for kind in ("sql", "report"))
    assert "--dialect" in sql and "--samples" not in sql
    assert "--samples" in report and "--fold-case" not in report
