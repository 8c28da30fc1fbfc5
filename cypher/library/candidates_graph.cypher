// Candidates of a column, as a graph
// Its best three in each schema, with their tables.
// $column: a column

// Built from cypher/templates/candidates_graph.cypher.jinja; change it there.
MATCH (s:Ractgraph:Schema)-[:HAS_TABLE]->()-[:HAS_COLUMN]->(a:Ractgraph:Column {uid: $column})
WITH a, [(s)-[ranked:RANKED]->(z:Ractgraph) | [z.name, ranked.run]] AS current
MATCH path = (:Ractgraph)-[:HAS_COLUMN]->(a)-[c:CANDIDATE]->(b)<-[:HAS_COLUMN]-(:Ractgraph)
WHERE c.rank <= 3 AND [b.schema, c.run] IN current
RETURN path
