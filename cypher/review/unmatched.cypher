// The best candidate of columns that have no match yet. Only the first $examined such columns are
// looked at. $closed gives, for a uid, those that a decision or a skip keeps apart from it.
MATCH (s:Ractgraph:Schema)-[ranked:RANKED]->(z:Ractgraph:Schema)
WHERE all(name IN [$source, $target] WHERE name IS NULL OR name IN [s.name, z.name])
  // The other way round will do where only that one was ranked.
  AND (NOT coalesce(s.name = $target OR z.name = $source, false) OR NOT EXISTS { (z)-[:RANKED]->(s) })
CALL (s, z, ranked) {
  MATCH (s)-[:HAS_TABLE]->(t)-[:HAS_COLUMN]->(a)
  WHERE NOT EXISTS { (a)-[:MATCHES]-(other) WHERE other.schema = z.name }
  CALL (a, z, ranked) {
    MATCH (a)-[c:CANDIDATE]->(b) WHERE c.rank = 1 AND c.run = ranked.run AND b.schema = z.name
    RETURN c, b LIMIT 1
  }
  MATCH (b)<-[:HAS_COLUMN]-(u:Ractgraph)
  WHERE none(uid IN [a.uid, t.uid, s.uid] WHERE
             any(apart IN coalesce($closed[uid], []) WHERE apart IN [b.uid, u.uid, z.uid]))
  RETURN a, b, c
}
WITH a, b, c LIMIT $examined
WITH a, b, c ORDER BY abs(c.score - 0.5) LIMIT $limit
RETURN [a.uid, a.schema, a.table, a.name] AS source, [b.uid, b.schema, b.table, b.name] AS target,
       c.score AS score, null AS status
