// The words of Trino's SQL: what can be told of a statement before the server sees it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay::trino {

std::string lower_case(std::string_view text);

class Words {
public:
  // `sql` must outlast it.
  explicit Words(std::string_view sql);

  // Without the semicolon at its end, which Trino does not take.
  std::string_view statement() const { return statement_; }
  // Why it is not one query, or nothing.
  std::string_view effect() const;
  // What it uses that the server's record of a query does not show, or nothing.
  std::string hidden_read() const;
  // Whether it is surely one SELECT of plain columns, under their own names.
  bool only_copies_columns() const;

private:
  std::string_view word(size_t index) const;

  std::string_view statement_;
  // In lower case. A string or a quoted name has its quotes.
  std::vector<std::string> words_;
};

} // namespace assay::trino
