// Reject
// Records that two columns, two tables, or a column and a table don't match.
// $a: a column or a table
// $b: a column or a table of another schema
// $by (optional): your name
// $note (optional): why

// Built from cypher/templates/reject.cypher.jinja; change it there.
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
  WITH a, b, randomUUID() AS id
  // Later than all before it, even where another machine's clock runs ahead.
  OPTIONAL MATCH (earlier:Ractgraph:Decision)
  WITH a, b, id, max(earlier.at) + duration({microseconds: 1}) AS next
  WITH a, b, id, next, datetime.truncate('microsecond', datetime.realtime('Z')) AS now
  CREATE (:Ractgraph:Decision {
    uid: '#decision:' + id, id: id, topic: 'match', source_uid: a.uid, target_uid: b.uid,
    verdict: 'rejected', name: 'rejected', at: CASE WHEN next > now THEN next ELSE now END,
    by: coalesce(nullIf(toString($by), ''), 'unknown'), via: 'cypher',
    note: nullIf(trim(toString($note)), '')
  })
  WITH a, b
  CALL (a, b) {
    WITH a, b WHERE a:Column AND b:Column
    WITH a, b, COLLECT {
      MATCH (a)-[old:MATCHES|DISMISSED]-(b) RETURN old ORDER BY old.run IS NOT NULL
    } AS edges
    WITH edges, coalesce(startNode(edges[-1]), a) AS first, coalesce(endNode(edges[-1]), b) AS second
    CREATE (first)-[m:DISMISSED {method: 'review'}]->(second)
    FOREACH (old IN edges | SET m += properties(old) DELETE old)
    SET m.status = 'rejected', m.settled = 'rejected'
  }
  // A rejected table rules out the suggestions for its columns.
  CALL (a, b) {
    MATCH (a)-[:HAS_COLUMN*0..1]->(x:Ractgraph:Column)-[m:MATCHES]-(y:Ractgraph:Column)
    WHERE y = b OR (b:Table AND y.schema = b.schema AND y.table = b.table)
    SET m._lock = true
    REMOVE m._lock
    WITH m, startNode(m) AS first, endNode(m) AS second
    WHERE m.status = 'suggested' AND m.settled = 'suggested'
    CREATE (first)-[dismissed:DISMISSED]->(second)
    SET dismissed = properties(m)
    DELETE m
  }
}
RETURN $a AS a, $b AS b, coalesce(mistake, 'rejected') AS outcome
