// One row, with times as text: the driver is many times slower with records and with its own times.
MATCH (d:Ractgraph:Decision)
WITH d ORDER BY d.at, d.id
RETURN collect(d {
  .id, .source_uid, .target_uid, .verdict, .by, .via, .note, .answer,
  topic: coalesce(d.topic, 'match'), at: toString(datetime({datetime: d.at, timezone: 'Z'}))
}) AS decisions
