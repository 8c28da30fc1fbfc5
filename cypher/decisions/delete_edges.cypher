UNWIND $rows AS id
MATCH (:Ractgraph)-[m]->() WHERE elementId(m) = id
DELETE m
