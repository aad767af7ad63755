#include "yaml/templates.hpp"

#include "common/pasted_text.hpp"
#include "common/utf8.hpp"

#include <algorithm>
#include <array>

namespace assay::yaml {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string_view after_any(std::string_view text, std::string_view skipped) {
  return text.substr(std::min(text.find_first_not_of(skipped), text.size()));
}

// A bare `{{ name }}` does not count: Ansible reads its YAML first, and there that is a mistake.
bool starts_with_tag(std::string_view text) {
  constexpr std::array openers{"{{-", "{% ", "{%-", "{%+", "{# ", "{#-", "<% ", "<%=", "<%-"};
  constexpr std::array actions{".",         "$",         "/*",     "(",       "if ",     "else",
                               "end ",      "end}",      "range ", "with ",   "define ", "block ",
                               "include ",  "template ", "tpl ",   "toYaml ", "toJson ", "printf ",
                               "required ", "default ",  "quote ", "index ",  "fail "};
  const auto starts_with_any = [](std::string_view rest, const auto& starts) {
    return std::ranges::any_of(starts, [&](const char* start) { return rest.starts_with(start); });
  };
  return starts_with_any(text, openers) ||
         (text.starts_with("{{") && starts_with_any(after_any(text.substr(2), " "), actions));
}

// `${{ ... }}`, of GitHub Actions and Azure Pipelines, is plain text to YAML.
bool holds_tag(std::string_view line) {
  for (size_t at = line.find_first_of("{<"); at != npos; at = line.find_first_of("{<", at + 1)) {
    if (starts_with_tag(line.substr(at)) && !line.substr(0, at).ends_with('$')) {
      return true;
    }
  }
  return false;
}

// What follows a line's dashes, and what follows its key.
std::array<std::string_view, 2> nodes_of(std::string_view line) {
  const std::string_view entry = after_any(line, " \t-");
  const size_t colon = entry.starts_with('#') ? npos : entry.find(": ");
  return {entry, colon == npos ? entry : after_any(entry.substr(colon + 1), " ")};
}

bool has_tag_as_node(std::string_view text) {
  text.remove_prefix(common::bom_size(text));
  size_t block_indent = npos; // of the line that began the block scalar in hand
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const size_t indent = line.find_first_not_of(" \r");
    if (indent == npos || indent > block_indent) {
      continue;
    }
    const auto [entry, value] = nodes_of(line);
    if (starts_with_tag(entry) || starts_with_tag(value)) {
      return true;
    }
    block_indent = value.starts_with('|') || value.starts_with('>') ? indent : npos;
  }
  return false;
}

} // namespace

bool is_template(std::string_view bytes, uint64_t offset) {
  return holds_tag(common::lines_at(bytes, offset)) ||
         has_tag_as_node({bytes.begin(), common::lines_at(bytes, offset, 1).end()});
}

} // namespace assay::yaml
