MATCH (:Ractgraph:Schema {name: $schema})-[:HAS_TABLE]->()-[:HAS_COLUMN]->(c:Ractgraph:Column)
WITH c, toLower(c.table + '.' + c.name) AS label
WHERE all(word IN $words WHERE label CONTAINS word)
RETURN c.uid AS uid ORDER BY size(label), label LIMIT 30
