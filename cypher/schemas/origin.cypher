UNWIND [$uid, '#removed:' + $uid] AS uid
MATCH (node:Ractgraph {uid: uid})
RETURN node.origin AS origin
