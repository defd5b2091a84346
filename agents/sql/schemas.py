"""The statements that describe a database: all its tables, or one whose name is the parameter."""

from agents.sql.models import Database

_READABLE = """
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
"""
_COLUMNS = """
    pg_catalog.pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        AND has_column_privilege(c.oid, a.attnum, 'SELECT')
"""
_OF_SQLITE = "FROM sqlite_master m WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"

TABLES: dict[str, str] = {
    Database.Kind.POSTGRESQL: f"""
        SELECT c.oid::regclass AS "table", (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum)
            FROM {_COLUMNS}) AS columns
        {_READABLE} AND NOT c.relispartition ORDER BY n.nspname, c.relname
    """,
    # Asking a view or a virtual table for its columns can fail, and would take the whole list with it.
    Database.Kind.SQLITE: f"""
        SELECT name AS "table", CASE WHEN rootpage > 0
            THEN (SELECT group_concat(name, ', ') FROM pragma_table_xinfo(m.name)) END AS columns
        {_OF_SQLITE} ORDER BY name
    """,
}

ONE_TABLE: dict[str, str] = {
    Database.Kind.POSTGRESQL: f"""
        SELECT kind, definition FROM (SELECT c.oid {_READABLE}
            AND $1::text IN (c.oid::regclass::text, n.nspname || '.' || c.relname)) c, LATERAL (
            SELECT 0, 0, 'comment', obj_description(c.oid, 'pg_class')
            UNION ALL SELECT 1, attnum, 'column', concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
                CASE WHEN attnotnull THEN 'NOT NULL' END,
                (SELECT 'DEFAULT ' || pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef
                    WHERE (adrelid, adnum) = (attrelid, attnum)),
                '-- ' || col_description(c.oid, attnum)) FROM {_COLUMNS}
            UNION ALL SELECT 2, 0, 'constraint', pg_get_constraintdef(oid) FROM pg_catalog.pg_constraint
                WHERE conrelid = c.oid
            UNION ALL SELECT 3, 0, 'index', pg_get_indexdef(indexrelid) FROM pg_catalog.pg_index
                WHERE indrelid = c.oid AND NOT indisprimary
        ) part (rank, place, kind, definition) WHERE definition IS NOT NULL ORDER BY rank, place, definition
    """,
    Database.Kind.SQLITE: """
        SELECT type AS kind, sql AS definition FROM sqlite_master
        WHERE tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL ORDER BY type <> 'table', name
    """,
}

# How many tables it can read, and how many tables and sequences its role could change.
COUNTS: dict[str, str] = {
    Database.Kind.POSTGRESQL: f"""
        SELECT (SELECT count(*) {_READABLE}), count(*) FROM pg_catalog.pg_class
        WHERE relnamespace::regnamespace::text !~ '^(pg_|information_schema$)' AND CASE
            WHEN relkind = 'S' THEN has_sequence_privilege(oid, 'USAGE, UPDATE')
            WHEN relkind IN ('r', 'p', 'f') THEN has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE') END
    """,
    Database.Kind.SQLITE: f"SELECT count(*), 0 {_OF_SQLITE}",
}
