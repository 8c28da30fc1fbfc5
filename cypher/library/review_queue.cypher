// Review queue
// The 100 most doubtful suggestions that nobody has decided on.

// Built from cypher/templates/review_queue.cypher.jinja; change it there.
MATCH (a:Ractgraph:Column)-[m:MATCHES]->(b:Ractgraph:Column) USING SCAN m:MATCHES
WHERE m.status = 'suggested'
WITH a, b, m ORDER BY abs(m.score - 0.5), a.uid, b.uid LIMIT 100
RETURN a.uid AS a, b.uid AS b, m.score AS score, [a.type, b.type] AS types,
       a.samples[..3] AS a_samples, b.samples[..3] AS b_samples, m.reason AS reason
