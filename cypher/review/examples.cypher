// Names from this graph for the library's parameters. `a` and `b` get none: a slip would decide.
MATCH (t:Ractgraph:Table)-[:HAS_COLUMN]->(c)-[:MATCHES]-(other:Ractgraph:Column)
WITH t, c, other LIMIT 1
RETURN c.uid AS column, t.uid AS table, head([(t)-[:REFERENCES]-(u) WHERE u <> t | u.uid]) AS other_table,
       c.schema AS schema, c.schema AS source, other.schema AS target
