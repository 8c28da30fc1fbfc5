// For tables that are new, which takes half the time of merging them.
MATCH (schema:Ractgraph:Schema {uid: $schema})
UNWIND $rows AS row
CREATE (schema)-[:HAS_TABLE]->(table:Ractgraph:Table)
SET table = row.table
WITH table, row
UNWIND row.columns AS properties
CREATE (table)-[:HAS_COLUMN]->(column:Ractgraph:Column)
SET column = properties
