// Join path, as a graph
// Up to 10 shortest ways to join two tables.
// $table: a table
// $other_table: another table of its schema

// Built from cypher/templates/join_path_graph.cypher.jinja; change it there.
MATCH (a:Ractgraph:Table {uid: $table}), (b:Ractgraph:Table {uid: $other_table})
WHERE a <> b AND a.schema = b.schema
MATCH path = allShortestPaths((a)-[:REFERENCES*..8]-(b))
WHERE all(r IN relationships(path) WHERE r.keys IS NOT NULL)
RETURN path LIMIT 10
