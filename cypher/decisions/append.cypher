UNWIND $rows AS row
CREATE (decision:Ractgraph:Decision)
SET decision = row, decision.uid = '#decision:' + row.id, decision.name = row.verdict
