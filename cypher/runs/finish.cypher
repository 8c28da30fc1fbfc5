// A run that never became current leaves no trace.
MATCH (run:Ractgraph:Run {uid: '#run:' + $run})
WITH run, run.state = 'staging' AS abandoned
SET run.state = 'done', run.finished = datetime(), run += $properties
WITH run WHERE abandoned
DETACH DELETE run
