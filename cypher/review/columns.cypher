UNWIND $uids AS uid
MATCH (t:Ractgraph:Table)-[:HAS_COLUMN]->(c:Ractgraph:Column {uid: uid})
RETURN uid, c.schema AS schema, c.table AS table, c.name AS name, c.type AS type,
       c.nullable AS nullable, c.pk_position IS NOT NULL AS primary_key,
       c.description AS description, t.description AS table_description,
       coalesce(c.samples, []) AS samples, c.masked AS masked,
       COLLECT { MATCH (c)-[:REFERENCES]->(d:Ractgraph) RETURN DISTINCT d.table + '.' + d.name } AS references,
       COLLECT {
         MATCH (c)-[m:MATCHES]-(other:Ractgraph:Column) WHERE other.schema = $partner
         RETURN [other.uid, other.table + '.' + other.name, toStringOrNull(m.status)] ORDER BY m.status
       } AS matches
