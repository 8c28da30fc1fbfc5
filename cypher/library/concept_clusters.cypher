// Concept clusters
// Groups of columns that hold the same thing, the widest first. Each has a `same` match with the
// group's centre.

// Built from cypher/templates/concept_clusters.cypher.jinja; change it there.
MATCH (c:Ractgraph:Column)-[m:MATCHES|DISMISSED]-(other:Ractgraph:Column)
WHERE coalesce(m.relation, 'same') = 'same'
  AND CASE toLower(trim(toStringOrNull(m.status)))
      WHEN 'accepted' THEN true WHEN 'rejected' THEN false ELSE m:MATCHES END
// Matching is not transitive, so nothing is chained: a column joins its best-connected neighbour.
UNWIND [c, other] AS choice
WITH c, min([-COUNT { (choice)-[:MATCHES]-() }, choice.uid])[1] AS uid
MATCH (centre:Ractgraph:Column {uid: uid}) WHERE centre <> c
WITH centre, c ORDER BY c.uid
WITH centre, collect(c) AS members
RETURN centre.uid AS centre, COUNT { UNWIND members + centre AS c RETURN DISTINCT c.schema } AS schemas,
       [c IN members | c.uid] AS columns,
       all(c IN members WHERE EXISTS { (c)-[:MATCHES|DISMISSED {status: 'accepted'}]-(centre) }) AS reviewed
ORDER BY schemas DESC, size(columns) DESC, centre
