// A row per source column and target schema. $type is CANDIDATE or PREDICTED_TABLE.
MATCH (source:Ractgraph:Schema)-[ranked:RANKED]->(target:Ractgraph:Schema)
WHERE source.name = coalesce($source, source.name) AND target.name = coalesce($target, target.name)
MATCH (source)-[:HAS_TABLE]->(table)-[:HAS_COLUMN]->(a)
RETURN [a.uid, a.schema, a.table, a.name] AS source,
       target.name AS target_schema,
       COLLECT {
         MATCH (a)-[r:CANDIDATE|PREDICTED_TABLE]->(b)
         WHERE type(r) = $type AND r.run = ranked.run AND b.schema = target.name
         RETURN [b.uid, b.table, b.name, r.score, r.rank, r.probability] ORDER BY r.rank
       } AS ranking
ORDER BY a.schema, target_schema, table.position, a.position
