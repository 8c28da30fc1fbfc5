UNWIND $rows AS row
MATCH (a:Ractgraph:Column {uid: row.source}), (b:Ractgraph:Column {uid: row.target})
FOREACH (_ IN CASE row.type WHEN 'MATCHES' THEN [1] ELSE [] END |
  CREATE (a)-[m:MATCHES]->(b) SET m = row.properties)
FOREACH (_ IN CASE row.type WHEN 'DISMISSED' THEN [1] ELSE [] END |
  CREATE (a)-[m:DISMISSED]->(b) SET m = row.properties)
