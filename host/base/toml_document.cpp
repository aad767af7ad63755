#include "base/toml_document.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <toml++/toml.h>

#include <algorithm>

namespace assay {
namespace {

// toml++ overflows its stack on a key with very many dotted parts.
constexpr ptrdiff_t max_dots_per_line = 2000;

Json convert(const toml::node& node, const std::string& key, TomlDocument& document) {
  document.lines[key] = node.source().begin.line;
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [name, value] : *table) {
      entries.emplace_back(&name, &value);
    }
    std::sort(entries.begin(), entries.end(), [](const auto& left, const auto& right) {
      return left.first->source().begin < right.first->source().begin;
    });
    Json object = Json::object();
    for (const auto& [name, value] : entries) {
      const std::string child = fmt::format("{}{}{}", key, key.empty() ? "" : ".", name->str());
      object.set(name->str(), convert(*value, child, document));
    }
    return object;
  }
  if (const auto* array = node.as_array()) {
    Json items = Json::array();
    for (const toml::node& item : *array) {
      items.push(convert(item, fmt::format("{}[{}]", key, items.items().size()), document));
    }
    return items;
  }
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* integer = node.as_integer()) {
    return integer->get();
  }
  if (const auto* real = node.as_floating_point()) {
    return real->get();
  }
  const auto* truth = node.as_boolean();
  return truth != nullptr ? Json(truth->get()) : Json();
}

} // namespace

TomlDocument TomlDocument::parse(std::string_view text, const std::string& origin) {
  for (const std::string& line : split(text, '\n')) {
    if (std::count(line.begin(), line.end(), '.') > max_dots_per_line) {
      fail("{}: a line has more than {} dots; split it", origin, max_dots_per_line);
    }
  }
  try {
    TomlDocument document;
    document.root = convert(toml::parse(text), "", document);
    return document;
  } catch (const toml::parse_error& error) {
    fail("{}:{}:{}: not valid TOML: {}", origin, error.source().begin.line,
         error.source().begin.column, error.description());
  }
}

} // namespace assay
