"""Reproduce the RACT paper's Table 1, Table 3, serialization study and top-t by top-k ablation.

    python scripts/reproduce_ract.py RETAIL_SCENARIO --plots docs/img

Prints Markdown tables. It takes about a quarter of an hour on two cores.
"""

import argparse
from pathlib import Path
from typing import get_args

from matplotlib import pyplot

import ractgraph
from ractgraph import Graph, MatchOptions
from ractgraph.model.choices import Serialization
from ractgraph.runs.evaluation.metrics import TOP_K, TOP_T, Figures
from ractgraph.runs.evaluation.scenario import Scenario, load_scenario
from ractgraph.store.views import trial_views

# Each row of the paper's Table 3, with its "Mean(all)" recall at top-t 1 to 5.
PAPER = {
    "ReMatch": (MatchOptions(method="rematch"), (0.541, 0.751, 0.836, 0.887, 0.919)),
    "Holistic(2)": (MatchOptions(method="ract"), (0.582, 0.792, 0.906, 0.963, 0.974)),
    "Holistic(1)": (MatchOptions(method="ract", depth=1), (0.595, 0.766, 0.900, 0.951, 0.968)),
    "Pairwise(2)": (
        MatchOptions(method="ract", model_type="pairwise"),
        (0.563, 0.757, 0.898, 0.960, 0.973),
    ),
    "Pairwise(1)": (
        MatchOptions(method="ract", model_type="pairwise", depth=1),
        (0.623, 0.766, 0.906, 0.947, 0.979),
    ),
    "Single(2)": (
        MatchOptions(method="ract", model_type="single"),
        (0.413, 0.641, 0.804, 0.893, 0.938),
    ),
}


def row(*cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def head(title: str, *cells: object) -> None:
    print(f"\n{title}\n")
    row(*cells)
    print("|---" * len(cells) + "|")


def view_counts(graph: Graph, scenario: Scenario) -> None:
    depths = range(2, 8)
    head("Table 1: views / augmented columns", "Schema", "Direction", *depths)
    for name, schema in scenario.schemas.items():
        for direction in ("directed", "undirected"):
            found = [trial_views(graph, [schema], direction, depth)[name] for depth in depths]
            widths = [
                sum(len(schema.tables[t].columns) for v in views for t in v) for views in found
            ]
            row(name, direction, *(f"{len(v)} / {w}" for v, w in zip(found, widths, strict=True)))


def table_recall(graph: Graph, scenario: Scenario, seeds: int) -> None:
    head("Table 3: recall at top-t, ours (the paper's)", "Model", *(f"t = {t}" for t in TOP_T))
    for name, (options, published) in PAPER.items():
        mean = ractgraph.evaluate(graph, scenario, options, seeds).mean
        row(name, *(f"{mean[f'table@{t}']:.3f} ({published[t - 1]:.3f})" for t in TOP_T))


def at_top_k(figures: Figures, metric: str) -> list[float]:
    return [figures.get(f"{metric}@{k}", figures["map"]) for k in TOP_K]  # "map" is mAP at 20


def serializations(graph: Graph, scenario: Scenario, plots: Path) -> None:
    head("Serializations: recall / mAP at top-k", "Text", *(f"k = {k}" for k in TOP_K))
    figure, axes = pyplot.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    for text in get_args(Serialization):
        options = MatchOptions(method="cosine", column_serialization=text, top_k=max(TOP_K))
        mean = ractgraph.evaluate(graph, scenario, options).mean
        curves = at_top_k(mean, "recall"), at_top_k(mean, "map")
        row(text, *(f"{recall:.2f} / {ap:.2f}" for recall, ap in zip(*curves, strict=True)))
        for axis, curve, label in zip(axes, curves, ("Recall", "mAP"), strict=True):
            axis.plot(list(map(str, TOP_K)), curve, marker="o", label=text)
            axis.set(xlabel="top-k columns", ylabel=label)
    axes[0].legend()
    figure.savefig(plots / "ract-serializations.png", dpi=90)


def ablation(graph: Graph, scenario: Scenario, seeds: int, plots: Path) -> None:
    head("Holistic(2) blocking: recall / mAP", "Tables", *(f"k = {k}" for k in TOP_K))
    every = max(len(schema.tables) for schema in scenario.schemas.values())
    results = {}
    for top_t in (*TOP_T, 7, every):
        options = MatchOptions(method="ract", top_t=top_t, top_k=max(TOP_K))
        label = "all" if top_t == every else str(top_t)
        results[label] = mean = ractgraph.evaluate(graph, scenario, options, seeds).mean
        pairs = zip(at_top_k(mean, "recall"), at_top_k(mean, "map"), strict=True)
        row(label, *(f"{recall:.2f} / {ap:.2f}" for recall, ap in pairs))
    figure, axes = pyplot.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    for axis, metric, label in zip(axes, ("recall", "map"), ("Recall", "mAP"), strict=True):
        for i, k in enumerate(TOP_K):
            curve = [at_top_k(mean, metric)[i] for mean in results.values()]
            (line,) = axis.plot(list(results), curve, marker="o", label=f"k = {k}")
            axis.axhline(curve[-1], color=line.get_color(), linestyle="--", linewidth=0.6)
        axis.set(xlabel="top-t tables (dashed: no blocking)", ylabel=label)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right")
    figure.savefig(plots / "ract-ablation.png", dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--plots", type=Path, default=Path("out"))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    arguments.plots.mkdir(parents=True, exist_ok=True)
    scenario = load_scenario(arguments.scenario)
    with ractgraph.connect() as graph:
        view_counts(graph, scenario)
        serializations(graph, scenario, arguments.plots)
        ablation(graph, scenario, arguments.seeds, arguments.plots)
        table_recall(graph, scenario, arguments.seeds)


if __name__ == "__main__":
    main()
