MATCH (:Ractgraph:Schema {uid: $uid})-[:HAS_TABLE]->(table:Ractgraph)-[:HAS_COLUMN]->(c:Ractgraph)
WHERE c.masked IS NULL AND c.samples <> []
RETURN table.name AS table, c.name AS column
