// Predicted tables of a column
// The tables of each other schema where its counterpart most likely is.
// $column: a column

// Built from cypher/templates/predicted_tables.cypher.jinja; change it there.
MATCH (s:Ractgraph:Schema)-[:HAS_TABLE]->()-[:HAS_COLUMN]->(a:Ractgraph:Column {uid: $column})
WITH a, [(s)-[ranked:RANKED]->(z:Ractgraph) | [z.name, ranked.run]] AS current
MATCH (a)-[p:PREDICTED_TABLE]->(t:Ractgraph:Table)
WHERE [t.schema, p.run] IN current
RETURN t.schema AS schema, p.rank AS rank, t.uid AS table, p.score AS score,
       p.probability AS probability
ORDER BY schema, rank
