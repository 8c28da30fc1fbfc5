"""The default method: shortlist, align tables along the joins, score with learned stages."""

from functools import cache, partial
from itertools import combinations

from ractgraph.matching.arrays import Floats
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.matching.graph import holistic, steps
from ractgraph.matching.graph.answer import answer, contenders, ranking
from ractgraph.matching.graph.corrections import learn_from_decisions
from ractgraph.matching.graph.pairing import Pairing, Task, begin
from ractgraph.matching.graph.schema_features import features_of
from ractgraph.matching.graph.scorer import EVIDENCE, Scorer, blank_unknown
from ractgraph.matching.graph.third_schemas import add_agreement
from ractgraph.matching.problem import Outcome, Problem, SchemaPair
from ractgraph.matching.resources import Resources
from ractgraph.matching.table_model.model import TableModel
from ractgraph.matching.table_model.scope import tables_of, trained_together
from ractgraph.model.options import MatchOptions

ENCODER = SMALL_ENCODER

# Up to this many schemas, pairs that nobody asked for are scored too, as evidence for the rest.
_FEW_SCHEMAS = 5


def encoder_for(options: MatchOptions) -> str:
    return options.encoder or ENCODER


def run(problem: Problem, options: MatchOptions, resources: Resources) -> Outcome:
    scorer = Scorer.load(options.scorer)
    tasks = prepare(problem, options, resources)
    with resources.stage("score"):
        scored = resources.map(partial(_score_alone, scorer), list(tasks.values()))
        pairings = dict(zip(tasks, scored, strict=True))
        add_agreement(pairings)
        scored = resources.map(partial(_score_together, scorer), list(pairings.values()))
        pairings = dict(zip(tasks, scored, strict=True))
    with resources.stage("select"):
        return _conclude(problem, options, scorer, tasks, pairings)


def prepare(
    problem: Problem, options: MatchOptions, resources: Resources
) -> dict[SchemaPair, Task]:
    """Encode the schemas and train the holistic model. Pairs are in the order of their names."""
    names = sorted(problem.schemas)
    with resources.stage("encode"):
        embed = resources.encoder(encoder_for(options)).embed
        read = features_of([problem.schemas[name] for name in names], embed)
        features = dict(zip(names, read, strict=True))

    @cache
    def model(members: tuple[str, ...]) -> TableModel:
        return holistic.learn(
            [problem.schemas[name] for name in members],
            [features[name] for name in members],
            [problem.views[name] for name in members],
            options,
            resources.model,
        )

    @cache
    def hidden(members: tuple[str, ...], name: str) -> Floats:
        return holistic.hidden_state(model(members), features[name])

    def forecast(source: str, target: str) -> holistic.Forecast:
        members = trained_together(names, (source, target), options.model_type)
        outputs = holistic.outputs(model(members), tables_of(problem, members, target))
        return holistic.Forecast(hidden(members, source), outputs)

    with resources.stage("train"):
        return {
            (a, b): Task(
                features[a],
                features[b],
                (forecast(a, b), forecast(b, a)),
                (problem.feedback[a, b], problem.feedback[b, a]),
                options.top_k,
            )
            for a, b in combinations(names, 2)
            if len(names) <= _FEW_SCHEMAS or {(a, b), (b, a)} & set(problem.directions)
        }


def _score_alone(scorer: Scorer, task: Task) -> Pairing:
    """The steps that need no more than these two schemas."""
    pairing = begin(task)
    for step in steps.ALONE:
        scorer.stages[step.name].apply(step.prepare(pairing))
    return pairing


def _score_together(scorer: Scorer, pairing: Pairing) -> Pairing:
    """The steps that also weigh what the other pairs of schemas have found."""
    for step in steps.TOGETHER:
        scorer.stages[step.name].apply(step.prepare(pairing))
    blank_unknown(pairing.columns)
    learn_from_decisions(pairing)
    return pairing


def _conclude(
    problem: Problem,
    options: MatchOptions,
    scorer: Scorer,
    tasks: dict[SchemaPair, Task],
    pairings: dict[SchemaPair, Pairing],
) -> Outcome:
    encoder = encoder_for(options)
    threshold = scorer.threshold if options.threshold is None else options.threshold
    outcome = Outcome(
        encoder, {}, threshold=threshold, calibrated=encoder == scorer.encoder, evidence=EVIDENCE
    )
    for (a, b), pairing in pairings.items():
        reached = []
        for backward, direction in enumerate([(a, b), (b, a)]):
            if direction in problem.directions:
                forecast = tasks[a, b].forecasts[backward]
                ranked = ranking(pairing, bool(backward), forecast, options.top_k, options.top_t)
                outcome.rankings[direction] = ranked.ranking
                reached.append(ranked.in_best_tables)
        if reached:
            suggested = (pairing.columns.belief() >= threshold) & contenders(pairing)
            suggested &= reached[0] | reached[-1]
            outcome.suggestions[a, b], outcome.alignments[a, b] = answer(pairing, suggested, (a, b))
    return outcome
