"""Timing the product. `scripts/benchmark.py` and `startup.py` are the commands."""
