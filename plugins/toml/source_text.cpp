#include "toml/source_text.hpp"

#include "common/utf8.hpp"

#include <algorithm>

namespace assay::toml_format {

Offsets::Offsets(std::string_view bytes) : bytes_(bytes), line_starts_{0} {
  uint64_t characters = 0;
  for (size_t at = common::bom_size(bytes); at < bytes.size(); ++at) {
    if (!common::is_continuation(bytes[at]) && characters++ % stride == 0) {
      marks_.push_back(at);
    }
    if (bytes[at] == '\n') {
      line_starts_.push_back(characters);
    }
  }
}

uint64_t Offsets::at(uint64_t line, uint64_t column) const {
  if (line == 0 || column == 0 || line > line_starts_.size()) {
    return bytes_.size();
  }
  const uint64_t character = line_starts_[line - 1] + column - 1;
  uint64_t offset = character / stride < marks_.size() ? marks_[character / stride] : bytes_.size();
  for (uint64_t left = character % stride; left > 0; --left) {
    offset = common::character_boundary(bytes_, offset + 1);
  }
  return offset;
}

size_t string_end(std::string_view bytes, size_t begin) {
  const char quote = bytes[begin];
  const std::string_view triple = quote == '"' ? R"(""")" : "'''";
  const bool multiline = bytes.substr(begin).starts_with(triple);
  for (size_t at = begin + (multiline ? triple.size() : 1); at < bytes.size(); ++at) {
    if (bytes[at] == '\\' && quote == '"') {
      ++at;
    } else if (!multiline && (bytes[at] == quote || bytes[at] == '\n')) {
      return at + 1;
    } else if (multiline && bytes.substr(at).starts_with(triple)) {
      // The text itself may end in one or two quotes.
      return std::min(bytes.find_first_not_of(quote, at), bytes.size());
    }
  }
  return bytes.size();
}

size_t word_end(std::string_view bytes, size_t begin) {
  return std::min(bytes.find_first_of(" \t\r\n,]}#", begin), bytes.size());
}

Nesting measure_nesting(std::string_view bytes, size_t limit) {
  Nesting nesting;
  bool in_value = false;
  std::vector<size_t> open{0};
  size_t depth = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    switch (bytes[at]) {
    case '"':
    case '\'':
      at = string_end(bytes, at) - 1;
      break;
    case '#':
      at = std::min(bytes.find('\n', at), bytes.size()) - 1;
      break;
    case '.':
      ++depth;
      nesting.key_dots += in_value ? 0 : 1;
      break;
    case '=':
      // In an inline table, only now is it plain that the dots were a key's.
      nesting.key_dots += in_value ? depth - open.back() : 0;
      in_value = true;
      break;
    case '[':
    case '{':
      open.push_back(++depth);
      break;
    case ']':
    case '}':
      open.resize(std::max<size_t>(open.size() - 1, 1));
      [[fallthrough]];
    case ',':
    case '\n':
      depth = open.back();
      in_value = in_value && open.size() > 1;
      break;
    default:
      break;
    }
    if (depth > limit) {
      nesting.too_deep_at = at;
      break;
    }
  }
  return nesting;
}

} // namespace assay::toml_format
