#include "sql/duckdb/group_keys.hpp"

#include "base/text.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

constexpr uint64_t fewest_rows = 100000;
constexpr uint32_t most_values = 254; // for codes of one byte

// A guess from the words, which saves binding most other statements twice.
bool stands_alone(std::string_view name, const SqlText& text) {
  const std::string key = ascii_lower(name);
  for (size_t at = 0; at < text.size(); ++at) {
    const Token& before = text[text[at - 1].is(".") ? at - 3 : at - 1];
    const Token& after = text[at + 1];
    if (text[at].key == key &&
        (!(before.is("select") || before.is(",") || before.is("by")) ||
         (after.kind == Token::Kind::symbol && !after.is(",") && !after.is(";")))) {
      return false;
    }
  }
  return true;
}

} // namespace

std::vector<std::string> enum_values(const tables::Column& column, const SqlText& text) {
  std::vector<std::string> values;
  if (column.rows() < fewest_rows || column.entry_count() > most_values ||
      column.info().has_masked_keys || text.count("group") == 0 ||
      !stands_alone(column.name(), text)) {
    return values;
  }
  for (uint32_t code = 1; code < column.entry_count(); ++code) {
    if (values.emplace_back(column.entry(code).text).find('\0') != std::string::npos) {
      return {};
    }
  }
  std::ranges::sort(values);
  return values;
}

bool only_groups_and_sorts_enums(const Plan& plan) {
  return std::ranges::all_of(plan.uses(),
                             [](const Use& use) {
                               return type_id(use.expression) != "ENUM" ||
                                      (is_a(use.expression, "BOUND_REF") &&
                                       contains({"expressions", "groups", "orders"}, use.role));
                             }) &&
         // DESCRIBE, which would show the type, is planned as its answer.
         std::ranges::none_of(plan.operators(), [](const Json* node) {
           return kind_of(*node) == "LOGICAL_CHUNK_GET";
         });
}

} // namespace assay::sql::duckdb
