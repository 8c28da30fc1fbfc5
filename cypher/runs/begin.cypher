CREATE (run:Ractgraph:Run)
SET run = $run, run.uid = '#run:' + $run.id, run.state = 'staging', run.started = datetime()
