"""What a plain `pip install` brings, and what a command says when it needs more."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from tests.support import everything

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NOT_INSTALLED = "torch transformers sentence_transformers distributed scipy xgboost pandas sklearn"
WITHOUT_EXTRAS = f"""import sys
sys.modules.update(dict.fromkeys({NOT_INSTALLED.split()}))
from ractgraph.cli import main
main()"""


def without_extras(*arguments):
    """Runs a command in a Python in which those libraries can be neither found nor imported."""
    command = [sys.executable, "-c", WITHOUT_EXTRAS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ)


def test_the_package_imports_only_what_it_declares():
    requirements = PROJECT["dependencies"] + sum(PROJECT["optional-dependencies"].values(), [])  # noqa: RUF017
    declared = {re.match(r"[\w-]+", line)[0] for line in requirements} | {"pydantic-core"}
    imported = set()
    for file in (ROOT / "ractgraph").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if hasattr(node, "module") else [n.name for n in node.names]
                imported |= {name.partition(".")[0] for name in names}
    owners = packages_distributions()
    assert not {
        module
        for module in imported - sys.stdlib_module_names - {"ractgraph"}
        if not declared & {name.lower().replace("_", "-") for name in owners.get(module, ())}
    }


def test_the_demo_needs_no_extra(empty_database):
    done = without_extras("demo", "--no-open")
    assert done.returncode == 0, done.stderr
    assert "demo_shop.customers.email" in done.stdout


@pytest.mark.parametrize(
    "flags",
    [
        ("--method", "ract"),
        ("--method", "ract", "--encoder", SMALL_ENCODER),
        ("--method", "hybrid", "--encoder", SMALL_ENCODER, "--tags", "google/flan-t5-small"),
        ("--encoder", "sentence-transformers/all-MiniLM-L12-v2"),
    ],
)
def test_a_missing_extra_gets_its_install_line_and_changes_nothing(graph, files, flags):
    done = without_extras("match", *files, *flags)
    assert done.returncode == 1
    assert done.stderr.endswith('Run: pip install ".[torch]"\n') and done.stderr.count("\n") == 1
    assert not everything(graph)
