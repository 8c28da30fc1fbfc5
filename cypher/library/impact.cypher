// Impact of dropping a table
// The keys that would break, and the columns of other schemas that would lose a match. Such a
// column may still have a match elsewhere in this schema: see `instead`.
// $table: a table

// Built from cypher/templates/impact.cypher.jinja; change it there.
MATCH (t:Ractgraph:Table {uid: $table})-[:HAS_COLUMN]->(c:Ractgraph:Column)
CALL (t, c) {
  MATCH (c)<-[r:REFERENCES]-(other:Ractgraph:Column) WHERE other.table <> t.table
  RETURN other, 'key breaks' AS effect,
         CASE WHEN r.inferred THEN 'inferred' ELSE 'declared' END AS status, [] AS instead
  UNION ALL
  MATCH (c)-[m:MATCHES|DISMISSED]-(other:Ractgraph:Column)
  WHERE CASE toLower(trim(toStringOrNull(m.status)))
      WHEN 'accepted' THEN true WHEN 'rejected' THEN false ELSE m:MATCHES END
  RETURN other, 'loses a match' AS effect, m.status AS status, COLLECT {
    MATCH (other)-[n:MATCHES]-(rest:Ractgraph:Column)
    WHERE rest.schema = t.schema AND rest.table <> t.table
      AND toLower(trim(toStringOrNull(n.status))) <> 'rejected'
    RETURN rest.uid ORDER BY rest.uid
  } AS instead
}
RETURN effect, other.uid AS affected, c.name AS through, status, instead
ORDER BY effect, affected, through
