// Table overview, as a graph
// Its columns, and the best 60 of their matches with the tables that hold them.
// $table: a table

// Built from cypher/templates/table_overview_graph.cypher.jinja; change it there.
MATCH path = (:Ractgraph:Table {uid: $table})-[:HAS_COLUMN]->(:Ractgraph:Column)
RETURN path
UNION ALL
MATCH (:Ractgraph:Table {uid: $table})-[:HAS_COLUMN]->(c)-[m:MATCHES|DISMISSED]-(other:Ractgraph)
WHERE CASE toLower(trim(toStringOrNull(m.status)))
      WHEN 'accepted' THEN true WHEN 'rejected' THEN false ELSE m:MATCHES END
WITH c, m, other ORDER BY m.score DESC LIMIT 60
MATCH path = (c)-[m]-(other)<-[:HAS_COLUMN]-(:Ractgraph:Table)
RETURN path
