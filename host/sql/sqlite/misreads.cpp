#include "sql/sqlite/misreads.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::sql {

void Misreads::warn(tables::Warning warning) {
  if (std::ranges::none_of(warnings_, [&](const tables::Warning& earlier) {
        return earlier.code == warning.code && earlier.column == warning.column;
      })) {
    warnings_.push_back(std::move(warning));
  }
}

void Misreads::stop(tables::Warning warning) {
  if (!is_rule_) {
    fail("{}; {}", warning.message, warning.help);
  }
  warn(std::move(warning));
}

std::string Misreads::describe(std::string_view value, const std::set<std::string>& columns) const {
  constexpr size_t longest_quote = 40;
  return (may_quote_ ? fmt::format("'{}'", printable(cut_to_bytes(value, longest_quote)))
                     : "a value") +
         (columns.empty() ? "" : " in `" + join({columns.begin(), columns.end()}, "` or `") + '`');
}

} // namespace assay::sql
