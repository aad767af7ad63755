// The argument of an aggregate, worked out for many rows at once exactly as SQLite would.
#pragma once

#include "sql/sql_text.hpp"
#include "sql/virtual_table.hpp"

namespace assay::sql {

// The index of the table's column that this token names.
std::optional<size_t> column_named(const VirtualTable& table, const Token& token);
// That column, if it is loaded and the token can mean nothing else.
const tables::Column* loaded_column(const VirtualTable& table, const Token& token);

// Columns and numbers joined by + - * /. Every value is a double, and NULL is NaN.
class Measure {
public:
  static constexpr size_t block_rows = 1024;

  // Nothing for any other expression, or if doubles might give another sum than SQLite's. With
  // `only_presence`, a column of any type will do.
  static std::optional<Measure> parse(Connection& connection, const VirtualTable& table,
                                      const SqlText& text, TokenRange range, bool only_presence);

  bool is_integer() const { return is_integer_; }
  // The values of `count` rows, at most a block, from `first` on. They last until the next call.
  std::span<const double> evaluate(size_t first, size_t count);

private:
  class Parser;

  struct Step {
    char operation; // 'c' for a column, 'n' for a number, or an operator
    const tables::Column* column = nullptr;
    std::vector<double> values{}; // of the column's entries, or the one number
  };

  std::vector<Step> steps_; // in postfix order
  bool is_integer_ = false;
  std::vector<double> stack_;
};

} // namespace assay::sql
