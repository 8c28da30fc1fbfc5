// Views of a schema
// What the column-to-table model trains on by default: each table alone, and joined to each table
// that references it.
// $schema: a schema
MATCH (:Ractgraph:Schema {name: $schema})-[:HAS_TABLE]->(t:Ractgraph:Table)
CALL (t) {
  RETURN [t.uid] AS tables, [] AS keys
  UNION ALL
  MATCH (t)<-[r:REFERENCES]-(u:Ractgraph:Table) WHERE r.keys IS NOT NULL AND u <> t
  RETURN [t.uid, u.uid] AS tables, r.keys AS keys
}
RETURN tables, keys, COUNT {
  UNWIND tables AS uid MATCH (:Ractgraph:Table {uid: uid})-[:HAS_COLUMN]->()
} AS columns
ORDER BY tables
