"""A plan run on real rows: `check` and `load`."""
