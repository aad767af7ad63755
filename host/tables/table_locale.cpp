#include "tables/table_locale.hpp"

#include "tables/jobs.hpp"

#include <set>

namespace assay::tables {
namespace {

constexpr uint64_t rows_to_read = 2000;

} // namespace

Locale TableLocale::get() {
  const std::lock_guard lock(mutex_);
  if (!locale_) {
    locale_ = read();
  }
  return *locale_;
}

Locale TableLocale::read() const {
  std::vector<uint32_t> columns;
  for (uint32_t index = 0; index < names_.size(); ++index) {
    if (!names_[index].masked) {
      columns.push_back(index);
    }
  }
  const TypingOptions no_options;
  std::vector<ColumnSurvey> surveys(columns.size(), ColumnSurvey(no_options));
  uint64_t rows = 0;
  const auto survey = [&](const assay_batch& batch) {
    for (uint64_t row = 0; row < batch.rows && ++rows <= rows_to_read; ++row) {
      for (size_t slot = 0; slot < columns.size(); ++slot) {
        if (const assay_cell& cell = batch.columns[slot][row]; cell.kind != ASSAY_CELL_NULL) {
          surveys[slot].add(cell, 1);
        }
      }
    }
  };
  const auto provider = open_provider(context_, request_.file);
  if (provider->version() != version_) {
    fail_as_changed(request_.file.path);
  }
  provider->scan(
      {.table = request_.table, .columns = columns, .row_limit = rows_to_read, .in_order = true},
      survey);

  std::set<char> marks;
  std::set<DateOrder> orders;
  for (const ColumnSurvey& column : surveys) {
    marks.insert(column.locale().decimal_mark);
    orders.insert(column.locale().date_order);
  }
  marks.erase(0);
  orders.erase(DateOrder::unknown);
  return {marks.size() == 1 ? *marks.begin() : '\0',
          orders.size() == 1 ? *orders.begin() : DateOrder::unknown};
}

} // namespace assay::tables
