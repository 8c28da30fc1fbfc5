MATCH (graph:Ractgraph:Meta {uid: '#graph'})
RETURN graph.format AS format
