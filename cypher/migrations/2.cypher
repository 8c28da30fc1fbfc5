// In format 2, `by` and `note` on an edge mean an edit that is yet to be recorded.
MATCH (a:Ractgraph:Column)-[m:MATCHES|DISMISSED]->(b:Ractgraph:Column)
WHERE m.by IS NOT NULL OR m.note IS NOT NULL
WITH m, EXISTS {
  MATCH (d:Ractgraph:Decision {via: 'cypher'})
  WHERE [d.source_uid, d.target_uid] IN [[a.uid, b.uid], [b.uid, a.uid]]
    AND d.by = coalesce(toStringOrNull(m.by), 'unknown')
    AND coalesce(d.note, '') = coalesce(toStringOrNull(m.note), '')
} AS recorded
WHERE recorded OR m.status = m.settled
// Text that no Decision holds is kept, but nobody can tell which status it went with.
SET m.earlier_by = CASE WHEN NOT recorded THEN m.by END,
    m.earlier_note = CASE WHEN NOT recorded THEN m.note END
REMOVE m.by, m.note
