"""The kinds of evidence. A feature's name starts with its kind."""

# Each with the words for when it speaks for a pair, and against.
EVIDENCE = (
    ("name", "the names go together", "the names differ"),
    ("description", "the descriptions agree", "the descriptions differ"),
    ("values", "the types or values are alike", "the types or values differ"),
    ("keys", "their roles as keys fit", "their roles as keys don't fit"),
    ("tables", "the tables correspond", "the tables don't correspond"),
    ("model", "the holistic model points to these tables", "the holistic model points elsewhere"),
    ("rivals", "it stands out from most candidates", "other candidates are far ahead"),
    ("others", "other schemas or decisions agree", "other schemas or decisions disagree"),
    ("precedents", "earlier mappings point this way", "earlier mappings point elsewhere"),
)
KINDS = [name for name, _, _ in EVIDENCE]
