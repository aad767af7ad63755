/* A container holds other files: one, as gzip does, or several by name, as ZIP does. */
#ifndef ASSAY_CONTAINER_H
#define ASSAY_CONTAINER_H

#include <assay/source.h>

#define ASSAY_CONTAINER_ID "assay.container/1"

typedef struct assay_member assay_member;
struct assay_member {
  uint32_t size;
  void* state;
  assay_text name; /* empty if the format holds just one file */
  /* Yields the member's bytes in order, within the plugin's own limits. Sets `is_whole` to 1, or to
   * 0 after a finding that says why not. It is called at most once. */
  assay_status (*unpack)(const assay_member* member, const assay_text_sink* bytes,
                         uint32_t* is_whole);
};

typedef struct assay_member_sink {
  uint32_t size;
  void* state;
  /* Several threads may call it at once. */
  assay_status (*accept)(void* state, const assay_member* member);
} assay_member_sink;

typedef struct assay_container {
  uint32_t size;
  /* Offers each member. If all are unpacked, it reports all that the format's validator would. */
  assay_status (*visit)(const assay_call* call, const assay_member_sink* members);
} assay_container;

#endif
