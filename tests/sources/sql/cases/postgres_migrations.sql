-- migrate:up
CREATE TABLE "User" ("id" SERIAL NOT NULL, "mail" TEXT NOT NULL, "age" INT DEFAULT 1, CONSTRAINT "User_pkey" PRIMARY KEY ("id"));
CREATE TABLE post (id bigserial primary key, author int references "User", editor int references "User" on delete set null, body jsonb);
CREATE TABLE gone (id int primary key);
CREATE TABLE empty ();
CREATE UNIQUE INDEX "User_mail_key" ON "User"("mail");--> statement-breakpoint
ALTER TABLE empty ADD COLUMN IF NOT EXISTS gone_id int REFERENCES gone, ADD COLUMN IF NOT EXISTS gone_id text;
DROP TABLE gone CASCADE;
ALTER TABLE post DROP CONSTRAINT post_editor_fkey, ALTER COLUMN body TYPE text USING body::text, ALTER body SET NOT NULL;
ALTER TABLE "User" ALTER COLUMN "age" DROP DEFAULT, ALTER COLUMN "mail" DROP NOT NULL, ALTER "age" SET DATA TYPE bigint;
ALTER TABLE "User" RENAME "id" TO no;
ALTER TABLE "User" RENAME TO member;
ALTER INDEX "User_mail_key" RENAME TO member_mail;
DO $$ BEGIN
  ALTER TABLE "empty" ADD CONSTRAINT "e" FOREIGN KEY ("gone_id") REFERENCES "public"."post"("id");
EXCEPTION WHEN duplicate_object THEN null;
END $$;
CREATE TABLE draft (LIKE post INCLUDING ALL, note text);
CREATE TABLE review (stars int) INHERITS (empty);
ALTER TABLE empty ADD COLUMN day date;
CREATE TABLE snapshot AS SELECT m.*, p.body AS latest FROM member m JOIN post p ON p.author = m.no;
CREATE UNIQUE INDEX CONCURRENTLY i ON snapshot (no);
ALTER TABLE snapshot ADD PRIMARY KEY USING INDEX i;
DROP INDEX IF EXISTS member_mail;
CREATE TEMP TABLE scratch AS SELECT 1;
-- migrate:down
DROP TABLE post;
