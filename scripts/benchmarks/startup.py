"""Time a first use, and a command on a stopped server, in fresh clones with empty caches.

    python -m scripts.benchmarks.startup [COMMIT...]

By default it times HEAD. Everything is downloaded anew for each commit.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from scripts.benchmarks.timing import seconds_of

ROOT = Path(__file__).parents[2]
CACHES = ("XDG_CACHE_HOME", "UV_CACHE_DIR", "PIP_CACHE_DIR", "HF_HOME", "RACTGRAPH_CACHE")
REPEATS = 3


def measure(commit: str, folder: Path) -> dict[str, float]:
    clone = folder / "clone"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("NEO4J_", "RACTGRAPH_"))}
    variables |= {name: str(folder / name) for name in CACHES}

    def seconds(*words: str, home: str = "home") -> float:
        command = ["scripts/run", "ractgraph", *words]
        env = variables | {"RACTGRAPH_HOME": str(folder / home)}
        return seconds_of(
            lambda: subprocess.run(command, cwd=clone, env=env, check=True, capture_output=True)
        )

    def then_stop(*words: str, home: str = "home") -> float:
        try:
            return seconds(*words, home=home)
        finally:
            seconds("db", "stop", home=home)

    try:
        figures = {"`scripts/run ractgraph demo`, with nothing installed, s": seconds("demo")}
    finally:
        first_stop = seconds("db", "stop")
    files = (file for file in (clone / ".venv").rglob("*") if not file.is_symlink())
    return figures | {
        "The environment, MB": sum(file.stat().st_size for file in files) / 10**6,
        "The first `db stop`, at once, s": first_stop,
        "`schemas` on a stopped server, s": median(then_stop("schemas") for _ in range(REPEATS)),
        "`explain` on a stopped server, s": median(
            then_stop("explain", "demo_shop.orders.total") for _ in range(REPEATS)
        ),
        "`demo` in a new home, s": then_stop("demo", home="new"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("commits", nargs="*", default=["HEAD"])
    commits, columns = parser.parse_args().commits, []
    for commit in commits:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(commit, Path(folder)))
    print("| |", " | ".join(commits), "|\n|---" + "|---" * len(commits) + "|")
    for label in columns[0]:
        print(f"| {label} |", " | ".join(f"{column[label]:,.1f}" for column in columns), "|")


if __name__ == "__main__":
    main()
