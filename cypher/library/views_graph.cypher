// Views of a schema, as a graph
// Its tables and the keys between them.
// $schema: a schema
MATCH (:Ractgraph:Schema {name: $schema})-[:HAS_TABLE]->(table:Ractgraph:Table)
OPTIONAL MATCH path = (table)<-[r:REFERENCES]-(:Ractgraph:Table) WHERE r.keys IS NOT NULL
RETURN table, path
