UNWIND $rows AS row
MATCH (a:Ractgraph:Table {uid: row[0]}), (b:Ractgraph:Table {uid: row[1]})
CREATE (a)-[:ALIGNED {score: row[2], run: $run}]->(b)
