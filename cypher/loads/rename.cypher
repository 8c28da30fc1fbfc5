MATCH (load:Ractgraph:Load)
WHERE $old IN [load.source, load.target]
SET load.source = CASE load.source WHEN $old THEN $new ELSE load.source END,
    load.target = CASE load.target WHEN $old THEN $new ELSE load.target END
