MATCH (run:Ractgraph:Run) WHERE run.state <> 'done'
RETURN run.id AS id,
       COLLECT {
         MATCH (schema:Ractgraph:Schema)-[:HAS_TABLE]->(table:Ractgraph)
         WHERE schema.name IN run.schemas
         RETURN [table.uid, COUNT { (table)-[:HAS_COLUMN]->() }]
       } AS tables
