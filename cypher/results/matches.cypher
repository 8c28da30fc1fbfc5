MATCH (a:Ractgraph:Column)-[m:MATCHES|DISMISSED]->(b:Ractgraph:Column)
WHERE (m:MATCHES OR m.status = 'rejected') AND a.schema IN $schemas AND b.schema IN $schemas
WITH a, b, m,
     [(s:Ractgraph:Schema)-[r:RANKED]-(z) WHERE s.name = a.schema AND z.name = b.schema | r.run] AS runs
RETURN [a.uid, a.schema, a.table, a.name] AS source,
       [b.uid, b.schema, b.table, b.name] AS target,
       m {.score, status: toStringOrNull(m.status), .kind, .relation, .part, .path, .reason} AS match,
       head([(a)-[c:CANDIDATE]->(b) WHERE c.run IN runs | c.rank]) AS rank,
       head([(b)-[c:CANDIDATE]->(a) WHERE c.run IN runs | c.rank]) AS rank_back
