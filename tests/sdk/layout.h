/* The ABI's layout on 64-bit systems, compiled as C and as C++. An offset or a code never changes.
 * A struct that starts with `size` may grow, unless it is passed in arrays. */
#include <assay/filter.h>
#include <assay/plugin.h>
#include <assay/reader.h>
#include <assay/repair.h>
#include <assay/schema.h>
#include <assay/source.h>
#include <assay/typed_source.h>
#include <assay/validator.h>
#include <assay/writer.h>

#include <assert.h>
#include <stddef.h>

#define AT(type, field, offset) (offsetof(type, field) == (offset))

static_assert(sizeof(assay_text) == 16 && AT(assay_text, data, 0) && AT(assay_text, size, 8),
              "assay_text");
static_assert(sizeof(assay_finding) >= 112 && AT(assay_finding, size, 0) &&
                  AT(assay_finding, severity, 4) && AT(assay_finding, code, 8) &&
                  AT(assay_finding, message, 24) && AT(assay_finding, help, 40) &&
                  AT(assay_finding, offset, 56) && AT(assay_finding, line, 64) &&
                  AT(assay_finding, column, 72) && AT(assay_finding, member, 80) &&
                  AT(assay_finding, page, 96) && AT(assay_finding, count, 104),
              "assay_finding");
static_assert(sizeof(assay_call) >= 112 && AT(assay_call, size, 0) && AT(assay_call, lanes, 4) &&
                  AT(assay_call, host, 8) && AT(assay_call, bytes, 16) &&
                  AT(assay_call, path, 32) && AT(assay_call, report, 48) &&
                  AT(assay_call, fact, 56) && AT(assay_call, fail, 64) &&
                  AT(assay_call, setting, 72) && AT(assay_call, progress, 80) &&
                  AT(assay_call, parallel, 88) && AT(assay_call, related, 96) &&
                  AT(assay_call, service, 104),
              "assay_call");
static_assert(sizeof(assay_validator) >= 16 && AT(assay_validator, size, 0) &&
                  AT(assay_validator, validate, 8),
              "assay_validator");
static_assert(sizeof(assay_event) == 64 && AT(assay_event, kind, 0) && AT(assay_event, flags, 4) &&
                  AT(assay_event, key, 8) && AT(assay_event, text, 24) &&
                  AT(assay_event, begin, 40) && AT(assay_event, end, 48) &&
                  AT(assay_event, key_begin, 56),
              "assay_event");
static_assert(sizeof(assay_event_sink) >= 24 && AT(assay_event_sink, size, 0) &&
                  AT(assay_event_sink, state, 8) && AT(assay_event_sink, accept, 16),
              "assay_event_sink");
static_assert(sizeof(assay_range) == 16 && AT(assay_range, begin, 0) && AT(assay_range, end, 8),
              "assay_range");
static_assert(sizeof(assay_range_sink) >= 24 && AT(assay_range_sink, size, 0) &&
                  AT(assay_range_sink, state, 8) && AT(assay_range_sink, accept, 16),
              "assay_range_sink");
static_assert(sizeof(assay_reader) >= 32 && AT(assay_reader, size, 0) &&
                  AT(assay_reader, read, 8) && AT(assay_reader, split, 16) &&
                  AT(assay_reader, read_range, 24),
              "assay_reader");
static_assert(sizeof(assay_cell) == 16 && AT(assay_cell, data, 0) && AT(assay_cell, size, 8) &&
                  AT(assay_cell, kind, 12),
              "assay_cell");
static_assert(sizeof(assay_batch) >= 40 && AT(assay_batch, size, 0) &&
                  AT(assay_batch, place_kind, 4) && AT(assay_batch, part, 8) &&
                  AT(assay_batch, rows, 16) && AT(assay_batch, columns, 24) &&
                  AT(assay_batch, places, 32),
              "assay_batch");
