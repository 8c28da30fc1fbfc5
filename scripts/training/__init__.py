"""Making labelled data, and fitting scorers to it. A match never imports this."""
