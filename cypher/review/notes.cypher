// The note of the latest decision on each pair of this column.
MATCH (d:Ractgraph:Decision) WHERE d.topic = 'match' AND $uid IN [d.source_uid, d.target_uid]
WITH d ORDER BY d.at, d.id
RETURN CASE d.source_uid WHEN $uid THEN d.target_uid ELSE d.source_uid END AS uid,
       collect(d)[-1].note AS note
