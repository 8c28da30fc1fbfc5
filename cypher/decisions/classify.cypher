// The kind of accepted pairs, where a run has said which tables are aligned.
UNWIND $rows AS pair
MATCH (s:Ractgraph:Schema)-[:HAS_TABLE]->(t)-[:HAS_COLUMN]->(:Ractgraph:Column {uid: pair[0]})
      -[m:MATCHES]-(:Ractgraph:Column {uid: pair[1]})<-[:HAS_COLUMN]-(u)<-[:HAS_TABLE]-(z)
WHERE EXISTS { (s)-[:RANKED]-(z) }
WITH m, EXISTS { (t)-[:ALIGNED]-(u) } AS aligned
SET m.kind = CASE WHEN aligned THEN 'direct' ELSE 'contextual' END,
    m.path = CASE WHEN aligned THEN null ELSE m.path END
