UNWIND $rows AS row
MATCH (a:Ractgraph {uid: row.source}), (b:Ractgraph {uid: row.target})
OPTIONAL MATCH (a)-[known:REFERENCES]->(b)
WHERE known.keys IS NOT NULL OR known.key = row.properties.key
FOREACH (_ IN CASE WHEN known IS NULL THEN [1] ELSE [] END |
  CREATE (a)-[created:REFERENCES]->(b) SET created = row.properties)
SET known += row.properties
