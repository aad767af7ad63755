// The one type in which a writer gets a column of a result. Worker side.
#pragma once

#include "sql/query_job.hpp"

#include <assay/column_data.hpp>

namespace assay::exporting {

// The type is the engine's if every value fits it, or else text, so that none is changed. SQLite
// declares none, and there the values decide.
class ColumnForm {
public:
  explicit ColumnForm(const sql::ResultType& declared) : declared_(declared) {}

  // Every value is seen before the type is asked for.
  void see(const tables::Value& value);
  sdk::DataType type() const;
  // Whether values that are not text have to become text.
  bool falls_back_to_text() const;

  // `column` has `type()`.
  void append(const tables::Value& value, sdk::ColumnData& column) const;

private:
  bool holds(tables::Value::Kind kind) const {
    return (kinds_ >> static_cast<uint32_t>(kind) & 1U) != 0;
  }
  bool is_temporal() const;
  void see_text(std::string_view text);
  std::optional<int64_t> ticks_of(std::string_view text) const;
  sdk::DataType type_of_numbers() const;
  sdk::DataType type_of_text() const;

  sql::ResultType declared_;
  uint32_t kinds_ = 0;
  uint64_t widest_integer_ = 0;
  size_t whole_digits_ = 0; // of decimals
  size_t scale_ = 0;
  bool has_misfit_ = false; // text that is not of the declared type
  bool has_bytes_ = false;  // text that is not UTF-8
  bool needs_microseconds_ = false;
};

} // namespace assay::exporting
