MATCH (schema:Ractgraph:Schema)
RETURN schema.name AS name,
       schema.origin AS origin,
       schema.read_options AS read_options,
       toString(schema.ingested) AS ingested,
       COUNT { (schema)-[:HAS_TABLE]->(:Ractgraph) } AS tables,
       COUNT { (schema)-[:HAS_TABLE]->(:Ractgraph)-[:HAS_COLUMN]->() } AS columns
ORDER BY name
