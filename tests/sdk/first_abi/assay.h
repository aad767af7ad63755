/* The declarations of the first release's headers, frozen. Never edit this file: plugins built on
 * it are in use, and every later Assay must load them. */
#ifndef ASSAY_FIRST_ABI_H
#define ASSAY_FIRST_ABI_H

#include <stdint.h>

#define ASSAY_ABI_VERSION 1
#define ASSAY_QUOTE_(value) #value
#define ASSAY_QUOTE(value) ASSAY_QUOTE_(value)
#define ASSAY_MANIFEST_SECTION ".assay.manifest"
#define ASSAY_MANIFEST(toml) ASSAY_MANIFEST_FOR_ABI(ASSAY_ABI_VERSION, toml)
#define ASSAY_MANIFEST_FOR_ABI(abi, toml)                                                          \
  __attribute__((used, retain,                                                                     \
                 section(ASSAY_MANIFEST_SECTION))) static const char assay_manifest[] =            \
      "abi = " ASSAY_QUOTE(abi) "\n" toml
__attribute__((visibility("default"))) const void* assay_plugin_entry(const char* interface_id,
                                                                      const char* name);
typedef struct assay_text {
  const char* data;
  uint64_t size;
} assay_text;
typedef int32_t assay_status;
#define ASSAY_OK 0
#define ASSAY_STOPPED 1
#define ASSAY_FAILED 2
#define ASSAY_SEVERITY_ERROR 1
#define ASSAY_SEVERITY_WARNING 2
#define ASSAY_SEVERITY_UNCHECKED 3
#define ASSAY_NO_OFFSET UINT64_MAX
typedef struct assay_finding {
  uint32_t size;
  uint32_t severity;
  assay_text code;
  assay_text message;
  assay_text help;
  uint64_t offset;
  uint64_t line;
  uint64_t column;
  assay_text member;
  uint64_t page;
  uint64_t count;
} assay_finding;
#define ASSAY_INPUT_PADDING 128
typedef struct assay_call assay_call;
struct assay_call {
  uint32_t size;
  uint32_t lanes;
  void* host;
  assay_text bytes;
  assay_text path;
  void (*report)(const assay_call* call, const assay_finding* finding);
  void (*fact)(const assay_call* call, assay_text name, assay_text json);
  void (*fail)(const assay_call* call, assay_text reason);
  assay_text (*setting)(const assay_call* call, assay_text name);
  assay_status (*progress)(const assay_call* call, uint64_t begin, uint64_t end);
  assay_status (*parallel)(const assay_call* call, uint64_t count,
                           assay_status (*task)(void* state, uint64_t index, uint32_t lane),
                           void* state);
  assay_text (*related)(const assay_call* call, assay_text relative_path);
  const void* (*service)(const assay_call* call, const char* service_id);
};

#define ASSAY_VALIDATOR_ID "assay.validator/1"
typedef struct assay_validator {
  uint32_t size;
  assay_status (*validate)(const assay_call* call);
} assay_validator;

#define ASSAY_READER_ID "assay.reader/1"
#define ASSAY_EVENT_NULL 0
#define ASSAY_EVENT_FALSE 1
#define ASSAY_EVENT_TRUE 2
#define ASSAY_EVENT_NUMBER 3
#define ASSAY_EVENT_STRING 4
#define ASSAY_EVENT_ARRAY_BEGIN 5
#define ASSAY_EVENT_ARRAY_END 6
#define ASSAY_EVENT_OBJECT_BEGIN 7
#define ASSAY_EVENT_OBJECT_END 8
#define ASSAY_EVENT_IS_COPY 1U
#define ASSAY_EVENT_IS_DATETIME 2U
typedef struct assay_event {
  uint32_t kind;
  uint32_t flags;
  assay_text key;
  assay_text text;
  uint64_t begin;
  uint64_t end;
  uint64_t key_begin;
} assay_event;
typedef struct assay_event_sink {
  uint32_t size;
  void* state;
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
  assay_status (*split)(const assay_call* call, uint64_t target_bytes,
                        const assay_range_sink* sink);
  assay_status (*read_range)(const assay_call* call, const assay_range* range,
                             const assay_event_sink* sink);
} assay_reader;

#define ASSAY_SOURCE_ID "assay.source/1"
#define ASSAY_DATABASE_ID "assay.database/1"
#define ASSAY_CELL_NULL 0
#define ASSAY_CELL_UNTYPED 1
#define ASSAY_CELL_TEXT 2
#define ASSAY_CELL_NUMBER 3
#define ASSAY_CELL_BOOLEAN 4
#define ASSAY_CELL_DATETIME 5
#define ASSAY_CELL_ERROR 6
#define ASSAY_CELL_JSON 7
typedef struct assay_cell {
  const char* data;
  uint32_t size;
  uint32_t kind;
} assay_cell;
#define ASSAY_PLACES_ARE_OFFSETS 0
#define ASSAY_PLACES_ARE_ROWS 1
typedef struct assay_batch {
  uint32_t size;
  uint32_t place_kind;
  uint64_t part;
  uint64_t rows;
  const assay_cell* const* columns;
  const uint64_t* places;
} assay_batch;
typedef struct assay_batch_sink {
  uint32_t size;
  uint32_t in_order;
  void* state;
  assay_status (*accept)(void* state, const assay_batch* batch);
} assay_batch_sink;
typedef struct assay_text_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, assay_text text);
} assay_text_sink;
typedef struct assay_source {
  uint32_t size;
  assay_status (*open)(const assay_call* call, void** handle);
  assay_status (*tables)(void* handle, const assay_text_sink* names);
  assay_status (*columns)(void* handle, uint32_t table, const assay_text_sink* names);
  assay_status (*scan)(void* handle, uint32_t table, const uint32_t* columns, uint32_t count,
                       const assay_batch_sink* sink);
  void (*close)(void* handle);
} assay_source;
typedef struct assay_database {
  uint32_t size;
  assay_status (*locate)(const assay_call* call, const assay_text_sink* uri);
} assay_database;

#define ASSAY_REPAIR_ID "assay.repair/1"
#define ASSAY_EDIT_SYNTAX 1
#define ASSAY_EDIT_GUESS 2
#define ASSAY_EDIT_LOSS 3
typedef struct assay_edit {
  uint32_t size;
  uint32_t kind;
  uint64_t begin;
  uint64_t end;
  assay_text replacement;
  assay_text reason;
} assay_edit;
typedef struct assay_edit_sink {
  uint32_t size;
  void* state;
  assay_status (*accept)(void* state, const assay_edit* edits, uint64_t count);
} assay_edit_sink;
typedef struct assay_repair {
  uint32_t size;
  assay_status (*propose)(const assay_call* call, const assay_edit_sink* sink);
} assay_repair;

#endif
