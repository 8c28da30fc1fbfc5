// Impact of dropping a table, as a graph
// Up to 30 keys that would break and 30 matches that would go.
// $table: a table

// Built from cypher/templates/impact_graph.cypher.jinja; change it there.
MATCH path = (t:Ractgraph:Table {uid: $table})-[:HAS_COLUMN]->()<-[:REFERENCES]-()<-[:HAS_COLUMN]-(u:Ractgraph)
WHERE u <> t
RETURN path LIMIT 30
UNION ALL
MATCH path = (:Ractgraph:Table {uid: $table})-[:HAS_COLUMN]->()-[m:MATCHES|DISMISSED]-()<-[:HAS_COLUMN]-(:Ractgraph)
WHERE CASE toLower(trim(toStringOrNull(m.status)))
      WHEN 'accepted' THEN true WHEN 'rejected' THEN false ELSE m:MATCHES END
RETURN path LIMIT 30
