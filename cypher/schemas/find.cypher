UNWIND $uids AS uid
MATCH (node:Ractgraph {uid: uid})
WHERE node:Schema OR node:Table OR node:Column
RETURN uid, CASE WHEN node:Column THEN 'column' WHEN node:Table THEN 'table' ELSE 'schema' END AS kind
