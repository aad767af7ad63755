/* A source offers an input as tables. It finds the rows and cells; the host types the columns.
 *
 * The receipt comes from the call: facts (`header_row`, `delimiter`) and warnings, each reported
 * during `scan`. An error or unchecked finding means that the table cannot be trusted, and the host
 * answers with it instead of with rows. */
#ifndef ASSAY_SOURCE_H
#define ASSAY_SOURCE_H

#include <assay/plugin.h>

#define ASSAY_SOURCE_ID "assay.source/1"
#define ASSAY_DATABASE_ID "assay.database/1"

#define ASSAY_CELL_NULL 0
/* Text from a format without types, unquoted and unpadded. The host infers what it means. */
#define ASSAY_CELL_UNTYPED 1
/* Text that the format marks as text. */
#define ASSAY_CELL_TEXT 2
/* In JSON's number syntax. */
#define ASSAY_CELL_NUMBER 3
/* "true" or "false". */
#define ASSAY_CELL_BOOLEAN 4
/* A date, a time or both, in ISO 8601 form. */
#define ASSAY_CELL_DATETIME 5
/* A spreadsheet error, such as "#DIV/0!". */
#define ASSAY_CELL_ERROR 6
/* A nested array or object, as JSON text. */
#define ASSAY_CELL_JSON 7

typedef struct assay_cell {
  const char* data;
  uint32_t size;
  uint32_t kind;
} assay_cell;

/* `places` holds byte offsets into the input, or row numbers from 1 as the format counts them. */
#define ASSAY_PLACES_ARE_OFFSETS 0
#define ASSAY_PLACES_ARE_ROWS 1

typedef struct assay_batch {
  uint32_t size;
  uint32_t place_kind;
  /* The table is its parts in rising order. One part's batches come in order, on one thread. */
  uint64_t part;
  uint64_t rows;
  const assay_cell* const* columns; /* `rows` cells for each column asked for */
  const uint64_t* places;           /* where each row starts */
} assay_batch;

typedef struct assay_batch_sink {
  uint32_t size;
  /* If 0, different parts may be delivered on different threads at once. */
  uint32_t in_order;
  void* state;
  /* The source stops and returns any status other than ASSAY_OK. */
  assay_status (*accept)(void* state, const assay_batch* batch);
} assay_batch_sink;

typedef struct assay_text_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, assay_text text);
} assay_text_sink;

typedef struct assay_source {
  uint32_t size;
  /* The handle is used on one thread, with this same call, until `close`. */
  assay_status (*open)(const assay_call* call, void** handle);
  /* Table names in order. An empty name means "named after the file". */
  assay_status (*tables)(void* handle, const assay_text_sink* names);
  /* Column names as written. The host makes empty and repeated ones unique. */
  assay_status (*columns)(void* handle, uint32_t table, const assay_text_sink* names);
  /* Yields every row, with the columns at these rising indexes. `count` may be 0. */
  assay_status (*scan)(void* handle, uint32_t table, const uint32_t* columns, uint32_t count,
                       const assay_batch_sink* sink);
  void (*close)(void* handle);
} assay_source;

/* A source that is a SQLite database hands it over, so that its indexes work. */
typedef struct assay_database {
  uint32_t size;
  /* Yields one `file:` URI that reads the current contents and creates no file. */
  assay_status (*locate)(const assay_call* call, const assay_text_sink* uri);
} assay_database;

#endif
