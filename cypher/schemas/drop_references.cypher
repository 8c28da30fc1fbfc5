// A REFERENCES edge with neither `key` nor `keys` is a user's own.
UNWIND $rows AS row
MATCH (:Ractgraph {uid: row.source})-[r:REFERENCES]->(:Ractgraph {uid: row.target})
WHERE r.keys IS NOT NULL OR r.key = row.properties.key
DELETE r
