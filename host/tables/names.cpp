#include "tables/names.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

namespace assay::tables {

std::vector<ColumnName> name_columns(const std::vector<ColumnMask>& plan) {
  std::unordered_set<std::string> reserved;
  for (const ColumnMask& column : plan) {
    reserved.insert(ascii_lower(trim(column.name)));
  }
  std::unordered_set<std::string> seen;
  std::unordered_map<std::string, size_t> last_numbers;
  std::vector<ColumnName> columns;
  for (const ColumnMask& column : plan) {
    const std::string given(trim(column.name));
    const std::string base = given.empty() ? fmt::format("column_{}", columns.size() + 1) : given;
    std::string name = base;
    // A name that the file has is never taken by one that is made up.
    if (!(given.empty() ? reserved : seen).insert(ascii_lower(base)).second) {
      size_t& number = last_numbers.emplace(ascii_lower(base), 1).first->second;
      do {
        name = fmt::format("{}_{}", base, ++number);
      } while (!reserved.insert(ascii_lower(name)).second);
    }
    columns.push_back({name, column.is_whole(), std::nullopt, column});
  }
  return columns;
}

std::vector<std::string> repeated_names(const std::vector<std::string>& written) {
  std::unordered_map<std::string_view, size_t> uses;
  std::vector<std::string> repeated;
  for (const std::string& name : written) {
    if (!trim(name).empty() && ++uses[trim(name)] == 2) {
      repeated.emplace_back(trim(name));
    }
  }
  return repeated;
}

} // namespace assay::tables