static_assert(sizeof(assay_batch_sink) >= 24 && AT(assay_batch_sink, size, 0) &&
                  AT(assay_batch_sink, in_order, 4) && AT(assay_batch_sink, state, 8) &&
                  AT(assay_batch_sink, accept, 16),
              "assay_batch_sink");
static_assert(sizeof(assay_text_sink) >= 24 && AT(assay_text_sink, size, 0) &&
                  AT(assay_text_sink, state, 8) && AT(assay_text_sink, accept, 16),
              "assay_text_sink");
static_assert(sizeof(assay_source) >= 48 && AT(assay_source, size, 0) &&
                  AT(assay_source, open, 8) && AT(assay_source, tables, 16) &&
                  AT(assay_source, columns, 24) && AT(assay_source, scan, 32) &&
                  AT(assay_source, close, 40),
              "assay_source");
static_assert(sizeof(struct ArrowSchema) == 72 && AT(struct ArrowSchema, format, 0) &&
                  AT(struct ArrowSchema, name, 8) && AT(struct ArrowSchema, metadata, 16) &&
                  AT(struct ArrowSchema, flags, 24) && AT(struct ArrowSchema, n_children, 32) &&
                  AT(struct ArrowSchema, children, 40) && AT(struct ArrowSchema, dictionary, 48) &&
                  AT(struct ArrowSchema, release, 56) && AT(struct ArrowSchema, private_data, 64),
              "ArrowSchema");
static_assert(sizeof(struct ArrowArray) == 80 && AT(struct ArrowArray, length, 0) &&
                  AT(struct ArrowArray, null_count, 8) && AT(struct ArrowArray, offset, 16) &&
                  AT(struct ArrowArray, n_buffers, 24) && AT(struct ArrowArray, n_children, 32) &&
                  AT(struct ArrowArray, buffers, 40) && AT(struct ArrowArray, children, 48) &&
                  AT(struct ArrowArray, dictionary, 56) && AT(struct ArrowArray, release, 64) &&
                  AT(struct ArrowArray, private_data, 72),
              "ArrowArray");
static_assert(sizeof(assay_schema_sink) >= 24 && AT(assay_schema_sink, size, 0) &&
                  AT(assay_schema_sink, state, 8) && AT(assay_schema_sink, accept, 16),
              "assay_schema_sink");
static_assert(sizeof(assay_typed_batch) >= 40 && AT(assay_typed_batch, size, 0) &&
                  AT(assay_typed_batch, part, 8) && AT(assay_typed_batch, first_row, 16) &&
                  AT(assay_typed_batch, schema, 24) && AT(assay_typed_batch, array, 32),
              "assay_typed_batch");
static_assert(sizeof(assay_typed_batch_sink) >= 24 && AT(assay_typed_batch_sink, size, 0) &&
                  AT(assay_typed_batch_sink, in_order, 4) && AT(assay_typed_batch_sink, state, 8) &&
                  AT(assay_typed_batch_sink, accept, 16),
              "assay_typed_batch_sink");
static_assert(sizeof(assay_hint) == 24 && AT(assay_hint, column, 0) &&
                  AT(assay_hint, comparison, 4) && AT(assay_hint, value, 8),
              "assay_hint");
static_assert(sizeof(assay_scan) >= 40 && AT(assay_scan, size, 0) && AT(assay_scan, table, 4) &&
                  AT(assay_scan, columns, 8) && AT(assay_scan, column_count, 16) &&
                  AT(assay_scan, hint_count, 20) && AT(assay_scan, hints, 24) &&
                  AT(assay_scan, row_limit, 32),
              "assay_scan");
static_assert(sizeof(assay_typed_source) >= 48 && AT(assay_typed_source, size, 0) &&
                  AT(assay_typed_source, open, 8) && AT(assay_typed_source, tables, 16) &&
                  AT(assay_typed_source, describe, 24) && AT(assay_typed_source, scan, 32) &&
                  AT(assay_typed_source, close, 40),
              "assay_typed_source");
