// The table with the most matches in one schema. `ractgraph browse TABLE` draws another.
MATCH (:Ractgraph:Schema {uid: $uid})-[:HAS_TABLE]->(t)
MATCH p = (t)-[:HAS_COLUMN]->()-[:MATCHES]-(b)<-[:HAS_COLUMN]-(:Ractgraph)
WITH t, b.schema AS other, collect(p) AS paths ORDER BY size(paths) DESC, t.uid, other LIMIT 1
UNWIND paths[..10] AS p RETURN p
