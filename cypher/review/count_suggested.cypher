MATCH (x:Ractgraph:Column)-[m:MATCHES]->(y:Ractgraph:Column) USING SCAN m:MATCHES
WHERE m.status = 'suggested' AND all(name IN $schemas WHERE name IN [x.schema, y.schema])
RETURN count(m) AS suggested
