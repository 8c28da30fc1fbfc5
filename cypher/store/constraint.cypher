CREATE CONSTRAINT ractgraph_uid IF NOT EXISTS FOR (node:Ractgraph) REQUIRE node.uid IS UNIQUE
