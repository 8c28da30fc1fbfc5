MATCH (graph:Ractgraph:Meta {uid: '#graph'})
SET graph.format = $format