static_assert(ASSAY_HINT_EQUAL == 1 && ASSAY_HINT_AT_LEAST == 2 && ASSAY_HINT_AT_MOST == 3 &&
                  ASSAY_HINT_IS_NULL == 4 && ASSAY_HINT_NOT_NULL == 5,
              "hints");
static_assert(sizeof(assay_output) >= 24 && AT(assay_output, size, 0) &&
                  AT(assay_output, flags, 4) && AT(assay_output, schema, 8) &&
                  AT(assay_output, bytes, 16) && ASSAY_WRITE_EXACT == 1,
              "assay_output");
static_assert(sizeof(assay_writer) >= 40 && AT(assay_writer, size, 0) &&
                  AT(assay_writer, open, 8) && AT(assay_writer, write, 16) &&
                  AT(assay_writer, finish, 24) && AT(assay_writer, close, 32),
              "assay_writer");
static_assert(sizeof(assay_database) >= 16 && AT(assay_database, size, 0) &&
                  AT(assay_database, locate, 8),
              "assay_database");
static_assert(sizeof(assay_edit) == 56 && AT(assay_edit, size, 0) && AT(assay_edit, kind, 4) &&
                  AT(assay_edit, begin, 8) && AT(assay_edit, end, 16) &&
                  AT(assay_edit, replacement, 24) && AT(assay_edit, reason, 40),
              "assay_edit");
static_assert(sizeof(assay_edit_sink) >= 24 && AT(assay_edit_sink, size, 0) &&
                  AT(assay_edit_sink, state, 8) && AT(assay_edit_sink, accept, 16),
              "assay_edit_sink");
static_assert(sizeof(assay_repair) >= 16 && AT(assay_repair, size, 0) &&
                  AT(assay_repair, propose, 8),
              "assay_repair");
static_assert(sizeof(assay_schema_fault) >= 56 && AT(assay_schema_fault, size, 0) &&
                  AT(assay_schema_fault, pointer, 8) && AT(assay_schema_fault, keyword, 24) &&
                  AT(assay_schema_fault, name, 40),
              "assay_schema_fault");
static_assert(sizeof(assay_schema_fault_sink) >= 24 && AT(assay_schema_fault_sink, size, 0) &&
                  AT(assay_schema_fault_sink, state, 8) && AT(assay_schema_fault_sink, accept, 16),
              "assay_schema_fault_sink");
static_assert(sizeof(assay_schema_answer_sink) >= 24 && AT(assay_schema_answer_sink, size, 0) &&
                  AT(assay_schema_answer_sink, state, 8) &&
                  AT(assay_schema_answer_sink, accept, 16),
              "assay_schema_answer_sink");
static_assert(sizeof(assay_schema_change) >= 88 && AT(assay_schema_change, size, 0) &&
                  AT(assay_schema_change, pointer, 8) && AT(assay_schema_change, action, 24) &&
                  AT(assay_schema_change, from, 40) && AT(assay_schema_change, to, 56) &&
                  AT(assay_schema_change, reason, 72),
              "assay_schema_change");
static_assert(sizeof(assay_schema_service) >= 56 && AT(assay_schema_service, size, 0) &&
                  AT(assay_schema_service, state, 8) && AT(assay_schema_service, root, 16) &&
                  AT(assay_schema_service, wants_optional_defaults, 24) &&
                  AT(assay_schema_service, check, 32) && AT(assay_schema_service, look_up, 40) &&
                  AT(assay_schema_service, describe_change, 48),
              "assay_schema_service");
static_assert(sizeof(assay_event_source) >= 24 && AT(assay_event_source, size, 0) &&
                  AT(assay_event_source, flags, 4) && AT(assay_event_source, state, 8) &&
                  AT(assay_event_source, next, 16),
              "assay_event_source");
static_assert(sizeof(assay_outcome) >= 48 && AT(assay_outcome, size, 0) &&
                  AT(assay_outcome, kind, 4) && AT(assay_outcome, text, 8) &&
                  AT(assay_outcome, masked_field, 24) && AT(assay_outcome, line, 40),
              "assay_outcome");
