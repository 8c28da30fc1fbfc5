"""Runs the manual's examples. Each line of a `text` block must be in the output before it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_tutorial_runs_and_prints_what_it_shows(empty_database, tmp_path):
    folder = shutil.copytree(DOCS / "tutorial", tmp_path / "tutorial")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    output, shown = "", 0
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", page):
        if kind == "bash":
            done = subprocess.run(
                ["bash", "-e", "-c", block],
                cwd=folder,
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=600,
            )
            assert done.returncode == 0, f"{block}\n{done.stdout}\n{done.stderr}"
            output = done.stdout
        else:
            assert [line for line in block.splitlines() if line not in output] == [], output
            shown += 1
    assert shown >= 3
    for name in ("report.html", "models/crm/crm__contacts.sql", "decisions.jsonl"):
        assert "lifetime_value" in (folder / name).read_text(encoding="utf-8")


def test_the_python_example_runs(empty_database, tmp_path):
    folder = shutil.copytree(DOCS / "tutorial", tmp_path / "tutorial")
    page = (DOCS / "python.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"(?ms)^```python\n(.*?)^```$", page)
    subprocess.run([sys.executable, "-c", example], cwd=folder, check=True, timeout=600)
    assert '"customers"."email" AS "email_address"' in (folder / "load.sql").read_text("utf-8")
