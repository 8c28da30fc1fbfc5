// Locked before they are read, so that a status that someone is just setting is not missed.
UNWIND $scope AS uid
MATCH (:Ractgraph {uid: uid})-[:HAS_TABLE|HAS_COLUMN*0..2]->(:Column)-[m:MATCHES|DISMISSED]-(:Ractgraph:Column)
WITH DISTINCT m
SET m._lock = true
REMOVE m._lock
WITH m, startNode(m) AS a, endNode(m) AS b
RETURN elementId(m) AS id, type(m) AS type, a.uid AS source, b.uid AS target,
       properties(m) AS properties
