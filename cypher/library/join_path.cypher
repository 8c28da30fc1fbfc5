// Join path
// Up to 10 shortest ways to join two tables, of at most 8 joins. A path is `to_one` where it only
// follows keys forwards, so that it can't multiply the first table's rows.
// $table: a table
// $other_table: another table of its schema

// Built from cypher/templates/join_path.cypher.jinja; change it there.
MATCH (a:Ractgraph:Table {uid: $table}), (b:Ractgraph:Table {uid: $other_table})
WHERE a <> b AND a.schema = b.schema
MATCH path = allShortestPaths((a)-[:REFERENCES*..8]-(b))
WHERE all(r IN relationships(path) WHERE r.keys IS NOT NULL)
WITH nodes(path) AS tables, relationships(path) AS joins LIMIT 1000
RETURN [table IN tables | table.uid] AS tables,
       [r IN joins | startNode(r).table + ' ' + reduce(text = r.keys[0], key IN r.keys[1..] | text + ' or ' + key)] AS keys,
       all(i IN range(0, size(joins) - 1) WHERE startNode(joins[i]) = tables[i]) AS to_one,
       any(r IN joins WHERE r.inferred) AS inferred
ORDER BY to_one DESC, inferred, tables LIMIT 10
