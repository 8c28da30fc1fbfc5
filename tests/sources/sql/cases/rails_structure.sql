SET statement_timeout = 0;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE EXTENSION IF NOT EXISTS citext WITH SCHEMA public;
COMMENT ON EXTENSION citext IS 'data type';
CREATE FUNCTION public.f(a int) RETURNS trigger LANGUAGE sql
    BEGIN ATOMIC
 SELECT CASE WHEN a > 1 THEN 1 ELSE 2 END;
 INSERT INTO users VALUES (1);
END;
CREATE TABLE public.users (
    id bigint NOT NULL,
    email public.citext DEFAULT ''::character varying NOT NULL,
    tags character varying[] DEFAULT '{}'::character varying[],
    ids integer[] DEFAULT ARRAY[]::integer[],
    l text[] DEFAULT ARRAY['a'::text, 'b'::text] NOT NULL,
    m integer[] DEFAULT ARRAY [1] NOT NULL,
    "position" integer, key text, index integer, comment text, period daterange, exclude boolean, "like" text,
    created_at timestamp(6) without time zone NOT NULL,
    v tsvector GENERATED ALWAYS AS (to_tsvector('english'::regconfig, (email)::text)) STORED,
    iv interval day to second(3), bv bit varying(5), q "char",
    CONSTRAINT check_1 CHECK ((char_length(email) <= 255))
);
ALTER TABLE ONLY public.users REPLICA IDENTITY FULL;
ALTER TABLE ONLY public.users ALTER COLUMN email SET STATISTICS 100;
CREATE SEQUENCE public.users_id_seq START WITH 1;
ALTER TABLE public.users_id_seq OWNER TO x;
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
ALTER TABLE ONLY public.users ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users ADD CONSTRAINT ex EXCLUDE USING gist (id WITH =, period WITH &&);
CREATE UNIQUE INDEX i ON public.users USING btree (lower((email)::text));
CREATE UNIQUE INDEX j ON public.users USING btree (key text_pattern_ops DESC NULLS LAST) INCLUDE (id);
SET search_path TO "$user", public;
