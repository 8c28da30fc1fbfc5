"""What every other package talks about: schemas, results, decisions, options and their rules."""
