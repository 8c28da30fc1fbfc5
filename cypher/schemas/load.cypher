MATCH (schema:Ractgraph:Schema {uid: $uid})-[:HAS_TABLE]->(table:Ractgraph:Table)
WITH schema, table ORDER BY table.position
RETURN schema.origin AS origin,
       table {.name, .namespace, .description, .rows, .primary_key_inferred, .unique_keys,
              .checks} AS properties,
       COLLECT {
         MATCH (table)-[:HAS_COLUMN]->(c:Ractgraph:Column)
         WITH c ORDER BY c.position
         RETURN c {.name, .type, .dialect, .nullable, .unique, .has_default, .description,
                   .base_type, .seen_type, .has_gaps, .samples, .masked, .profile, .pk_position}
       } AS columns,
       COLLECT {
         MATCH (table)-[:HAS_COLUMN]->(c)-[r:REFERENCES]->(d)<-[:HAS_COLUMN]-(other:Ractgraph)
         WHERE r.key IS NOT NULL AND other.schema = table.schema
         WITH r, c, d, other ORDER BY r.position
         WITH r.key AS key, r.inferred AS inferred, other,
              collect(c.name) AS columns, collect(d.name) AS ref_columns
         RETURN {columns: columns, ref_table: other.name, ref_namespace: other.namespace,
                 ref_columns: ref_columns, inferred: inferred}
       } AS keys
