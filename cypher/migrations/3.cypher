// Format 3 only adds to format 2, so nothing is rewritten. Its number keeps out an older ractgraph,
// which would pass over what was added.
RETURN 3 AS format
