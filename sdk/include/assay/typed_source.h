/* A source for formats that declare their columns' types. Its rows cross as Arrow arrays.
 *
 * A table's schema is a struct ("+s") with a child for each column, in one of these formats:
 *   b  c s i l  C S I L  f g  d:P,S[,32|64|128]  tdD  tt?  ts?:[ZONE]  tD?  u  z
 * "u" with the extension name `arrow.json` is JSON, which is also the form of nested values. A
 * timestamp with any zone is an instant in UTC.
 *
 * Schemas and arrays are lent: the plugin releases them once the sink has returned. Findings and
 * facts are as in source.h. The manifest offers "source" for either revision. */
#ifndef ASSAY_TYPED_SOURCE_H
#define ASSAY_TYPED_SOURCE_H

#include <assay/arrow.h>
#include <assay/source.h>

#define ASSAY_TYPED_SOURCE_ID "assay.source/2"

#define ASSAY_UNKNOWN_ROWS UINT64_MAX
#define ASSAY_NO_LIMIT UINT64_MAX

typedef struct assay_schema_sink {
  uint32_t size;
  void* state;
  /* `rows` is what a scan without hints or limit would yield, or ASSAY_UNKNOWN_ROWS. */
  assay_status (*accept)(void* state, const struct ArrowSchema* schema, uint64_t rows);
} assay_schema_sink;

typedef struct assay_typed_batch {
  uint32_t size;
  /* The table is its parts in rising order. One part's batches come in order, on one thread. */
  uint64_t part;
  /* How many rows of the table come before this batch, whether or not they were delivered. */
  uint64_t first_row;
  /* A struct with the columns asked for, in their declared types. In any batch a column may be
   * dictionary-encoded, with "i" indexes. Within a part, a column's dictionary does not change. */
  const struct ArrowSchema* schema;
  const struct ArrowArray* array;
} assay_typed_batch;

typedef struct assay_typed_batch_sink {
  uint32_t size;
  /* If 0, different parts may be delivered on different threads at once. */
  uint32_t in_order;
  void* state;
  /* The source stops and returns any status other than ASSAY_OK. */
  assay_status (*accept)(void* state, const assay_typed_batch* batch);
} assay_typed_batch_sink;

/* NULL meets only ASSAY_HINT_IS_NULL. Text is ordered by its bytes, and NaN above all numbers. */
#define ASSAY_HINT_EQUAL 1
#define ASSAY_HINT_AT_LEAST 2
#define ASSAY_HINT_AT_MOST 3
#define ASSAY_HINT_IS_NULL 4
#define ASSAY_HINT_NOT_NULL 5

/* The host has no use for a row that fails this test. A source may deliver it all the same, and
 * must ignore a comparison that it does not know. */
typedef struct assay_hint {
  uint32_t column; /* among the table's columns */
  uint32_t comparison;
  /* In the column's type: its bytes as they would lie in an Arrow buffer, and one for a boolean. */
  assay_text value;
} assay_hint;

typedef struct assay_scan {
  uint32_t size;
  uint32_t table;
  const uint32_t* columns; /* rising indexes */
  uint32_t column_count;   /* may be 0 */
  uint32_t hint_count;
  const assay_hint* hints;
  /* The host has no use for rows after the table's first `row_limit`. Or ASSAY_NO_LIMIT. */
  uint64_t row_limit;
} assay_scan;

typedef struct assay_typed_source {
  uint32_t size;
  /* The handle is used on one thread, with this same call, until `close`. */
  assay_status (*open)(const assay_call* call, void** handle);
  /* Table names in order. An empty name means "named after the file". */
  assay_status (*tables)(void* handle, const assay_text_sink* names);
  /* Yields the table's schema once, or reports why it cannot. */
  assay_status (*describe)(void* handle, uint32_t table, const assay_schema_sink* sink);
  assay_status (*scan)(void* handle, const assay_scan* scan, const assay_typed_batch_sink* sink);
  void (*close)(void* handle);
} assay_typed_source;

#endif
