"""Results as files: lists, a review workbook, SQL, dbt models, coverage and a report."""
