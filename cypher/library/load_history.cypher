// Load history
// Every load, the latest first: who wrote how many rows into which database, and how it ended.
MATCH (load:Ractgraph:Load)
RETURN toString(datetime.truncate('second', load.started_at)) AS started, load.by AS by,
       load.source AS source, load.target AS target, load.origin AS origin,
       load.database AS database, load.status AS status, load.rows AS rows, load.id AS id
ORDER BY load.started_at DESC, load.id DESC
