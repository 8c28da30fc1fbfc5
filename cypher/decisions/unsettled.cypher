// `settled` is the status that ractgraph last wrote. Any other was set by hand.
MATCH (a:Ractgraph:Column)-[m:MATCHES|DISMISSED]->(:Ractgraph:Column)
WHERE m.status IS NULL OR m.settled IS NULL OR m.status <> m.settled
   OR (m:MATCHES AND m.status = 'rejected')
RETURN a.uid AS uid, m.status AS status
