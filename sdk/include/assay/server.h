/* A server plugin reaches the tables of one schema in a database server, for a connection that the
 * policy names. The manifest declares it as [servers.SCHEME], after the scheme of its URLs.
 *
 * It runs in a worker of its own, which can read no data file and resolve no name. Every TCP
 * socket that it opens, by any library, is already connected to the connection's address. The
 * call's input is empty.
 *
 * The host writes standard SQL: names in double quotes, strings in single quotes without backslash
 * escapes, and LIMIT. For what servers spell differently, [servers.SCHEME.sql] holds templates.
 *
 * While it waits for the server, a function calls `progress` at least every 100 ms. If that or a
 * sink returns ASSAY_STOPPED, it first stops the statement on the server.
 *
 * When the server cannot answer in full, a function reports an error finding with one of the codes
 * below and returns ASSAY_OK. Its `message` may quote the server, as the host masks it. Its
 * `member` is the server's own name for the error, such as a SQLSTATE, and quotes nothing. */
#ifndef ASSAY_SERVER_H
#define ASSAY_SERVER_H

#include <assay/typed_source.h>

#define ASSAY_SERVER_ID "assay.server/1"

/* The server is not there, is not trusted, refused the account or was lost. `close` follows. */
#define ASSAY_SERVER_CONNECTION "server.connection"
/* The server rejected the statement, or failed in it. The handle stays of use. */
#define ASSAY_SERVER_STATEMENT "server.statement"
/* The server stopped the statement at its time limit. The handle stays of use. */
#define ASSAY_SERVER_TIMEOUT "server.timeout"

/* The `member` for a value that the column's format cannot hold. The message must not quote it. */
#define ASSAY_SERVER_UNFIT_VALUE "unfit value"

/* SCHEME://USER@HOST:PORT/DATABASE/SCHEMA. It lasts until `close`. */
typedef struct assay_connection {
  uint32_t size;
  uint32_t port;       /* the URL's, else the manifest's `port` */
  assay_text host;     /* the name that the certificate must have; an IPv6 address is bare */
  assay_text address;  /* an IPv4 address to give a library in place of resolving `host` */
  assay_text user;     /* never empty */
  assay_text password; /* may be empty */
  assay_text database; /* or catalog; never empty */
  assay_text schema;   /* the URL's, else the manifest's `schema`; never empty */
  /* The PEM file of the authorities to trust. If there is one, the plugin sends nothing without
   * TLS, and verifies the certificate and its name. Empty if the policy turns TLS off. */
  assay_text ca_file;
} assay_connection;

#define ASSAY_TABLE_IS_VIEW 1U /* also a materialized one */

typedef struct assay_server_table {
  uint32_t size;
  uint32_t flags;
  assay_text name;
} assay_server_table;

typedef struct assay_server_table_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, const assay_server_table* table);
} assay_server_table_sink;

#define ASSAY_COLUMN_NOT_NULL 1U
#define ASSAY_COLUMN_IS_PRIMARY_KEY 2U
/* A number that fits no fixed decimal. It comes as text: JSON's syntax, NaN, or [-]Infinity. */
#define ASSAY_COLUMN_IS_NUMBER 4U
/* It comes as text or JSON only for want of a better form, as a UUID or an array does. The server
 * cannot treat it as a string without a cast. */
#define ASSAY_COLUMN_IS_SPELLED 8U
/* A table's column; or a view's that is surely an unchanged copy of a column of the same name.
 * Masks follow only such columns through a view. `columns` sets it, and `run` need not. */
#define ASSAY_COLUMN_IS_UNCHANGED 16U

typedef struct assay_server_column {
  uint32_t size;
  uint32_t flags;
  const struct ArrowSchema* field; /* its name, and one of typed_source.h's formats */
  assay_text declared_type;        /* as the server spells it */
} assay_server_column;

typedef struct assay_server_column_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, const assay_server_column* column);
} assay_server_column_sink;

typedef struct assay_statement {
  uint32_t size;
  assay_text sql;
  uint64_t time_limit_ms; /* for the server itself to enforce; 0 for none */
} assay_statement;

/* The statement reads `table`; and `column`, unless that is empty. Any use counts: a filter, a join
 * or an order too. `table` is as `tables` names it, and a partition counts as its table. A view is
 * reported, and so is all that lies behind it. */
#define ASSAY_PLAN_READS 1
/* It reads all of `table`'s columns, as a reference to a whole row does. */
#define ASSAY_PLAN_READS_ALL 2
/* It may read what the plan does not show, or what lies outside the schema: catalogues and
 * statistics, files, a function that is not known to compute on its arguments alone. So does any
 * step that the plugin does not know. `reason` names it, as "the function pg_read_file". */
#define ASSAY_PLAN_HIDES 3
/* It is not exactly one statement that only reads. */
#define ASSAY_PLAN_WRITES 4

typedef struct assay_plan_item {
  uint32_t size;
  uint32_t kind;
  assay_text table;
  assay_text column;
  assay_text reason;
} assay_plan_item;

typedef struct assay_plan_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, const assay_plan_item* item);
} assay_plan_sink;

typedef struct assay_server {
  uint32_t size;
  /* The handle is used on one thread, with this same call, until `close`. */
  assay_status (*open)(const assay_call* call, const assay_connection* connection, void** handle);
  /* The tables and views of the schema, in which a statement's bare names are found. */
  assay_status (*tables)(void* handle, const assay_server_table_sink* sink);
  /* In order, and with the types in which `run` would deliver them. The host selects a JSON column
   * through the manifest's template `json`, if there is one. */
  assay_status (*columns)(void* handle, assay_text table, const assay_server_column_sink* sink);
  /* What a caller's statement would read, by the server's own account. No part of the statement
   * runs, and no error tells of any row. Items may repeat. */
  assay_status (*explain)(void* handle, const assay_statement* statement,
                          const assay_plan_sink* sink);
  /* Runs one statement in a read-only transaction of its own, in UTC. Yields the result's columns,
   * even if it has no rows, and then its rows as they come, in order, as part 0. */
  assay_status (*run)(void* handle, const assay_statement* statement,
                      const assay_server_column_sink* columns, const assay_typed_batch_sink* rows);
  void (*close)(void* handle);
} assay_server;

#endif
