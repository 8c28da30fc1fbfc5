MATCH (:Ractgraph:Schema {uid: $schema})-[:HAS_TABLE]->(table:Ractgraph:Table)
WITH table ORDER BY table.position
RETURN elementId(table) AS id,
       COLLECT {
         MATCH (table)-[:HAS_COLUMN]->(c:Ractgraph:Column) RETURN elementId(c) ORDER BY c.position
       } AS columns
