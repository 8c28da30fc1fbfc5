// The first write also marks the format.
MERGE (graph:Ractgraph:Meta {uid: '#graph'})
ON CREATE SET graph.name = 'ractgraph', graph.format = $format
SET graph._lock = true
REMOVE graph._lock
