MATCH (run:Ractgraph:Run {uid: '#run:' + $run})
FOREACH (_ IN CASE run.state WHEN 'staging' THEN [1] ELSE [] END | DETACH DELETE run)
FOREACH (_ IN CASE run.state WHEN 'staging' THEN [] ELSE [1] END |
  SET run.state = 'done', run.finished = datetime(), run += $properties)
