// All old uids are given up first, since one node's new uid may be another's old one.
UNWIND $rows AS row
MATCH (node:Ractgraph {uid: row[0]})
WITH collect([node, row[1]]) AS moves
FOREACH (move IN moves | FOREACH (node IN [move[0]] | REMOVE node.uid))
FOREACH (move IN moves | FOREACH (node IN [move[0]] | SET node.uid = move[1]))
