import pkgutil
import re
from pathlib import Path
from types import ModuleType

from typer.main import get_command

import ractgraph
from ractgraph.cli import app

DOCS = Path(__file__).parents[1] / "docs"


def first_table(page):
    """Each row's cells, as the first words of their code spans."""
    table = re.search(r"(?m)(^\|.*\n)+", (DOCS / page).read_text(encoding="utf-8"))[0]
    rows = (line.strip("|").split("|") for line in table.splitlines())
    return [[set(re.findall(r"`([\w-]+)(?: [^`]*)?`", cell)) for cell in row] for row in rows]


def test_every_name_resolves_before_and_after_its_module_is_imported():
    # Importing a submodule binds its name in the package, and would hide a function of that name.
    assert not {module.name for module in pkgutil.iter_modules(ractgraph.__path__)} & {
        *ractgraph.__all__
    }
    first = {name: getattr(ractgraph, name) for name in ractgraph.__all__}
    for name, found in first.items():
        assert callable(found) and not isinstance(found, ModuleType), name
        assert getattr(ractgraph, name) is found


def test_the_manual_has_every_command_and_its_function():
    commands = set(get_command(app).commands)
    assert set().union(*(row[0] for row in first_table("commands.md"))) == commands
    counterparts = first_table("python.md")
    assert set().union(*(row[0] for row in counterparts)) == commands
    assert set().union(*(row[1] for row in counterparts)) <= set(ractgraph.__all__)
