"""What a large load into PostgreSQL takes away and builds again, inside its transaction.

A foreign key is quicker to check, and an index to build, once for a whole table than row by row.
Each query lists those of the table `{}` that this user can bring back exactly as they are, and
unnoticed: with the statement that drops each, the one that makes it, and one for its comment.
"""

FOREIGN_KEYS = """SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
            pg_get_constraintdef(k.oid)),
        format('COMMENT ON CONSTRAINT %I ON %s IS ', conname, conrelid::regclass)
            || quote_literal(obj_description(k.oid, 'pg_constraint'))
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_class p ON p.oid = confrelid
    WHERE conrelid = {} AND contype = 'f' AND convalidated AND conparentid = 0
    AND (c.relkind, p.relkind) = ('r', 'r') AND NOT c.relispartition AND NOT p.relrowsecurity
    AND pg_has_role(c.relowner, 'USAGE') AND pg_has_role(p.relowner, 'USAGE')
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgconstraint = k.oid AND tgenabled <> 'O')
    AND NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled <> 'D')
    AND (SELECT count(*) FROM pg_index WHERE indrelid = confrelid AND indisunique
        AND indkey::int2[] <@ confkey) = 1 ORDER BY k.oid"""

# Anything said about an index, or built on it, makes it stay: a view, or a key that is not dropped.
INDEXES = """SELECT
        CASE WHEN k.oid IS NULL THEN format('DROP INDEX %s', indexrelid::regclass)
        ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', indrelid::regclass, conname) END,
        CASE WHEN k.oid IS NULL THEN pg_get_indexdef(indexrelid)
        ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s', indrelid::regclass, conname,
            pg_get_constraintdef(k.oid)) END
    FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class c ON c.oid = indrelid
    LEFT JOIN pg_constraint k ON conindid = indexrelid AND contype <> 'f'
    WHERE indrelid = {} AND c.relkind = 'r' AND NOT c.relispartition
    AND pg_has_role(c.relowner, 'USAGE') AND has_schema_privilege(c.relnamespace, 'CREATE')
    AND indisvalid AND indimmediate AND indexprs IS NULL
    AND NOT (indisexclusion OR indisclustered OR indisreplident)
    AND i.relam = (SELECT oid FROM pg_am WHERE amname = 'btree') AND i.reloptions IS NULL
    AND i.reltablespace = 0 AND current_setting('default_tablespace') = ''
    AND NOT EXISTS (SELECT FROM pg_description WHERE objoid IN (indexrelid, k.oid))
    AND NOT EXISTS (SELECT FROM pg_depend WHERE (refobjid IN (indexrelid, k.oid) AND deptype <> 'i')
        OR (objid IN (indexrelid, indrelid) AND deptype IN ('e', 'x')))
    AND NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled <> 'D')
    AND NOT EXISTS (SELECT FROM pg_publication)
    AND NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = indrelid) ORDER BY indexrelid"""
