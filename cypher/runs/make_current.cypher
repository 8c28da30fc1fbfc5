// A pair of schemas has one current run, also where that run ranked only one direction.
MATCH (run:Ractgraph:Run {uid: '#run:' + $run})
SET run.state = 'sweeping'
WITH run
UNWIND $directions AS direction
MATCH (a:Ractgraph:Schema {uid: direction[0]}), (b:Ractgraph:Schema {uid: direction[1]})
CALL (a, b) {
  MATCH (a)-[old:RANKED]-(b) WHERE old.run <> $run
  DELETE old
}
CALL (a, b) {
  MATCH (a)-[:HAS_TABLE]->()-[old:ALIGNED]-(other:Ractgraph) WHERE other.schema = b.name
  DELETE old
}
CREATE (a)-[:RANKED {run: $run}]->(b)
