"""Results as files: lists, dbt models and a report."""
