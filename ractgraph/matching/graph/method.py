"""The default method: shortlist, align tables along the joins, score with learned stages."""

from functools import cache
from itertools import combinations

from ractgraph.matching.arrays import Floats
from ractgraph.matching.encoding.adapter import TUNED_ENCODER
from ractgraph.matching.graph import holistic
from ractgraph.matching.graph.answer import answer, ranking, suggestible
from ractgraph.matching.graph.kinds import EVIDENCE
from ractgraph.matching.graph.memory import Earlier, Memory, recalled
from ractgraph.matching.graph.pairing import Pairing, Task
from ractgraph.matching.graph.reasons import Reasons
from ractgraph.matching.graph.schema_features import features_of
from ractgraph.matching.graph.scorer import Scorer
from ractgraph.matching.graph.scoring import score
from ractgraph.matching.precedents import precedents_for
from ractgraph.matching.problem import Outcome, Problem, SchemaPair
from ractgraph.matching.resources import Resources
from ractgraph.matching.table_model.model import TableModel
from ractgraph.matching.table_model.scope import tables_of, trained_together
from ractgraph.model.options import MatchOptions

ENCODER = TUNED_ENCODER

# Up to this many schemas, pairs that nobody asked for are scored too, as evidence for the rest.
_FEW_SCHEMAS = 5


def encoder_for(options: MatchOptions) -> str:
    return options.encoder or ENCODER


def run(problem: Problem, options: MatchOptions, resources: Resources) -> Outcome:
    scorer = Scorer.load(options.scorer)
    tasks = prepare(problem, options, resources)
    with resources.stage("score"):
        pairings = score(scorer, tasks, resources)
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

    @cache
    def earlier(target: str) -> list[Earlier]:
        others = [*problem.schemas.values(), *problem.earlier]
        found = precedents_for(problem.schemas[target], others, problem.decisions)
        return recalled(found, embed)

    def memory(a: str, b: str) -> Memory | None:
        """Of the named target or, with none, of the schema that more has been mapped to."""
        found = [
            Memory(features[source], features[target], own, is_turned=target == a)
            for source, target in ((a, b), (b, a))
            if problem.target in (None, target)
            and (own := [e for e in earlier(target) if e.precedent.schema.name != source])
        ]
        return max(found, key=len, default=None)

    pairs = [
        (a, b)
        for a, b in combinations(names, 2)
        if len(names) <= _FEW_SCHEMAS or {(a, b), (b, a)} & set(problem.directions)
    ]
    with resources.stage("recall"):
        memories = {pair: memory(*pair) for pair in pairs}
    with resources.stage("train"):
        return {
            (a, b): Task(
                features[a],
                features[b],
                (forecast(a, b), forecast(b, a)),
                (problem.feedback[a, b], problem.feedback[b, a]),
                options.top_k,
                memories[a, b],
                (_empty_tables(problem, a, b), _empty_tables(problem, b, a)),
            )
            for a, b in pairs
        }


def _empty_tables(problem: Problem, name: str, other: str) -> list[int]:
    """A target's tables are meant to be empty. If none is named, it is the one with fewer rows."""
    own, others = (problem.schemas[n].tables for n in (name, other))
    rows, other_rows = (sum(table.rows or 0 for table in tables) for tables in (own, others))
    gives_rows = other == problem.target if problem.target else rows > other_rows
    return [t for t, table in enumerate(own) if table.rows == 0 and rows and gives_rows]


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
            suggested = suggestible(pairing, threshold) & (reached[0] | reached[-1])
            suggestions, outcome.alignments[a, b] = answer(pairing, suggested, (a, b))
            schemas = problem.schemas[a], problem.schemas[b]
            reasons = Reasons(schemas, tasks[a, b], pairing, suggested)
            outcome.suggestions[a, b] = reasons.given(suggestions)
    return outcome
