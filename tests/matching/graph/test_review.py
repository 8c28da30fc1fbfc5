from scripts.training.fabrication import fabricate
from scripts.training.world import written_worlds
from tests.support import decision

WORLDS = written_worlds()


def test_an_accepted_pair_of_tables_draws_the_matches(match):
    a = {"drafts": ["id*", "title", "body"], "notes": ["id*", "heading", "text"]}
    b = {"documents": ["id*", "title", "body"]}
    wanted, other = (
        ("a.notes.heading", "b.documents.title"),
        ("a.drafts.title", "b.documents.title"),
    )
    before = match(a=a, b=b).scores
    after = match([decision("a.notes", "b.documents", "accepted")], a=a, b=b)
    assert before[other] > before[wanted]
    assert after.scores[wanted] > after.scores[other] and wanted in after.matches


def test_an_answer_teaches_the_same_names_in_other_tables(match):
    a = {name: ["name", "mtime"] for name in ("folders", "files", "links")}
    b = {name: ["name", "synced"] for name in ("folder", "file", "link")}
    made = [decision(f"a.{n}s.mtime", f"b.{n}.synced", "accepted") for n in ("folder", "file")]
    pair = "a.links.mtime", "b.link.synced"
    assert match(made, a=a, b=b).scores[pair] > max(0.5, match(a=a, b=b).scores[pair])


def test_a_match_after_a_full_review_adds_next_to_nothing(match):
    reviewed = added = 0
    for seed in range(6):
        labelled = fabricate(WORLDS["university"], WORLDS["league"], seed)
        schemas = {name: labelled.schemas[name] for name in "ab"}
        first = match(**schemas).matches
        made = [
            decision(*ends, "accepted" if found[:2] in labelled.columns["a", "b"] else "rejected")
            for ends, found in first.items()
        ]
        reviewed += len(first)
        added += len(match(made, **schemas).matches.keys() - first.keys())
    assert added <= reviewed / 10 and reviewed > 50


def test_rejecting_every_suggestion_does_not_bring_up_the_next_guesses(match):
    schemas = fabricate(WORLDS["bank"], WORLDS["league"], 3).schemas
    schemas = {name: schemas[name] for name in "ab"}
    made = [decision(*ends, "rejected") for ends in match(**schemas).matches]
    assert made and not match(made, **schemas).matches
