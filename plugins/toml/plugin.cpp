#include "common/utf8.hpp"
#include "toml/faults.hpp"
#include "toml/source_text.hpp"

#include <assay/reader.hpp>
#include <assay/validator.hpp>
#include <toml++/toml.h>

#include <algorithm>

namespace assay::toml_format {
namespace {

// toml++ refuses values nested past 256, and overflows its stack on a key of very many parts.
constexpr size_t max_depth = 250;

// Reports a finding before it returns nothing.
std::optional<toml::table> parse(const sdk::Call& call) {
  const std::string_view bytes = call.bytes();
  if (bytes.size() > call.count_setting("max_bytes")) {
    call.unchecked({.code = "toml.size-limit",
                    .message = "the file is larger than the limit for TOML, which is read whole",
                    .help = "raise max_bytes under [plugins.toml] in the policy"});
    return std::nullopt;
  }
  if (!common::require_utf8(call)) {
    return std::nullopt;
  }
  const Nesting nesting = measure_nesting(bytes, max_depth);
  if (nesting.too_deep_at != std::string_view::npos) {
    call.unchecked({.code = "toml.depth-limit",
                    .message = "dotted keys and brackets nest more than 250 deep",
                    .help = "flatten the data, or look for brackets that are never closed",
                    .offset = nesting.too_deep_at});
    return std::nullopt;
  }
  // For each dot, toml++ searches a list of the tables that earlier dots made.
  if (nesting.key_dots > call.count_setting("max_key_dots")) {
    call.unchecked({.code = "toml.key-limit",
                    .message = "keys and headers have more dots than the limit",
                    .help = "raise max_key_dots under [plugins.toml] in the policy"});
    return std::nullopt;
  }
  if (bytes.empty()) {
    call.warning({.code = "toml.empty",
                  .message = "the file is empty",
                  .help = "if it should hold something, restore it"});
  }
  try {
    return toml::parse(bytes);
  } catch (const toml::parse_error& error) {
    const toml::source_position place = error.source().begin;
    report_fault(call, error.description(), Offsets(bytes).at(place.line, place.column));
    return std::nullopt;
  }
}

class Emitter {
public:
  Emitter(const sdk::Call& call, sdk::EventWriter& events)
      : bytes_(call.bytes()), offsets_(bytes_), events_(events) {}

  void emit(const toml::node& node, const toml::key* key) {
    const uint64_t begin = offset(node.source().begin);
    assay_event event{0, 0, {}, {}, begin, begin, begin};
    if (key != nullptr) {
      event.key = sdk::text(key->str());
      event.key_begin = offset(key->source().begin);
    }
    if (node.is_value()) {
      describe_scalar(node, event);
      events_.add(event);
      return;
    }
    const uint64_t bracket = has_brackets(node) ? 1 : 0;
    event.kind = node.is_table() ? ASSAY_EVENT_OBJECT_BEGIN : ASSAY_EVENT_ARRAY_BEGIN;
    event.end += bracket;
    events_.add(event);
    emit_children(node);
    const uint64_t end = bracket > 0 ? closing_bracket(begin) + 1 : std::max(begin, last_end_);
    const uint32_t kind = node.is_table() ? ASSAY_EVENT_OBJECT_END : ASSAY_EVENT_ARRAY_END;
    events_.add({kind, 0, {}, {}, end - bracket, end, end - bracket});
    last_end_ = end;
  }

private:
  static bool has_brackets(const toml::node& node) {
    if (const toml::table* table = node.as_table()) {
      return table->is_inline();
    }
    const toml::array& array = *node.as_array();
    return array.empty() || !array.front().is_table() || has_brackets(array.front());
  }

  void emit_children(const toml::node& node) {
    last_end_ = 0;
    if (const toml::array* array = node.as_array()) {
      for (const toml::node& item : *array) {
        emit(item, nullptr);
      }
      return;
    }
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [name, value] : *node.as_table()) {
      members.emplace_back(&name, &value);
    }
    std::sort(members.begin(), members.end(), [](const auto& left, const auto& right) {
      return left.first->source().begin < right.first->source().begin;
    });
    uint64_t furthest = 0;
    for (const auto& [name, value] : members) {
      emit(*value, name);
      furthest = std::max(furthest, last_end_);
    }
    last_end_ = furthest;
  }

  // Only commas, blanks and comments lie between the last child and the bracket.
  uint64_t closing_bracket(uint64_t opening) const {
    size_t at = bytes_.find_first_of("]}#", std::max(opening, last_end_));
    while (bytes_.at(at) == '#') {
      at = bytes_.find_first_of("]}#", bytes_.find('\n', at));
    }
    return at;
  }

  void describe_scalar(const toml::node& node, assay_event& event) {
    constexpr size_t date_size = 10;
    // A space may part a date from its time.
    const size_t skipped = node.is_date_time() ? date_size + 1 : 0;
    last_end_ = event.end = node.is_string() ? string_end(bytes_, event.begin)
                                             : word_end(bytes_, event.begin + skipped);
    if (const auto* text = node.as_string()) {
      event.kind = ASSAY_EVENT_STRING;
      event.text = sdk::text(text->get());
      return;
    }
    if (const auto* truth = node.as_boolean()) {
      event.kind = truth->get() ? ASSAY_EVENT_TRUE : ASSAY_EVENT_FALSE;
      return;
    }
    std::string text(bytes_.substr(event.begin, event.end - event.begin));
    event.kind = node.is_number() ? ASSAY_EVENT_NUMBER : ASSAY_EVENT_STRING;
    if (const auto* integer = node.as_integer()) {
      text = std::to_string(integer->get());
    } else if (node.is_floating_point()) {
      std::erase(text, '_');
      text.erase(0, text.starts_with('+') || text == "-nan" ? 1 : 0);
    } else {
      event.flags = ASSAY_EVENT_IS_DATETIME;
      std::replace(text.begin(), text.end(), 'z', 'Z');
      if (node.is_date_time()) {
        text.at(date_size) = 'T';
      }
    }
    event.text = events_.keep(text);
  }

  uint64_t offset(toml::source_position place) const {
    return offsets_.at(place.line, place.column);
  }

  std::string_view bytes_;
  Offsets offsets_;
  sdk::EventWriter& events_;
  uint64_t last_end_ = 0; // of the value last emitted
};

void validate(const sdk::Call& call) { parse(call); }

void read(const sdk::Call& call, sdk::EventWriter& events) {
  if (const auto root = parse(call)) {
    Emitter(call, events).emit(*root, nullptr);
    events.flush(); // while the table still holds the text
  }
}

} // namespace
} // namespace assay::toml_format

ASSAY_MANIFEST(R"(
name = "toml"
description = "Checks and reads TOML 1.0"
codes = ["toml.datetime", "toml.depth-limit", "toml.duplicate-key", "toml.empty", "toml.escape",
         "toml.key-limit", "toml.number", "toml.size-limit", "toml.string", "toml.syntax",
         "toml.truncated", "toml.unsupported", "toml.value"]

[formats.toml]
extensions = [".toml"]
text = true
offers = ["validator", "reader"]
proves = "The file is TOML 1.0, with each key defined once; a file cut at a line end may still pass."
advice = "Correct the text at the place shown."

[settings.max_bytes]
default = 16777216
description = "A larger file is left unchecked."

[settings.max_key_dots]
default = 200000
description = "A file with more dots in its keys and headers is left unchecked."
)");

ASSAY_OFFERS(assay::sdk::validator<assay::toml_format::validate>("toml"),
             assay::sdk::reader<assay::toml_format::read>("toml"))
