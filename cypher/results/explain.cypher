// A column's rivals: its current shortlists and its matches. A column may be on thousands of others'
// shortlists: those count only for $other, and for a schema that it was not itself ranked against.
MATCH (s:Ractgraph:Schema)-[:HAS_TABLE]->()-[:HAS_COLUMN]->(a:Ractgraph:Column {uid: $uid})
WITH a, [(s)-[r:RANKED]->(t) | [r.run, t.name]] AS outwards,
     [(s)<-[r:RANKED]-(t) | [r.run, t.name]] AS inwards
CALL (a, outwards, inwards) {
  MATCH (a)-[r:MATCHES|DISMISSED]-(b:Ractgraph:Column)
  RETURN r, b
  UNION
  MATCH (a)-[r:CANDIDATE]->(b) WHERE [r.run, b.schema] IN outwards
  RETURN r, b
  UNION
  MATCH (a)-[:MATCHES|DISMISSED]-(b)-[r:CANDIDATE]->(a) WHERE [r.run, b.schema] IN inwards
  RETURN r, b
  UNION
  MATCH (b:Ractgraph {uid: $other})-[r:CANDIDATE]->(a) WHERE [r.run, b.schema] IN inwards
  RETURN r, b
  UNION
  UNWIND [ranked IN inwards WHERE NOT ranked IN outwards] AS ranked
  CALL (a, ranked) {
    MATCH (a)<-[r:CANDIDATE {run: ranked[0]}]-(b {schema: ranked[1]})
    RETURN r, b ORDER BY r.score DESC LIMIT 10
  }
  RETURN r, b
}
RETURN b.uid AS uid, b.schema AS schema, type(r) AS type, startNode(r) = a AS outgoing,
       properties(r) AS edge,
       [v IN a.samples WHERE v IN b.samples AND coalesce(a.masked, b.masked) IS NULL] AS shared
