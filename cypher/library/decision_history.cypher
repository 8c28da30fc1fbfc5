// Decision history
// Every decision, the latest first: who made it, when, how and why.
MATCH (d:Ractgraph:Decision)
RETURN toString(datetime.truncate('second', d.at)) AS at, d.by AS by, d.verdict AS verdict,
       d.source_uid AS a, d.target_uid AS b, d.note AS note, d.topic AS topic, d.via AS via
ORDER BY d.at DESC, d.id DESC
