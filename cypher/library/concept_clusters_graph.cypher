// Concept clusters, as a graph
// The 10 largest groups of columns that hold the same thing.

// Built from cypher/templates/concept_clusters_graph.cypher.jinja; change it there.
MATCH (c:Ractgraph:Column)-[m:MATCHES|DISMISSED]-(other:Ractgraph:Column)
WHERE coalesce(m.relation, 'same') = 'same'
  AND CASE toLower(trim(toStringOrNull(m.status)))
      WHEN 'accepted' THEN true WHEN 'rejected' THEN false ELSE m:MATCHES END
// Matching is not transitive, so nothing is chained: a column joins its best-connected neighbour.
UNWIND [c, other] AS choice
WITH c, min([-COUNT { (choice)-[:MATCHES]-() }, choice.uid])[1] AS uid
MATCH (centre:Ractgraph:Column {uid: uid}) WHERE centre <> c
WITH centre, collect(c) AS members ORDER BY size(members) DESC, centre.uid LIMIT 10
UNWIND members AS c
MATCH path = (centre)-[:MATCHES|DISMISSED]-(c)
RETURN path
