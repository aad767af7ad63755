#include "xlsx/strings.hpp"

#include <charconv>

namespace assay::xlsx {
namespace {

constexpr size_t escape_size = std::string_view("_x000D_").size();

std::optional<char32_t> escaped_unit(std::string_view text) {
  uint16_t unit = 0;
  const bool is_escape = text.size() >= escape_size && text.starts_with("_x") && text[6] == '_' &&
                         std::from_chars(&text[2], &text[6], unit, 16).ptr == &text[6];
  return is_escape ? std::optional<char32_t>(unit) : std::nullopt;
}

struct Events : xml::Handler {
  static constexpr size_t item_depth = 2;

  void start(const xml::Tag& tag) {
    if (tag.depth == item_depth) {
      in_item = tag.name.local() == "si";
    }
    in_text = table != nullptr && in_item && tag.depth > item_depth &&
              runs.starts_text(tag.name.local(), tag.depth - item_depth);
  }

  void text(std::string_view raw, xml::Written written) {
    if (in_text) {
      package::append_text(table->buffer(), raw, written);
    }
  }

  void end(size_t depth, const char* /*at*/) {
    in_text = false;
    if (depth == item_depth && in_item) {
      ++count;
      if (table != nullptr) {
        unescape(table->buffer(), table->text_begin());
        table->end_text();
      }
    }
  }

  grid::SharedStrings* table;
  size_t count = 0;
  TextRuns runs{};
  bool in_item = false;
  bool in_text = false;
};

} // namespace

void unescape(std::string& text, size_t begin) {
  begin = text.find("_x", begin);
  if (begin == std::string::npos) {
    return;
  }
  const std::string written = text.substr(begin);
  text.resize(begin);
  for (std::string_view rest = written; !rest.empty();) {
    const auto unit = escaped_unit(rest);
    if (unit && (*unit < 0xD800 || *unit > 0xDFFF)) {
      xml::append_utf8(text, *unit);
      rest.remove_prefix(escape_size);
      continue;
    }
    const char32_t low =
        unit && *unit < 0xDC00 ? escaped_unit(rest.substr(escape_size)).value_or(0) : 0;
    if (low >= 0xDC00 && low <= 0xDFFF) {
      xml::append_utf8(text, 0x10000 + ((*unit - 0xD800) << 10U) + (low - 0xDC00));
      rest.remove_prefix(2 * escape_size);
    } else {
      text += rest.front();
      rest.remove_prefix(1);
    }
  }
}

std::optional<size_t> read_shared_strings(const Package& package, const Part& part,
                                          grid::SharedStrings* table) {
  Events events{{}, table};
  return package.read(part, events) ? std::optional(events.count) : std::nullopt;
}

} // namespace assay::xlsx
