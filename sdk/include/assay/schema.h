/* The schema service: a compiled JSON Schema that the host lends to a job, through
 * assay_call::service. A job has it only if its caller named a schema.
 *
 * One thread at a time may call it. If a function returns anything but ASSAY_OK, the host knows the
 * reason, and the plugin returns that status. */
#ifndef ASSAY_SCHEMA_H
#define ASSAY_SCHEMA_H

#include <assay/plugin.h>

#define ASSAY_SCHEMA_ID "assay.schema/1"

/* A schema within the schema, owned by the host and valid until the job ends. */
typedef struct assay_subschema assay_subschema;

typedef struct assay_schema_fault {
  uint32_t size;
  assay_text pointer; /* a JSON Pointer from the value that was checked */
  assay_text keyword; /* "false schema" for the schema `false` */
  assay_text name;    /* the property that is missing or barred; else empty */
} assay_schema_fault;

typedef struct assay_schema_fault_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, const assay_schema_fault* fault);
} assay_schema_fault_sink;

/* What `look_up` can be asked. Each answer has a text, a schema or both. */
#define ASSAY_SCHEMA_TYPES 1      /* each name in `type`, as written */
#define ASSAY_SCHEMA_DEFAULT 2    /* `default`, as JSON text */
#define ASSAY_SCHEMA_REQUIRED 3   /* each name in `required` */
#define ASSAY_SCHEMA_PROPERTIES 4 /* each name in `properties` */
#define ASSAY_SCHEMA_MEMBER 5     /* the schemas for the member `key` */
#define ASSAY_SCHEMA_BARS 6       /* `key` itself, if one of those is `false` */
#define ASSAY_SCHEMA_ITEM 7       /* the schema for the item `index` */
#define ASSAY_SCHEMA_ALL_OF 8     /* the targets of references, then `allOf` */
#define ASSAY_SCHEMA_ANY_OF 9
#define ASSAY_SCHEMA_ONE_OF 10
#define ASSAY_SCHEMA_IF 11
#define ASSAY_SCHEMA_THEN 12
#define ASSAY_SCHEMA_ELSE 13
#define ASSAY_SCHEMA_DEPENDENT 14 /* each name, with the schema that its presence brings in */

typedef struct assay_schema_answer_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, assay_text text, const assay_subschema* schema);
} assay_schema_answer_sink;

/* What some edits mean, for callers that list changes by pointer. */
typedef struct assay_schema_change {
  uint32_t size;
  assay_text pointer;
  assay_text action; /* "removed", "coerced", "defaulted" or "added" */
  assay_text from;   /* JSON text, or empty */
  assay_text to;
  assay_text reason; /* never quotes the input */
} assay_schema_change;

typedef struct assay_schema_service {
  uint32_t size;
  void* state;
  const assay_subschema* root;
  /* Nonzero if the caller wants defaults for optional properties too, in objects that are mended.
   */
  uint32_t wants_optional_defaults;

  /* Sets `*count` to the number of faults in the JSON text `json`; under anyOf and oneOf, those of
   * the closest alternative. `sink`, unless NULL, gets the first thousand. `key` is the name under
   * which the value stands in the input, or empty: the host refuses to help mend a masked one. */
  assay_status (*check)(void* state, const assay_subschema* schema, assay_text key, assay_text json,
                        const assay_schema_fault_sink* sink, uint64_t* count);

  /* Gives `sink` each answer on `topic`. An unknown topic has none. */
  assay_status (*look_up)(void* state, const assay_subschema* schema, uint32_t topic,
                          assay_text key, uint64_t index, const assay_schema_answer_sink* sink);

  assay_status (*describe_change)(void* state, const assay_schema_change* change);
} assay_schema_service;

#endif
