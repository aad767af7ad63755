#include "sql/wrong_names.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <sqlite3.h>

#include <algorithm>

namespace assay::sql {
namespace {

constexpr size_t names_listed = 40;

std::string suggestions(const std::string& wrong, std::vector<std::string> names,
                        std::string_view noun) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  std::vector<std::string> nearest = nearest_names(wrong.substr(wrong.rfind('.') + 1), names, 3);
  const bool has_more = names.size() > names_listed;
  names.resize(std::min(names.size(), names_listed));
  std::ranges::transform(names, names.begin(), spelled);
  std::ranges::transform(nearest, nearest.begin(), spelled);
  return (names.empty()
              ? ""
              : fmt::format("; the {} are: {}{}", noun, join(names, ", "), has_more ? ", …" : "")) +
         (nearest.empty() ? "" : fmt::format("; did you mean {}?", join(nearest, " or ")));
}

} // namespace

std::string spelled(const std::string& name) {
  const SqlText text(name);
  const bool is_plain = text.size() == 1 && text[0].kind == Token::Kind::word &&
                        text[0].value == name &&
                        sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  return is_plain ? name : quote_identifier(name);
}

void fail_as_no_table(const std::string& name, const std::vector<std::string>& tables) {
  fail("no such table: {}{}", name, suggestions(name, tables, "tables"));
}

void fail_as_no_column(const std::string& name, const std::vector<std::string>& columns,
                       const SqlText& statement) {
  const bool is_quoted = statement.text().find('"' + name + '"') != std::string::npos;
  fail("no such column: {}{}{}", name, is_quoted ? " (text goes in single quotes)" : "",
       suggestions(name, columns, "columns"));
}

} // namespace assay::sql
