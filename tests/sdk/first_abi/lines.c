/* A plugin built on the frozen header, for lines of text in which `!` is an error. Its setting
 * `fault` makes it break one rule of the ABI. */
#include "assay.h"

#include <stdlib.h>
#include <string.h>

ASSAY_MANIFEST("name = 'lines'\n"
               "description = 'Lines without an exclamation mark'\n"
               "[formats.lines]\n"
               "extensions = ['.lines']\n"
               "text = true\n"
               "records = true\n"
               "offers = ['validator', 'reader', 'source']\n"
               "proves = 'Nobody shouts.'\n"
               "[repairs.lines_calm]\n"
               "description = 'Turns exclamation marks into full stops'\n"
               "formats = ['lines']\n"
               "[settings.fault]\n"
               "default = ''\n"
               "description = 'The rule to break'\n");

static assay_text text(const char* letters) { return (assay_text){letters, strlen(letters)}; }

static int has_fault(const assay_call* call, const char* name) {
  const assay_text fault = call->setting(call, text("fault"));
  return fault.size == strlen(name) && memcmp(fault.data, name, fault.size) == 0;
}

static uint64_t find(const assay_call* call, char letter, uint64_t from) {
  while (from < call->bytes.size && call->bytes.data[from] != letter) {
    ++from;
  }
  return from;
}

static assay_status validate(const assay_call* call) {
  const uint64_t size = call->bytes.size;
  volatile char* bytes = (volatile char*)call->bytes.data;
  if (call->progress(call, 0, 0) != ASSAY_OK && !has_fault(call, "deaf")) {
    return ASSAY_STOPPED;
  }
  if (has_fault(call, "crash") && size == 9) {
    abort();
  }
  while (has_fault(call, "hang")) {
  }
  if (has_fault(call, "scribble")) {
    bytes[0] = 0;
  }
  if (has_fault(call, "give up") && size == 0) {
    return ASSAY_FAILED;
  }
  call->fact(call, text("calm"), text(has_fault(call, "fact") ? "yes" : "true"));
  const assay_finding finding = {
      .size = sizeof finding,
      .severity = ASSAY_SEVERITY_ERROR,
      .code = text("lines.shout"),
      .message = has_fault(call, "quote") ? call->bytes : text("somebody shouts"),
      .offset = find(call, '!', 0) + (has_fault(call, "offset") ? size : 0)};
  if (find(call, '!', 0) < size || has_fault(call, "quote") ||
      (has_fault(call, "padding") && bytes[size] != 0) ||
      (has_fault(call, "overread") && bytes[size + ASSAY_INPUT_PADDING] != 0)) {
    call->report(call, &finding);
  }
  return ASSAY_OK;
}

static assay_status read_lines(const assay_call* call, const assay_event_sink* sink) {
  assay_status status = ASSAY_OK;
  for (uint64_t begin = 0, end = 0; begin < call->bytes.size && status == ASSAY_OK;
       begin = end + 1) {
    end = find(call, '\n', begin);
    const assay_event events[] = {
        {.kind = ASSAY_EVENT_OBJECT_BEGIN, .begin = begin, .end = begin, .key_begin = begin},
        {.kind = has_fault(call, "number") ? ASSAY_EVENT_NUMBER : ASSAY_EVENT_STRING,
         .key = text("line"),
         .text = {call->bytes.data + begin, end - begin},
         .begin = begin,
         .end = end,
         .key_begin = begin},
        {.kind = ASSAY_EVENT_OBJECT_END, .begin = end, .end = end, .key_begin = end}};
    status = sink->accept(sink->state, events, has_fault(call, "unclosed") ? 1 : 3);
  }
  return has_fault(call, "deaf reader") ? ASSAY_OK : status;
}

static assay_status open_source(const assay_call* call, void** handle) {
  *handle = (void*)call;
  return ASSAY_OK;
}

static assay_status tables(void* handle, const assay_text_sink* names) {
  (void)handle;
  return names->accept(names->state, text(""));
}

static assay_status columns(void* handle, uint32_t table, const assay_text_sink* names) {
  (void)handle, (void)table;
  return names->accept(names->state, text("line"));
}

static assay_status scan(void* handle, uint32_t table, const uint32_t* wanted, uint32_t count,
                         const assay_batch_sink* sink) {
  (void)table, (void)wanted;
  const assay_call* call = handle;
  assay_status status = ASSAY_OK;
  for (uint64_t begin = 0, end = 0; begin < call->bytes.size && status == ASSAY_OK;
       begin = end + 1) {
    end = find(call, '\n', begin);
    const assay_cell cell = {call->bytes.data + begin, end - begin, ASSAY_CELL_TEXT};
    const assay_cell* cells = &cell;
    const assay_batch batch = {.size = sizeof batch,
                               .rows = count == 0 && has_fault(call, "count") ? 0 : 1,
                               .columns = &cells,
                               .places = &begin};
    status = sink->accept(sink->state, &batch);
  }
  return status;
}

static void close_source(void* handle) { (void)handle; }

static assay_status propose(const assay_call* call, const assay_edit_sink* sink) {
  assay_status status = ASSAY_OK;
  for (uint64_t at = find(call, '!', 0); at < call->bytes.size && status == ASSAY_OK;
       at = find(call, '!', at + 1)) {
    const assay_edit edit = {sizeof edit, ASSAY_EDIT_SYNTAX, has_fault(call, "overlap") ? 0 : at,
                             at + 1,      text("."),         text("calmer")};
    status = sink->accept(sink->state, &edit, 1);
  }
  return status;
}

const void* assay_plugin_entry(const char* interface_id, const char* name) {
  static const assay_validator validator = {sizeof validator, validate};
  static const assay_reader reader = {.size = sizeof reader, .read = read_lines};
  static const assay_source source = {sizeof source, open_source, tables,
                                      columns,       scan,        close_source};
  static const assay_repair repair = {sizeof repair, propose};
  static const struct {
    const char* id;
    const char* name;
    const void* table;
  } offers[] = {{ASSAY_VALIDATOR_ID, "lines", &validator},
                {ASSAY_READER_ID, "lines", &reader},
                {ASSAY_SOURCE_ID, "lines", &source},
                {ASSAY_REPAIR_ID, "lines_calm", &repair}};
  for (size_t index = 0; index < sizeof offers / sizeof *offers; ++index) {
    if (strcmp(interface_id, offers[index].id) == 0 && strcmp(name, offers[index].name) == 0) {
      return offers[index].table;
    }
  }
  return NULL;
}
