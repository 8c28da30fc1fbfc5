// Accept
// Records that two columns, two tables, or a column and a table match.
// $a: a column or a table
// $b: a column or a table of another schema
// $by (optional): your name
// $note (optional): why

// Built from cypher/templates/accept.cypher.jinja; change it there.
OPTIONAL MATCH (a:Ractgraph {uid: $a}) WHERE a:Column OR a:Table
OPTIONAL MATCH (b:Ractgraph {uid: $b}) WHERE b:Column OR b:Table
WITH a, b, CASE WHEN a IS NULL THEN 'Nothing was recorded: a names no column or table.'
                WHEN b IS NULL THEN 'Nothing was recorded: b names no column or table.'
                WHEN a.schema = b.schema THEN 'Nothing was recorded: both are in one schema.'
           END AS mistake
CALL (a, b, mistake) {
  MATCH (graph:Ractgraph:Meta {uid: '#graph'}) WHERE mistake IS NULL
  // Takes the lock on decisions, and has the next ractgraph command look at these two.
  SET graph._lock = true
  SET graph.pending = coalesce(graph.pending, []) + a.uid + b.uid
  REMOVE graph._lock
  WITH a, b, COLLECT {
    MATCH (a:Column)-[old:MATCHES|DISMISSED]-(b:Column) RETURN old ORDER BY old.run IS NOT NULL
  } AS edges
  FOREACH (old IN edges | SET old._lock = true REMOVE old._lock)
  // What someone has set on the edge by hand is recorded first.
  WITH a, b, edges, COLLECT {
    UNWIND edges AS old
    WITH old, toLower(trim(toStringOrNull(old.status))) AS status
    WHERE old.by IS NOT NULL OR old.note IS NOT NULL
       OR (status IN ['accepted', 'rejected', 'suggested'] AND status <> coalesce(old.settled, 'suggested'))
    RETURN {
      verdict: CASE WHEN status IN ['accepted', 'rejected'] THEN status ELSE 'cleared' END,
      by: toStringOrNull(old.by), note: toStringOrNull(old.note)
    }
  } + {verdict: 'accepted', by: toString($by), note: toString($note)} AS said
  // Later than all before it, even where another machine's clock runs ahead.
  OPTIONAL MATCH (earlier:Ractgraph:Decision)
  WITH a, b, edges, said, max(earlier.at) + duration({microseconds: 1}) AS next
  WITH a, b, edges, said, next, datetime.truncate('microsecond', datetime.realtime('Z')) AS now
  FOREACH (i IN range(0, size(said) - 1) | FOREACH (id IN [randomUUID()] |
    CREATE (:Ractgraph:Decision {
      uid: '#decision:' + id, id: id, topic: 'match', source_uid: a.uid, target_uid: b.uid,
      verdict: said[i].verdict, name: said[i].verdict,
      at: CASE WHEN next > now THEN next ELSE now END + duration({microseconds: i}),
      by: coalesce(nullIf(said[i].by, ''), 'unknown'), via: 'cypher',
      note: nullIf(trim(said[i].note), '')
    })
  ))
  WITH a, b, edges
  CALL (a, b, edges) {
    WITH a, b, edges WHERE a:Column AND b:Column
    WITH edges, coalesce(startNode(edges[-1]), a) AS first, coalesce(endNode(edges[-1]), b) AS second
    CREATE (first)-[m:MATCHES {score: 1.0, method: 'review', relation: 'same'}]->(second)
    FOREACH (old IN edges | SET m += properties(old) DELETE old)
    SET m.status = 'accepted', m.settled = 'accepted'
    REMOVE m.by, m.note
    WITH first, second, m
    MATCH (s:Ractgraph:Schema)-[:HAS_TABLE]->(t)-[:HAS_COLUMN]->(first),
          (z:Ractgraph:Schema)-[:HAS_TABLE]->(u)-[:HAS_COLUMN]->(second)
    WHERE m.kind IS NULL AND EXISTS { (s)-[:RANKED]-(z) }
    SET m.kind = CASE WHEN EXISTS { (t)-[:ALIGNED]-(u) } THEN 'direct' ELSE 'contextual' END
  }
}
RETURN $a AS a, $b AS b, coalesce(mistake, 'accepted') AS outcome
