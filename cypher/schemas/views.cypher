// Cypher takes neither an arrow nor a bound as a parameter, so those three are filled in as text.
MATCH (:Ractgraph:Schema {uid: $schema})-[:HAS_TABLE]->(a:Ractgraph)
MATCH p = ALL SHORTEST (a)%(left)s[r:REFERENCES WHERE r.keys IS NOT NULL]%(right)s{0,%(bound)d}(b)
WHERE length(p) < $depth
WITH a, b, min([t IN nodes(p) | [t.name, t.position]]) AS path
RETURN [step IN path | step[1]] AS view
LIMIT $most