static_assert(sizeof(assay_outcome_sink) >= 24 && AT(assay_outcome_sink, size, 0) &&
                  AT(assay_outcome_sink, state, 8) && AT(assay_outcome_sink, accept, 16),
              "assay_outcome_sink");
static_assert(sizeof(assay_filter) >= 32 && AT(assay_filter, size, 0) &&
                  AT(assay_filter, prepare, 8) && AT(assay_filter, load, 16) &&
                  AT(assay_filter, run, 24),
              "assay_filter");

static_assert(ASSAY_ABI_VERSION == 1, "abi codes");
static_assert(ASSAY_OK == 0 && ASSAY_STOPPED == 1 && ASSAY_FAILED == 2, "status codes");
static_assert(ASSAY_SEVERITY_ERROR == 1 && ASSAY_SEVERITY_WARNING == 2 &&
                  ASSAY_SEVERITY_UNCHECKED == 3,
              "severity codes");
static_assert(ASSAY_INPUT_PADDING == 128, "input codes");
static_assert(ASSAY_EVENT_NULL == 0 && ASSAY_EVENT_FALSE == 1 && ASSAY_EVENT_TRUE == 2 &&
                  ASSAY_EVENT_NUMBER == 3 && ASSAY_EVENT_STRING == 4 &&
                  ASSAY_EVENT_ARRAY_BEGIN == 5 && ASSAY_EVENT_ARRAY_END == 6 &&
                  ASSAY_EVENT_OBJECT_BEGIN == 7 && ASSAY_EVENT_OBJECT_END == 8 &&
                  ASSAY_EVENT_IS_COPY == 1 && ASSAY_EVENT_IS_DATETIME == 2 &&
                  ASSAY_EVENT_MASKED_SCALAR == 9 && ASSAY_EVENT_MASKED_CONTAINER == 10 &&
                  ASSAY_EVENT_KEY_IS_INTEGER == 4,
              "event codes");
static_assert(ASSAY_CELL_NULL == 0 && ASSAY_CELL_UNTYPED == 1 && ASSAY_CELL_TEXT == 2 &&
                  ASSAY_CELL_NUMBER == 3 && ASSAY_CELL_BOOLEAN == 4 && ASSAY_CELL_DATETIME == 5 &&
                  ASSAY_CELL_ERROR == 6 && ASSAY_CELL_JSON == 7,
              "cell codes");
static_assert(ASSAY_PLACES_ARE_OFFSETS == 0 && ASSAY_PLACES_ARE_ROWS == 1, "places codes");
static_assert(ASSAY_EDIT_SYNTAX == 1 && ASSAY_EDIT_GUESS == 2 && ASSAY_EDIT_LOSS == 3,
              "edit codes");
static_assert(ASSAY_SCHEMA_TYPES == 1 && ASSAY_SCHEMA_DEFAULT == 2 && ASSAY_SCHEMA_REQUIRED == 3 &&
                  ASSAY_SCHEMA_PROPERTIES == 4 && ASSAY_SCHEMA_MEMBER == 5 &&
                  ASSAY_SCHEMA_BARS == 6 && ASSAY_SCHEMA_ITEM == 7 && ASSAY_SCHEMA_ALL_OF == 8 &&
                  ASSAY_SCHEMA_ANY_OF == 9 && ASSAY_SCHEMA_ONE_OF == 10 && ASSAY_SCHEMA_IF == 11 &&
                  ASSAY_SCHEMA_THEN == 12 && ASSAY_SCHEMA_ELSE == 13 &&
                  ASSAY_SCHEMA_DEPENDENT == 14,
              "schema codes");
static_assert(ASSAY_DOCUMENT_IS_LIST == 1 && ASSAY_DOCUMENT_GATHERS_KEYS == 2, "document codes");
static_assert(ASSAY_OUTCOME_TEXT == 1 && ASSAY_OUTCOME_ERROR == 2 && ASSAY_OUTCOME_REFUSED == 3 &&
                  ASSAY_OUTCOME_MASKED == 4,
              "outcome codes");
