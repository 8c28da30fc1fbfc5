-- A newer forum, for PostgreSQL, as its installer leaves it.
CREATE TYPE discussion_state AS ENUM ('open', 'locked', 'hidden');
CREATE TABLE users (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  username varchar(30) NOT NULL UNIQUE, email text NOT NULL UNIQUE,
  first_name text NOT NULL, last_name text,
  role text NOT NULL CHECK (role IN ('member', 'inactive', 'admin')),
  joined_at timestamptz NOT NULL, last_seen_at timestamp, locale text NOT NULL DEFAULT 'en'
);
CREATE TABLE groups (id serial PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE group_user (
  user_id int REFERENCES users, group_id int REFERENCES groups, PRIMARY KEY (user_id, group_id)
);
CREATE TABLE tags (id serial PRIMARY KEY, parent_id int REFERENCES tags, name text NOT NULL);
CREATE TABLE discussions (
  id serial PRIMARY KEY, tag_id int NOT NULL REFERENCES tags, title text NOT NULL,
  user_id int REFERENCES users, state discussion_state NOT NULL, last_post_id int
);
CREATE TABLE posts (
  id bigserial PRIMARY KEY, discussion_id int NOT NULL REFERENCES discussions,
  user_id int REFERENCES users, created_at timestamp NOT NULL, is_approved boolean NOT NULL,
  content text NOT NULL
);
ALTER TABLE discussions ADD FOREIGN KEY (last_post_id) REFERENCES posts;
CREATE TABLE api_tokens (token text PRIMARY KEY, user_id int NOT NULL REFERENCES users);

INSERT INTO users (username, email, first_name, role, joined_at)
VALUES ('admin', 'admin@example.com', 'Admin', 'admin', '2026-01-01 00:00Z');
INSERT INTO groups (name) VALUES ('Admins'), ('Guests');
INSERT INTO group_user VALUES (1, 1);
INSERT INTO tags (name) VALUES ('General');
