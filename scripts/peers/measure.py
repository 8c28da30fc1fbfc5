"""Score Magneto and Valentine's matchers, each from its PyPI package in an environment of its own.

    python -m scripts.peers.measure WORK FOLDER... [--peer NAME]...

Needs uv. A FOLDER is a scenario, or holds pairs of tables. Each figure is that of the peer's best
set-up. Finished runs stay in WORK and are not repeated. Valentine fetches NLTK's punkt_tab,
stopwords, wordnet and omw-1.4, unless NLTK_DATA names a folder that has them.
"""

import argparse
import csv
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from shutil import rmtree
from statistics import fmean

import numpy as np
import psutil

from ractgraph.matching.problem import Outcome, Ranking
from ractgraph.runs.evaluation.metrics import Figures, score_outcome
from ractgraph.runs.evaluation.scenario import Scenario, column_names, load_scenario
from scripts.measure_pairs import load_pair, pair_folders

PACKAGES = {
    "magneto": [
        "magneto-python==0.2.0",
        "valentine==0.5.0",
        "transformers<5",
        "sentence-transformers<=5.3.0",
        "litellm==1.82.6",
    ],
    "valentine": ["valentine==1.1.0"],
}
PEERS = ("magneto", "coma", "cupid", "flooding", "distribution", "jaccard")
RUNNER = Path(__file__).with_name("run.py")
INSTALL = ("uv", "pip", "install", "-q", "--compile-bytecode")


def interpreter(work: Path, peer: str, python: str) -> Path:
    name = "magneto" if peer == "magneto" else "valentine"
    place = work / name
    if not place.exists():
        subprocess.run(["uv", "venv", "-q", "--python", python, place], check=True)
    subprocess.run([*INSTALL, "--python", place, *PACKAGES[name]], check=True)
    return place / "bin" / "python"


def run_peer(python: Path, peer: str, folder: Path, out: Path, limit: float) -> str:
    """How the run ended. Set-ups that were done before a time-out still count."""
    status = out / "status"
    if status.exists() and status.read_text() in ("done", f"over {limit:g} s"):
        return status.read_text()
    rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    with (out / "log").open("w") as log:
        process = psutil.Popen([python, RUNNER, peer, folder, out], stdout=log, stderr=log)
        status.write_text(_wait(process, limit))
    return status.read_text()


def _wait(process: psutil.Popen, limit: float) -> str:
    """The limit is on processor time, so that a busy machine does not count against a peer."""
    while True:
        try:
            return "failed" if process.wait(1) else "done"
        except psutil.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):  # a solver has just ended
                family = [process, *process.children(recursive=True)]
                if sum(sum(member.cpu_times()[:4]) for member in family) > limit:
                    for member in family:
                        member.kill()
                    process.wait()
                    return f"over {limit:g} s"


def score_file(scenario: Scenario, candidates: Path) -> Figures:
    positions = {
        name: i
        for schema in scenario.schemas.values()
        for i, name in enumerate(column_names(schema))
    }
    found = defaultdict(list)
    with candidates.open(encoding="utf-8", newline="") as text:
        for row in list(csv.reader(text))[1:]:
            a, b, c, x, y, z = (part.lower() for part in row[:6])
            if (a, b, c) not in positions:  # a column without a name, which has no label either
                continue
            found[row[0], row[3]].append((positions[a, b, c], positions[x, y, z], float(row[6])))
    rankings = {}
    for direction in scenario.truth:
        shape = [len(scenario.schemas[name].columns()) for name in direction]
        columns, scores = np.full(shape, -1), np.zeros(shape, np.float32)
        for source, target, score in found[direction]:
            columns[source, target], scores[source, target] = target, score
        # Figures are taken from scores at four places, which would tie a peer's small ones.
        places = np.unique(scores, return_inverse=True)[1].astype(np.float32)
        rankings[direction] = Ranking(columns, places, columns[:, :0], scores[:, :0])
    return score_outcome(scenario, Outcome("", rankings))


def measure(python: Path, peer: str, folder: Path, work: Path, limit: float) -> str:
    is_scenario = (folder / "scenario.toml").exists()
    by_setup = defaultdict(list)
    parts, endings = [folder] if is_scenario else pair_folders(folder), set()
    for part in parts:
        out = work / "candidates" / peer / part.relative_to(folder.parent)
        endings.add(run_peer(python, peer, part, out, limit))
        scenario = load_scenario(part) if is_scenario else load_pair(part).scenario()
        for file in out.glob("*.csv"):
            by_setup[file.stem].append(score_file(scenario, file))
    whole = [figures for figures in by_setup.values() if len(figures) == len(parts)]
    faults = ", ".join(sorted(endings - {"done"}))
    if not whole:
        return faults
    best = (max(fmean(f[name] for f in setup) for setup in whole) for name in ("mrr", "best_f1"))
    return " / ".join(f"{figure:.2f}" for figure in best) + (faults and f" (others: {faults})")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--peer", choices=PEERS, action="append")
    parser.add_argument("--python", default="3.12", help="for the peers' environments")
    parser.add_argument("--limit", type=float, default=300, help="processor seconds for each run")
    args = parser.parse_args()
    folders = [folder.resolve() for folder in args.folders]
    print("| MRR / best F1 |", *(f"{folder.name} |" for folder in folders))
    print("|---" * (len(folders) + 1) + "|")
    for peer in args.peer or PEERS:
        python = interpreter(args.work, peer, args.python)
        cells = [measure(python, peer, folder, args.work, args.limit) for folder in folders]
        print(f"| {peer} |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
