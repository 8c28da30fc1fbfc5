// Unmapped columns
// The columns of either schema with no match in the other, the target's first. `no_match` is true
// where someone has said that there is none.
// $source: a schema
// $target: another schema

// Built from cypher/templates/unmapped_columns.cypher.jinja; change it there.
WITH COLLECT {
  MATCH (d:Ractgraph:Decision) WHERE d.topic = 'match'
  UNWIND [[d.source_uid, d.target_uid], [d.target_uid, d.source_uid]] AS ends
  WITH ends, max([d.at, d.id, d.verdict])[2] AS verdict WHERE verdict = 'no_match'
  RETURN ends
} AS settled
MATCH (s:Ractgraph:Schema), (z:Ractgraph:Schema)
WHERE [s.name, z.name] IN [[$source, $target], [$target, $source]]
WITH settled, s, z, z.name AS other_schema
MATCH (s)-[:HAS_TABLE]->(t:Ractgraph:Table)-[:HAS_COLUMN]->(c:Ractgraph:Column)
WHERE NOT EXISTS {
  MATCH (c)-[m:MATCHES|DISMISSED]-(other)
  WHERE other.schema = other_schema
    AND CASE toLower(trim(toStringOrNull(m.status)))
      WHEN 'accepted' THEN true WHEN 'rejected' THEN false ELSE m:MATCHES END
}
RETURN c.uid AS column, c.type AS type,
       NOT (c.nullable OR coalesce(c.has_default, false)) AS required,
       [c.uid, z.uid] IN settled AS no_match
ORDER BY s.name = $source, t.position, c.position
