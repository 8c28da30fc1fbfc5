MATCH (:Ractgraph)-[edge:CANDIDATE|PREDICTED_TABLE|MATCHES|DISMISSED {run: $run}]->()
RETURN count(edge) AS edges
