MATCH (a:Ractgraph:Schema)-[ranked:RANKED]->(b:Ractgraph:Schema)
MATCH (run:Ractgraph:Run {uid: '#run:' + ranked.run})
RETURN a.name AS source, b.name AS target, properties(run) AS run
ORDER BY run.started
