create or replace database D;
create or replace schema D.S COMMENT='x';
create or replace TRANSIENT TABLE D.S.A cluster by (ID)(
	ID NUMBER(38,0) NOT NULL autoincrement start 1 increment 1 noorder COMMENT 'id',
	E VARCHAR(16777216) WITH MASKING POLICY D.S.M WITH TAG (a='b') COMMENT 'mail',
	unique (E), constraint PK primary key (ID) rely
) WITH ROW ACCESS POLICY p ON (ID) COMMENT='t'
;
CREATE OR REPLACE PROCEDURE p() RETURNS VARCHAR LANGUAGE SQL AS
DECLARE x int;
BEGIN
 CREATE TABLE ghost (a int);
END;
create or replace dynamic table DT(A, B) target_lag = '1 minute' warehouse = W as select ID a, E b from A;
create table identifier('X') (a int);
