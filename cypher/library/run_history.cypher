// Run history
// Every finished run, the latest first, with the directions for which it is still current.
MATCH (run:Ractgraph:Run) WHERE run.state <> 'staging'
RETURN toString(datetime.truncate('second', run.started)) AS started, run.command AS command,
       run.method AS method, run.schemas AS schemas, run.threshold AS threshold,
       COLLECT {
         MATCH (s:Ractgraph:Schema)-[:RANKED {run: run.id}]->(z:Ractgraph:Schema)
         RETURN s.name + ' > ' + z.name AS direction ORDER BY direction
       } AS current_for,
       run.encoder AS encoder, run.id AS id
ORDER BY run.started DESC
