// Table overview
// Its columns, with their keys and their accepted and open matches.
// $table: a table
MATCH (:Ractgraph:Table {uid: $table})-[:HAS_COLUMN]->(c:Ractgraph:Column)
WITH c, COLLECT {
  MATCH (c)-[m:MATCHES|DISMISSED]-(other:Ractgraph:Column)
  WITH m, other, coalesce(toLower(trim(toStringOrNull(m.status))), '') AS status
  WHERE status = 'accepted' OR (m:MATCHES AND status <> 'rejected')
  RETURN DISTINCT {uid: other.uid, accepted: status = 'accepted'} AS match ORDER BY match.uid
} AS matches
RETURN c.name AS column, c.type AS type, c.pk_position IS NOT NULL AS primary_key,
       COLLECT { MATCH (c)-[:REFERENCES]->(d:Ractgraph) RETURN DISTINCT d.uid ORDER BY d.uid } AS references,
       [match IN matches WHERE match.accepted | match.uid] AS accepted,
       [match IN matches WHERE NOT match.accepted | match.uid] AS unreviewed
ORDER BY c.position
