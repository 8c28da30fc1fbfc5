MATCH (schema:Ractgraph:Schema)
CALL (schema) {
  RETURN schema AS node
  UNION
  MATCH (schema)-[:HAS_TABLE|HAS_COLUMN*1..2]->(node:Ractgraph)
  WHERE toLower(schema.name) = toLower($schema)
  RETURN node
}
RETURN collect(node.uid) AS uids
