#include "servers/conditions.hpp"

#include "base/text.hpp"
#include "masks/cell_masker.hpp"
#include "servers/dialect.hpp"
#include "tables/stored_hints.hpp"

#include <assay/plugin.hpp>
#include <assay/spelling.hpp>

#include <fmt/core.h>

namespace assay::servers {
namespace {

using Kind = sdk::DataType::Kind;
using tables::Hint;

// It holds any number that a hint can have.
constexpr sdk::DataType any_number{Kind::decimal, 16, 18, 38};

class ColumnTests {
public:
  ColumnTests(const tables::ColumnName& column, const Mask& mask)
      : column_(column), name_(quoted_name(column.declared->name)),
        is_string_(!column.declared->is_spelled), type_(column.stored_type.value_or(any_number)),
        masker_(mask, column.mask) {
    // It is a common key, and every server spells it as it arrives here.
    if (column.declared->type == "uuid") {
      name_ = fmt::format("CAST({} AS varchar)", name_);
      is_string_ = true;
    }
  }

  void add(const Hint& hint, std::vector<std::string>& tests) {
    if (hint.comparison == Hint::Comparison::one_of) {
      add_list(hint, tests);
      return;
    }
    tables::StoredHints stored;
    stored.add(hint, type_);
    for (const assay_hint& test : stored.all()) {
      const bool is_equal = test.comparison == ASSAY_HINT_EQUAL;
      if (test.comparison == ASSAY_HINT_IS_NULL || test.comparison == ASSAY_HINT_NOT_NULL) {
        add_null_test(test.comparison == ASSAY_HINT_IS_NULL, tests);
        continue;
      }
      // A server orders text by its own collation.
      if (const auto value = literal(test); value && (is_equal || type_.kind != Kind::text)) {
        const char* bound = test.comparison == ASSAY_HINT_AT_LEAST ? ">=" : "<=";
        tests.push_back(fmt::format("{} {} {}", name_, is_equal ? "=" : bound, *value));
      }
    }
  }

private:
  // To a server, a record is neither if only some of its fields are NULL. And a NaN among numbers
  // of no fixed type is NULL only here.
  void add_null_test(bool is_null, std::vector<std::string>& tests) const {
    if (!column_.declared->is_spelled && column_.stored_type) {
      tests.push_back(name_ + (is_null ? " IS NULL" : " IS NOT NULL"));
    }
  }

  void add_list(const Hint& hint, std::vector<std::string>& tests) {
    std::vector<std::string> literals;
    for (const std::string& value : hint.values) {
      tables::StoredHints stored;
      stored.add({.value = value, .is_text = hint.is_text}, type_);
      const bool is_exact =
          stored.all().size() == 1 && stored.all()[0].comparison == ASSAY_HINT_EQUAL;
      const std::optional<std::string> written = is_exact ? literal(stored.all()[0]) : std::nullopt;
      if (!written) {
        return;
      }
      literals.push_back(*written);
    }
    tests.push_back(literals.empty() ? "1 = 0"
                                     : fmt::format("{} IN ({})", name_, join(literals, ", ")));
  }

  // Whether a cell equals this text after masking exactly if it did before.
  bool is_left_by_masks(const std::string& text) {
    std::string hidden;
    return column_.mask.extent == ColumnMask::Extent::none ||
           (text.find(Pseudonymizer::token_prefix) == std::string::npos &&
            text.find(Mask::placeholder) == std::string::npos && !masker_.hide(text, hidden));
  }

  // Servers differ in where NaN sorts, so floating point has none.
  std::optional<std::string> literal(const assay_hint& test) {
    std::string text;
    sdk::spell(type_, sdk::view(test.value), text);
    switch (type_.kind) {
    case Kind::integer:
    case Kind::unsigned_integer:
    case Kind::decimal:
      return text;
    case Kind::date:
      return "DATE " + quoted_text(text);
    case Kind::timestamp:
      text[text.find('T')] = ' ';
      return "TIMESTAMP " + quoted_text(text.substr(0, text.find('Z')));
    case Kind::text:
      return is_string_ && is_utf8(text) && text.find('\0') == std::string::npos &&
                     is_left_by_masks(text)
                 ? std::optional(quoted_text(text))
                 : std::nullopt;
    default:
      return std::nullopt;
    }
  }

  const tables::ColumnName& column_;
  std::string name_;
  bool is_string_;
  sdk::DataType type_;
  CellMasker masker_;
};

} // namespace

std::string where_clause(const std::vector<Hint>& hints,
                         const std::vector<tables::ColumnName>& columns, const Mask& mask) {
  std::vector<std::string> tests;
  for (const Hint& hint : hints) {
    if (const tables::ColumnName& column = columns.at(hint.column); !column.masked) {
      ColumnTests(column, mask).add(hint, tests);
    }
  }
  return tests.empty() ? "" : " WHERE " + join(tests, " AND ");
}

} // namespace assay::servers
