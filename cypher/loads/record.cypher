// The names are set once, since a schema may be renamed while its rows are being written.
MERGE (load:Ractgraph:Load {uid: '#load:' + $load.id})
ON CREATE SET load += $load, load.name = 'load', load.started_at = datetime($load.started_at)
SET load.status = $load.status, load.finished_at = datetime($load.finished_at),
    load.tables = $tables, load.rows = $rows
