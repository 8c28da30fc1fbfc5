MATCH (schema:Ractgraph:Schema {uid: $schema})
UNWIND $rows AS row
MERGE (table:Ractgraph:Table {uid: row.table.uid})
SET table += row.table
MERGE (schema)-[:HAS_TABLE]->(table)
WITH table, row
UNWIND row.columns AS properties
MERGE (column:Ractgraph:Column {uid: properties.uid})
SET column += properties
MERGE (table)-[:HAS_COLUMN]->(column)
