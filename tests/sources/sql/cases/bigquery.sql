# the analyst's tables
CREATE TABLE `my-project.web.visit`
(
  id INT64 NOT NULL OPTIONS(description="The \"visit\"; one"),
  hits ARRAY<STRUCT<page STRING OPTIONS(description="inner"), at ARRAY<TIMESTAMP>>>,
  price NUMERIC(9, 2) DEFAULT 0,
  user_id STRING,
  PRIMARY KEY (id) NOT ENFORCED,
  CONSTRAINT fk FOREIGN KEY (user_id) REFERENCES `my-project.web.user`(id) NOT ENFORCED
)
PARTITION BY DATE(_PARTITIONTIME)
CLUSTER BY id
OPTIONS(labels=[("a", "b")], description="""Visits,
one a row""");
CREATE OR REPLACE TABLE my-project.web.user (id STRING);
ALTER TABLE web.user SET OPTIONS (description = 'People');
ALTER TABLE web.user ALTER COLUMN id SET OPTIONS (description = 'Cookie');
CREATE TABLE FUNCTION web.f(x INT64) AS SELECT 1 AS y;
