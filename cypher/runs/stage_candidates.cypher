UNWIND $rows AS row
MATCH (source:Ractgraph) WHERE elementId(source) = row[0]
UNWIND range(0, size(row[1]) - 1) AS i
MATCH (target) WHERE elementId(target) = row[1][i]
CREATE (source)-[:CANDIDATE {run: $run, rank: i + 1, score: row[2][i], evidence: row[3][i]}]->(target)
