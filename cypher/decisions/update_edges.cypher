UNWIND $rows AS row
MATCH (:Ractgraph)-[m]->() WHERE elementId(m) = row.id
SET m = row.properties
