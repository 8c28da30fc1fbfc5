// Lineage of a column
// Where else its data lives: up to 4 hops over keys and `same` matches, a schema once per path.
// `reviewed` is false past a suggestion or an inferred key. Each depth lists up to 100 columns,
// and `complete` is false where there may be more.
// $column: a column

// Built from cypher/templates/lineage.cypher.jinja; change it there.
MATCH (root:Ractgraph:Column {uid: $column})
WITH root, COLLECT {
  MATCH (root)-[m:MATCHES|DISMISSED]-(other) WHERE toLower(trim(toStringOrNull(m.status))) = 'rejected'
  RETURN other
} AS rejected
// Breadth first, with each column once: listing every path would explode among many schemas.
WITH reduce(
  found = [{column: root, depth: 0, schemas: [root.schema], reviewed: true}], depth IN range(1, 4) |
  found + COLLECT {
    WITH COLLECT {
      WITH rejected + [step IN found | step.column] AS seen
      UNWIND [step IN found WHERE step.depth = depth - 1] AS step
      WITH seen, step, step.column AS column
      CALL (seen, step, column) {
        MATCH (column)-[edge:MATCHES|DISMISSED]-(next)
        WHERE NOT next IN seen
        WITH edge, next, coalesce(toLower(trim(toStringOrNull(edge.status))), 'none') AS status
        WHERE (status = 'accepted' OR (edge:MATCHES AND status <> 'rejected'))
          AND coalesce(edge.relation, 'same') = 'same'
          AND next:Ractgraph:Column AND NOT next.schema IN step.schemas
        RETURN edge, next, status
        UNION ALL
        MATCH (column)-[edge:REFERENCES]-(next:Ractgraph:Column)
        WHERE NOT next IN seen AND next.schema = column.schema
        RETURN edge, next, CASE WHEN edge.inferred THEN 'inferred' ELSE 'declared' END AS status
        LIMIT 101
      }
      WITH step, edge, next, status, step.reviewed AND status IN ['accepted', 'declared'] AS reviewed
      LIMIT 1000
      RETURN {
        column: next, previous: step.column, edge: edge, status: status, depth: depth,
        schemas: step.schemas + next.schema, reviewed: reviewed
      }
      ORDER BY next.uid, reviewed DESC, edge.score DESC, step.column.uid
    } AS ways
    WITH size(ways) < 1000 AS complete,
         [i IN range(0, size(ways) - 1) WHERE i = 0 OR ways[i].column <> ways[i - 1].column | ways[i]] AS best
    UNWIND best AS step
    WITH step, complete AND size(best) <= 100 AS complete, step.edge AS edge
    RETURN step {.*, complete: complete}
    ORDER BY type(edge) = 'REFERENCES', step.reviewed DESC, step.column.uid LIMIT 100
  }
) AS found
UNWIND found[1..] AS step
RETURN step.depth AS depth, step.previous.uid AS from, step.column.uid AS column,
       CASE WHEN type(step.edge) <> 'REFERENCES' THEN 'matches'
            WHEN endNode(step.edge) = step.column THEN 'references'
            ELSE 'referenced by' END AS link,
       step.status AS status, step.edge.score AS score, step.reviewed AS reviewed,
       step.complete AS complete
