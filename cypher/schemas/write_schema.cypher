MERGE (schema:Ractgraph:Schema {uid: $uid})
SET schema.name = $name,
    schema.origin = $origin,
    schema.read_options = coalesce($read_options, schema.read_options),
    schema.ingested = datetime()
WITH schema
MATCH (removed:Ractgraph {uid: '#removed:' + $uid})
DETACH DELETE removed
