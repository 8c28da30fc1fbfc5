// Candidates of a column
// Its shortlist in each schema that it was ranked against, with each pair's status.
// $column: a column

// Built from cypher/templates/candidates.cypher.jinja; change it there.
MATCH (s:Ractgraph:Schema)-[:HAS_TABLE]->()-[:HAS_COLUMN]->(a:Ractgraph:Column {uid: $column})
WITH a, [(s)-[ranked:RANKED]->(z:Ractgraph) | [z.name, ranked.run]] AS current
MATCH (a)-[c:CANDIDATE]->(b:Ractgraph:Column)
WHERE [b.schema, c.run] IN current
OPTIONAL MATCH (a)-[m:MATCHES|DISMISSED]-(b)
RETURN b.schema AS schema, c.rank AS rank, b.uid AS candidate, c.score AS score,
       CASE WHEN m:DISMISSED AND m.status = 'suggested' THEN 'ruled out' ELSE m.status END AS status,
       b.type AS type, b.samples[..3] AS samples
ORDER BY schema, rank
