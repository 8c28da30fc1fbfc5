// Changes whenever a schema or a decision does.
RETURN COLLECT { MATCH (s:Ractgraph:Schema) RETURN s.name + toString(s.ingested) ORDER BY s.name } AS schemas,
       COUNT { (:Ractgraph:Decision) } AS decisions
