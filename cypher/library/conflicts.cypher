// Conflicts
// Matches and decisions that can't all be right. For types and lengths, see `ractgraph coverage`.

// Built from cypher/templates/conflicts.cypher.jinja; change it there.
CALL () {
  MATCH (c:Ractgraph:Column)-[m:MATCHES|DISMISSED]-(other:Ractgraph:Column)
  WHERE coalesce(m.relation, 'same') = 'same'
    AND CASE toLower(trim(toStringOrNull(m.status)))
      WHEN 'accepted' THEN true WHEN 'rejected' THEN false ELSE m:MATCHES END
  WITH c, other.schema AS schema, other.table AS table, collect(DISTINCT other.uid) AS uids
  WHERE size(uids) > 1
  RETURN 'matches several columns of one table' AS conflict, c.uid AS column,
         COLLECT { UNWIND uids AS uid RETURN uid ORDER BY uid } AS others
  UNION
  MATCH (a:Ractgraph:Column)-[:MATCHES|DISMISSED {status: 'rejected'}]->(b:Ractgraph:Column)
  MATCH (a)-[m:MATCHES|DISMISSED]-(c:Ractgraph:Column)-[n:MATCHES|DISMISSED]-(b)
  WHERE all(e IN [m, n] WHERE e.status = 'accepted' AND coalesce(e.relation, 'same') = 'same')
  RETURN 'accepted with both columns of a rejected pair' AS conflict, c.uid AS column,
         CASE WHEN a.uid < b.uid THEN [a.uid, b.uid] ELSE [b.uid, a.uid] END AS others
  UNION
  MATCH (d:Ractgraph:Decision) WHERE d.topic = 'match'
  UNWIND [[d.source_uid, d.target_uid], [d.target_uid, d.source_uid]] AS ends
  WITH ends, max([d.at, d.id, d.verdict])[2] AS verdict WHERE verdict = 'rejected'
  MATCH (:Ractgraph:Table {uid: ends[1]})-[:HAS_COLUMN]->(b)-[:MATCHES|DISMISSED {status: 'accepted'}]-(a)
        <-[:HAS_COLUMN*0..1]-(:Ractgraph {uid: ends[0]})
  RETURN 'accepted in a rejected table' AS conflict, a.uid AS column, [b.uid] AS others
  UNION
  MATCH (a:Ractgraph:Column)-[m:MATCHES|DISMISSED]->(b:Ractgraph:Column)
  WHERE NOT coalesce(toLower(trim(toStringOrNull(m.status))), '') IN ['suggested', 'accepted', 'rejected']
  RETURN 'unknown status: ' + coalesce(toStringOrNull(m.status), 'none') AS conflict,
         a.uid AS column, [b.uid] AS others
}
RETURN conflict, column, others ORDER BY conflict, column, others
