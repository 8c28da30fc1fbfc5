MATCH (load:Ractgraph:Load)
WHERE $identity IS NULL OR load.identity = $identity
WITH load ORDER BY load.started_at, load.id
RETURN load {
  .id, .source, .target, .origin, .database, .identity, .by, .status, .tables,
  started_at: toString(load.started_at), finished_at: toString(load.finished_at)
} AS load
