/* A filter turns a document into text, by running a script that a caller supplied.
 *
 * A process holds at most one document and calls the table from one thread. It can read no data
 * file. The host forks it for each run, so a plugin must leave no thread running, and nothing that
 * `run` changes is seen again. */
#ifndef ASSAY_FILTER_H
#define ASSAY_FILTER_H

#include <assay/reader.h>

#define ASSAY_FILTER_ID "assay.filter/1"

/* Two further kinds of event, which the host sends in place of a masked value. `text` is the name
 * of the masked field. Events for a filter have no spans. */
#define ASSAY_EVENT_MASKED_SCALAR 9
#define ASSAY_EVENT_MASKED_CONTAINER 10
/* Flags on those. With the first, `text` goes on after the name with a NUL and the value's token,
 * which is shown in place of `***`. With the second, the value is a string that is not empty. */
#define ASSAY_EVENT_HAS_TOKEN 8U
#define ASSAY_EVENT_HIDES_STRING 16U

/* Readers get the option "read.data_only" when they read for a filter: they may then leave out
 * what is no data, such as a repeated header. */

/* A flag that a reader may set for filters: the format types this key, all digits, as a number. */
#define ASSAY_EVENT_KEY_IS_INTEGER 4U

/* The top-level values are the items of a list, however few. Without this flag, none is null, one
 * is the document itself and several are a list. */
#define ASSAY_DOCUMENT_IS_LIST 1U
/* The values of a repeated key form a list. Without this flag the last one wins. */
#define ASSAY_DOCUMENT_GATHERS_KEYS 2U

typedef struct assay_event_source {
  uint32_t size;
  uint32_t flags;
  void* state;
  /* The next batch, valid until the next call; `*count` is 0 at the end. The filter stops and
   * returns any status other than ASSAY_OK. */
  assay_status (*next)(void* state, const assay_event** events, uint64_t* count);
} assay_event_source;

/* `text` is the script's result. If it shows a placeholder, `masked_field` names the field. */
#define ASSAY_OUTCOME_TEXT 1
/* The script failed, and `text` says how. */
#define ASSAY_OUTCOME_ERROR 2
/* The script is not allowed, and `text` says why. */
#define ASSAY_OUTCOME_REFUSED 3
/* The script computed on a value of `masked_field`. */
#define ASSAY_OUTCOME_MASKED 4

typedef struct assay_outcome {
  uint32_t size;
  uint32_t kind;
  assay_text text;
  assay_text masked_field;
  uint64_t line; /* in the script, from 1; else 0 */
} assay_outcome;

typedef struct assay_outcome_sink {
  uint32_t size;
  void* state;
  /* Called at most once. During `run` it ends the process and does not return. */
  assay_status (*accept)(void* state, const assay_outcome* outcome);
} assay_outcome_sink;

typedef struct assay_filter {
  uint32_t size;
  /* `call->bytes` is a script. Checks it and loads all that it needs, without running any of it.
   * Gives an outcome only to refuse it. */
  assay_status (*prepare)(const assay_call* call, const assay_outcome_sink* sink);
  /* Builds the document and keeps it. Called at most once, and after some `prepare`. */
  assay_status (*load)(const assay_call* call, const assay_event_source* source);
  /* Runs the script last prepared on the document, and gives its outcome. This is in the fork,
   * which can allocate memory and read the clock, and make no other system call. */
  assay_status (*run)(const assay_call* call, const assay_outcome_sink* sink);
} assay_filter;

#endif
