// Aggregates over whole classes of rows; see folding.hpp.
#pragma once

#include "sql/functions.hpp"
#include "sql/measure.hpp"
#include "sql/row_classes.hpp"

namespace assay::sql {

// One call of count, sum, avg, total or a Statistic.
struct Aggregate {
  std::string function;
  std::optional<Measure> measure{};         // none for count(*) and count(DISTINCT column)
  const tables::Column* distinct = nullptr; // that column
};

class ClassAggregates {
public:
  ClassAggregates(Classes classes, std::vector<Aggregate> aggregates);

  // 0 for a row that SQLite sees only for its min or max.
  uint32_t class_led_by(int64_t rowid) const;
  // The aggregate at `index`, of all rows in the classes of `group`.
  Value result(size_t index, const std::vector<uint32_t>& group);

private:
  struct Total {
    double sum = 0;
    int64_t count = 0;
  };
  // What is worked out for one aggregate when a group first needs it.
  struct Work {
    Aggregate call;
    std::vector<Total> totals{};    // by class
    std::vector<double> values{};   // by row
    std::vector<uint64_t> met_in{}; // by code: the latest count that met it
    uint64_t counts = 0;
  };

  template <typename Use> void each_block(Measure& measure, Use use) const;
  const Buckets& members();
  Rows rows_in_order(const std::vector<uint32_t>& group);
  std::vector<double> numbers_of(Work& work, const std::vector<uint32_t>& group);
  void total_classes(Work& work) const;
  int64_t count_distinct(Work& work, const std::vector<uint32_t>& group);

  Classes classes_;
  std::vector<Work> works_;
  std::optional<Buckets> members_;
};

} // namespace assay::sql
