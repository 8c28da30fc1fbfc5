// What was accepted for either of two columns, in schemas other than theirs.
MATCH (a:Ractgraph:Column {uid: $uid}), (b:Ractgraph:Column {uid: $other})
UNWIND [b, a] AS own
MATCH (own)-[:MATCHES {status: 'accepted'}]-(earlier:Ractgraph:Column)
WHERE NOT earlier.schema IN [a.schema, b.schema]
RETURN DISTINCT earlier.uid AS uid ORDER BY uid
