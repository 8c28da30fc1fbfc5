--liquibase formatted sql
--changeset ann:1 splitStatements:false
--preconditions onFail:MARK_RAN
--precondition-sql-check expectedResult:0 SELECT count(*) FROM t WHERE a='x
create table a (id int primary key, name varchar(50))
--rollback drop table a;
--changeset ann:2
create table ${schema}.b (id ${uuid_type} not null, a_id int references a)
/* liquibase rollback
drop table b;
*/
--changeset ann:3
alter table a add x int
--changeset ann:4
update a set x = 1, name = 'b'
--changeset ann:5
alter table a add y int
--changeset ann:6
drop index foo
