MATCH (d:Ractgraph:Decision)
RETURN d {.id, .topic, .source_uid, .target_uid, .verdict, .by, .at, .via, .note, .answer} AS decision
ORDER BY d.at, d.id
