// Review queue, as a graph
// The 8 most doubtful suggestions, with their tables.

// Built from cypher/templates/review_queue_graph.cypher.jinja; change it there.
MATCH (a:Ractgraph:Column)-[m:MATCHES]->(b:Ractgraph:Column) USING SCAN m:MATCHES
WHERE m.status = 'suggested'
WITH a, b, m ORDER BY abs(m.score - 0.5), a.uid, b.uid LIMIT 8
MATCH path = (:Ractgraph)-[:HAS_COLUMN]->(a)-[m]->(b)<-[:HAS_COLUMN]-(:Ractgraph)
RETURN path
