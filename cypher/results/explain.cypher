// A column's rivals: its current shortlists, the shortlists that it is on, and its matches.
MATCH (a:Ractgraph:Column {uid: $uid})-[r:CANDIDATE|MATCHES|DISMISSED]-(b:Ractgraph:Column)
WHERE NOT r:CANDIDATE OR EXISTS {
  (s:Ractgraph:Schema)-[:RANKED {run: r.run}]->(t)
  WHERE s.name = startNode(r).schema AND t.name = endNode(r).schema
}
RETURN b.uid AS uid, b.schema AS schema, type(r) AS type, startNode(r) = a AS outgoing,
       properties(r) AS edge
