MATCH (:Ractgraph {uid: $uid})-[:HAS_TABLE|HAS_COLUMN*0..2]->(a:Column)
MATCH p = (t:Ractgraph)-[:HAS_COLUMN]->(a)-[m:MATCHES]-(:Column)<-[:HAS_COLUMN]-(:Ractgraph)
RETURN p ORDER BY COUNT { (t)-[:HAS_COLUMN]->()-[:MATCHES]-() } DESC, t.uid, m.score DESC LIMIT 16
