MATCH (graph:Ractgraph:Meta {uid: '#graph'})
REMOVE graph.pending
