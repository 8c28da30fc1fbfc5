MATCH own = (:Ractgraph)-[:HAS_COLUMN]->(a:Ractgraph:Column {uid: $uid})
OPTIONAL MATCH p = (a)-[r:MATCHES|CANDIDATE]-(:Column)<-[:HAS_COLUMN]-(:Ractgraph)
WHERE r:MATCHES OR startNode(r) = a AND r.rank <= 3 AND EXISTS { (:Ractgraph:Schema)-[:RANKED {run: r.run}]->() }
RETURN own, p
