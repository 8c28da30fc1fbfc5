// Decisions outlast their schema, and so must the knowledge of what they were about.
MERGE (removed:Ractgraph:Removed {uid: '#removed:' + $uid})
SET removed.origin = $origin
