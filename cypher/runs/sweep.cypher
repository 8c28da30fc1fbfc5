UNWIND $rows AS uid
MATCH (schema:Ractgraph:Schema)-[:HAS_TABLE]->(table:Ractgraph:Table {uid: uid})
WITH table, [(schema)-[ranked:RANKED]->(other) | [ranked.run, other.name]] AS current
MATCH (table)-[:HAS_COLUMN]->()-[edge:CANDIDATE|PREDICTED_TABLE]->(target)
WHERE edge.run IS NOT NULL AND NOT [edge.run, target.schema] IN current
DELETE edge
