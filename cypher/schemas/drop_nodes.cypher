UNWIND $rows AS uid
MATCH (node:Ractgraph {uid: uid})
DETACH DELETE node
