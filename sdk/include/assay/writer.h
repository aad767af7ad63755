/* A writer turns typed batches into the bytes of one file. The host writes them.
 *
 * Columns have unique names, no dictionaries, and these of typed_source.h's formats:
 *   b  l  g  d:P,S,64  d:P,S,128  tdD  ttu  tsu:[UTC]  tDm  tDu  u  z
 *
 * The call's input is empty. An error finding says that the format cannot hold a value, and the
 * host then keeps nothing; a warning says how one was changed. In both, `member` is the column's
 * name and `line` the row, from 1. */
#ifndef ASSAY_WRITER_H
#define ASSAY_WRITER_H

#include <assay/arrow.h>
#include <assay/source.h>

#define ASSAY_WRITER_ID "assay.writer/1"

/* Change no value to protect the program that opens the file. */
#define ASSAY_WRITE_EXACT 1

/* It and all that it points to last until `close`. */
typedef struct assay_output {
  uint32_t size;
  uint32_t flags;
  const struct ArrowSchema* schema; /* a struct with a child for each column */
  const assay_text_sink* bytes;     /* takes the file in order, from one thread at a time */
} assay_output;

typedef struct assay_writer {
  uint32_t size;
  /* The handle is used on one thread, with this same call, until `close`. */
  assay_status (*open)(const assay_call* call, const assay_output* output, void** handle);
  /* The next rows, as a struct array that is lent until it returns. */
  assay_status (*write)(void* handle, const struct ArrowArray* batch);
  /* Yields the file's last bytes. It is not called after an error finding. */
  assay_status (*finish)(void* handle);
  void (*close)(void* handle);
} assay_writer;

#endif
