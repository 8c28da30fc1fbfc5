// What $uid could be matched with in $schema: the current shortlists of both directions, the
// pairs that are suggested or decided, and the columns in $more.
MATCH (s:Ractgraph:Schema)-[:HAS_TABLE]->()-[:HAS_COLUMN]->(a:Ractgraph:Column {uid: $uid})
WITH a, [(s)-[ranked:RANKED]-(z:Ractgraph {name: $schema}) | ranked.run] AS current
CALL (a, current) {
  MATCH (a)-[c:CANDIDATE]-(b:Ractgraph:Column) WHERE b.schema = $schema AND c.run IN current
  RETURN b, c.score AS score ORDER BY startNode(c) = a DESC, score DESC LIMIT 10
  UNION ALL
  MATCH (a)-[m:MATCHES|DISMISSED]-(b:Ractgraph:Column) WHERE b.schema = $schema
  RETURN b, CASE WHEN m.run IS NOT NULL THEN m.score END AS score
  UNION ALL
  MATCH (b:Ractgraph:Column) WHERE b.uid IN $more
  RETURN b, null AS score
}
WITH a, b, max(score) AS score
RETURN b.uid AS uid, score, head([
  (a)-[m:MATCHES|DISMISSED]-(b) |
  CASE WHEN m:DISMISSED AND m.status = 'suggested' THEN 'ruled out' ELSE toStringOrNull(m.status) END
]) AS status
ORDER BY score IS NULL, score DESC, uid
