/* A repair proposes edits. It never writes: the host checks and applies them. */
#ifndef ASSAY_REPAIR_H
#define ASSAY_REPAIR_H

#include <assay/plugin.h>

#define ASSAY_REPAIR_ID "assay.repair/1"

/* The meaning is certain and kept. */
#define ASSAY_EDIT_SYNTAX 1
/* The likeliest of several meanings. */
#define ASSAY_EDIT_GUESS 2
/* Something that the input said is dropped. */
#define ASSAY_EDIT_LOSS 3

typedef struct assay_edit {
  uint32_t size;
  uint32_t kind;
  uint64_t begin; /* bytes [begin, end) are replaced */
  uint64_t end;
  assay_text replacement;
  assay_text reason; /* never quotes the input */
} assay_edit;

typedef struct assay_edit_sink {
  uint32_t size;
  void* state;
  /* The repair stops and returns any status other than ASSAY_OK. */
  assay_status (*accept)(void* state, const assay_edit* edits, uint64_t count);
} assay_edit_sink;

typedef struct assay_repair {
  uint32_t size;
  /* Yields edits in order of place, none overlapping. If the input cannot be mended, reports an
   * error finding that says where and why, and the host discards the edits. */
  assay_status (*propose)(const assay_call* call, const assay_edit_sink* sink);
} assay_repair;

#endif
