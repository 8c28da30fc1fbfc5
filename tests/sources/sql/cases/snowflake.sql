create or replace database DEPOT;
create or replace schema RAW COMMENT='As it''s sent';
// the loader's table
create or replace TRANSIENT TABLE PARCEL cluster by (SENT)(
	ID NUMBER(38,0) NOT NULL autoincrement start 1 increment 1 noorder,
	SENT TIMESTAMP_NTZ(9) DEFAULT CURRENT_TIMESTAMP() COMMENT 'It\'s UTC',
	MAIL VARCHAR(16777216) WITH MASKING POLICY DEPOT.RAW.HIDE WITH TAG (DEPOT.RAW.PII='yes'),
	constraint PK primary key (ID) rely
)COMMENT='Parcels'
;
CREATE OR REPLACE PROCEDURE P() RETURNS VARCHAR LANGUAGE SQL EXECUTE AS OWNER AS 'BEGIN
CREATE TABLE PHANTOM (X INT); END';
create or replace task T schedule='5 minute' as INSERT INTO PARCEL VALUES (1, 2, 3);
create or replace schema MART;
create table PARCEL clone RAW.PARCEL;
create or replace dynamic table DAILY(DAY, N) target_lag = '1 hour' warehouse = W as select SENT, count(*) from PARCEL group by 1;
alter table PARCEL add column A int, B int;
alter table PARCEL alter (column A set not null, column B comment 'Bee');
alter table PARCEL drop column MAIL, SENT;
alter table PARCEL set comment = 'Clean';
copy into PARCEL from @stage/*.csv;
use schema RAW;
create table LAST (X int);
