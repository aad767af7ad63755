// SQL compares times as text, which is wrong unless both are written alike.
#pragma once

#include "base/json.hpp"
#include "sql/sql_text.hpp"

namespace assay::sql {

class TimeFormWatch {
public:
  // The text must outlive it.
  explicit TimeFormWatch(const SqlText& text);

  // Warns of each column that the statement compares, if it has times of another form too.
  void warn(const Json& columns, Json& receipt);

private:
  bool compares(std::string_view column) const;

  const SqlText& text_;
  std::set<std::string> forms_; // as `TimeForm::pattern` gives them
};

} // namespace assay::sql
