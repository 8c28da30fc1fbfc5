"""From a reviewed mapping to the plan, and from the plan to SQL and coverage."""
