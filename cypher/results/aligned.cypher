MATCH (:Ractgraph:Schema {uid: $source})-[:HAS_TABLE]->(a)-[r:ALIGNED]-(b:Ractgraph:Table)
WHERE b.schema = $target
RETURN a.uid AS source_uid, b.uid AS target_uid, r.score AS score
ORDER BY score DESC, source_uid, target_uid
