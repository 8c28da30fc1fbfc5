// `settled` is the status that ractgraph last wrote. Any other was set by hand.
MATCH (a)-[m:MATCHES|DISMISSED]->(b)
WHERE m.status IS NULL OR m.settled IS NULL OR m.status <> m.settled
   OR (m:MATCHES AND m.status = 'rejected') OR m.by IS NOT NULL OR m.note IS NOT NULL
// The labels are checked last, so that only these two types of edge are scanned.
WITH a, b, m SKIP 0
WHERE a:Ractgraph:Column AND b:Ractgraph:Column
RETURN [a.uid, b.uid] AS ends, m.status AS status
UNION ALL
// Decided by a library query, which leaves the wider effects to `settle`.
MATCH (graph:Ractgraph:Meta {uid: '#graph'}) WHERE graph.pending IS NOT NULL
RETURN graph.pending AS ends, 'accepted' AS status
UNION ALL
// Decided, but someone has deleted the edge.
MATCH (d:Ractgraph:Decision) WHERE coalesce(d.topic, 'match') = 'match'
WITH d.source_uid AS x, d.target_uid AS y, [d.at, d.id, d.verdict] AS decided
WITH CASE WHEN x < y THEN [x, y] ELSE [y, x] END AS ends, max(decided)[2] AS status
WHERE status IN ['accepted', 'rejected']
MATCH (a:Ractgraph:Column {uid: ends[0]}), (b:Ractgraph:Column {uid: ends[1]})
WHERE NOT EXISTS { (a)-[:MATCHES|DISMISSED]-(b) }
RETURN ends, status
