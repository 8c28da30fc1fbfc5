// The most doubtful open suggestions, turned as $source and $target say.
MATCH (x:Ractgraph:Column)-[m:MATCHES]->(y:Ractgraph:Column) USING SCAN m:MATCHES
WHERE m.status = 'suggested'
WITH m, CASE WHEN x.schema = $target OR y.schema = $source THEN [y, x] ELSE [x, y] END AS ends
WITH m, ends[0] AS a, ends[1] AS b
WHERE ($source IS NULL OR a.schema = $source) AND ($target IS NULL OR b.schema = $target)
WITH m, a, b ORDER BY abs(m.score - 0.5) LIMIT $limit
RETURN [a.uid, a.schema, a.table, a.name] AS source, [b.uid, b.schema, b.table, b.name] AS target,
       m.score AS score, 'suggested' AS status
