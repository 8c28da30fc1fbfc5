-- An old bulletin board, for MariaDB. Like many, it declares no foreign keys.
CREATE TABLE bb_users (
  user_id int PRIMARY KEY, user_type smallint NOT NULL, username varchar(40) NOT NULL,
  user_email varchar(100) NOT NULL, real_name varchar(80) NOT NULL,
  user_regdate int NOT NULL, user_lastvisit int NOT NULL
);
CREATE TABLE bb_groups (group_id int PRIMARY KEY, group_name varchar(40) NOT NULL);
CREATE TABLE bb_user_group (group_id int NOT NULL, user_id int NOT NULL);
CREATE TABLE bb_forums (forum_id int PRIMARY KEY, parent_id int NOT NULL, forum_name varchar(60) NOT NULL);
CREATE TABLE bb_topics (
  topic_id int PRIMARY KEY, forum_id int NOT NULL, topic_title varchar(120) NOT NULL,
  topic_poster int NOT NULL, topic_status char(1) NOT NULL, topic_last_post_id int NOT NULL
);
CREATE TABLE bb_posts (
  post_id int PRIMARY KEY, topic_id int NOT NULL, poster_id int NOT NULL, post_time int NOT NULL,
  post_approved smallint NOT NULL, post_text text NOT NULL
);
CREATE TABLE bb_sessions (session_id char(32) PRIMARY KEY, session_time int NOT NULL);

INSERT INTO bb_users VALUES
  (1, 3, 'mira', 'mira@example.com', 'Mira van Holt', 1100000000, 1700000000),
  (2, 2, 'crawler', '', '', 1100000001, 0),
  (5, 0, 'tomás', 'tomas@example.org', 'Tomás Reed', 1234567890, 0),
  (6, 2, 'indexer', '', '', 1100000002, 0),
  (9, 1, 'ines', 'ines@example.net', 'Ines', 1500000000, 1500000060);
INSERT INTO bb_groups VALUES (1, 'Members'), (2, 'Bots'), (3, 'Moderators');
INSERT INTO bb_user_group VALUES (1, 1), (1, 1), (3, 1), (1, 5), (1, 5), (1, 5), (2, 2), (2, 6), (1, 9);
INSERT INTO bb_forums VALUES (1, 3, 'Bread'), (2, 1, 'Sourdough'), (3, 0, 'Kitchen'), (4, 0, 'Off topic');
INSERT INTO bb_topics VALUES
  (10, 2, 'My starter', 1, 'O', 102), (11, 4, 'It''s 100% "fine"', 5, 'L', 103), (12, 4, 'Buy now', 2, 'H', 0);
INSERT INTO bb_posts VALUES
  (101, 10, 1, 1600000000, 1, 'Day one'), (102, 10, 9, 1600000100, 1, 'Two
lines; and NULL'),
  (103, 11, 5, 1600000200, 0, ''), (104, 11, 6, 1600000300, 1, 'Crawled'),
  (105, 99, 1, 1600000400, 1, 'Its topic is long gone');
