#include "yaml/raw_events.hpp"

#include <libfyaml.h>

namespace assay::yaml {
namespace {

fy_diag* silent_diagnostics() {
  fy_diag_cfg settings{};
  settings.output_fn = [](fy_diag*, void*, const char*, size_t) {};
  settings.level = FYET_ERROR;
  settings.module_mask = ~0U;
  fy_diag* diagnostics = fy_diag_create(&settings);
  if (diagnostics == nullptr) {
    throw std::bad_alloc();
  }
  fy_diag_set_collect_errors(diagnostics, true);
  return diagnostics;
}

} // namespace

RawEvents::RawEvents(std::string_view text, FlowIndent indent)
    : diagnostics_(silent_diagnostics(), fy_diag_unref), parser_(nullptr, fy_parser_destroy) {
  fy_parse_cfg settings{};
  settings.flags = static_cast<fy_parse_cfg_flags>(
      FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_DEFAULT_VERSION_1_2 |
      (indent == FlowIndent::free ? FYPCF_SLOPPY_FLOW_INDENTATION : 0));
  settings.diag = diagnostics_.get();
  parser_.reset(fy_parser_create(&settings));
  if (!parser_ ||
      fy_parser_set_string(parser_.get(), text.empty() ? "" : text.data(), text.size()) != 0) {
    throw std::bad_alloc();
  }
}

RawEvents::~RawEvents() { fy_parser_event_free(parser_.get(), event_); }

fy_event* RawEvents::next() {
  fy_parser_event_free(parser_.get(), event_);
  ++count_;
  return event_ = fy_parser_parse(parser_.get());
}

} // namespace assay::yaml
