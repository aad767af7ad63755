/* A reader yields an input's documents as events, each tied to its bytes.
 *
 * Every top-level value is one document: one for JSON or TOML, one for each line of JSON Lines,
 * row of CSV or document of YAML. On damage the reader delivers the events before it, reports an
 * error finding and returns ASSAY_OK. Repeated keys are delivered as they stand. */
#ifndef ASSAY_READER_H
#define ASSAY_READER_H

#include <assay/plugin.h>

#define ASSAY_READER_ID "assay.reader/1"

#define ASSAY_EVENT_NULL 0
#define ASSAY_EVENT_FALSE 1
#define ASSAY_EVENT_TRUE 2
/* `text` is the exact value in JSON's number syntax, or "inf", "-inf" or "nan". */
#define ASSAY_EVENT_NUMBER 3
/* `text` is decoded. An escaped lone surrogate comes as its three-byte form. */
#define ASSAY_EVENT_STRING 4
#define ASSAY_EVENT_ARRAY_BEGIN 5
#define ASSAY_EVENT_ARRAY_END 6
#define ASSAY_EVENT_OBJECT_BEGIN 7
#define ASSAY_EVENT_OBJECT_END 8

/* The event repeats a value written elsewhere (a YAML alias); its span is that of the original. */
#define ASSAY_EVENT_IS_COPY 1U
/* A string that the format types as a date or time, in ISO 8601 form. */
#define ASSAY_EVENT_IS_DATETIME 2U

typedef struct assay_event {
  uint32_t kind;
  uint32_t flags;
  assay_text key;  /* on the first event of an object's member; else `data` is NULL */
  assay_text text; /* for numbers and strings */
  /* A scalar's span covers all of its bytes, quotes included: masking blanks exactly these.
   * A container's events span its brackets, or are empty where the format has none. */
  uint64_t begin;
  uint64_t end;
  uint64_t key_begin; /* where the key is written; `begin` if there is none */
} assay_event;

typedef struct assay_event_sink {
  uint32_t size;
  void* state;
  /* The reader stops and returns any status other than ASSAY_OK. */
  assay_status (*accept)(void* state, const assay_event* events, uint64_t count);
} assay_event_sink;

typedef struct assay_range {
  uint64_t begin;
  uint64_t end;
} assay_range;

typedef struct assay_range_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, const assay_range* range);
} assay_range_sink;

typedef struct assay_reader {
  uint32_t size;
  assay_status (*read)(const assay_call* call, const assay_event_sink* sink);

  /* Optional, together. `split` cuts the input into runs of whole records of about `target_bytes`,
   * in order, or yields none if it cannot. Records are the documents of a format whose manifest
   * says `records = true`, else the items of the top-level array. `read_range` delivers the records
   * of one run as top-level values and may run on several threads at once. Together they report an
   * error if and only if `read` would. */
  assay_status (*split)(const assay_call* call, uint64_t target_bytes,
                        const assay_range_sink* sink);
  assay_status (*read_range)(const assay_call* call, const assay_range* range,
                             const assay_event_sink* sink);
} assay_reader;

#endif
