#include "tables/statistics.hpp"

#include "base/text.hpp"
#include "schema/decimal.hpp"
#include "tables/native.hpp"

#include <assay/values/dates.hpp>
#include <assay/values/numbers.hpp>

#include <cmath>

namespace assay::tables {
namespace {

using values::is_digit;
using values::read_numeral;
using values::WrittenDate;

constexpr size_t longest_value = 120;

// The counts of profile_dataset, which go by what a value looks like.
class Aggregates {
public:
  void add(const Value& value, uint64_t count, ColumnType type) {
    if (!value.is_number()) {
      add_text(trim(value.text), count);
    } else if (type == ColumnType::boolean) {
      booleans_ += count;
    } else {
      const bool whole = value.kind == Value::Kind::integer || std::trunc(value.real) == value.real;
      (whole ? integers_ : numbers_) += count;
    }
  }

  void widen_range(const std::string& digits) {
    schema::Decimal exact(digits);
    if (!least_ || exact < least_->first) {
      least_ = {exact, digits};
    }
    if (!greatest_ || exact > greatest_->first) {
      greatest_ = {std::move(exact), digits};
    }
  }

  void add_strings(uint64_t count) { strings_ += count; }

  Json to_json(uint64_t nulls) const {
    return Json::object({{"type_counts", Json::object({{"integer", integers_},
                                                       {"number", numbers_},
                                                       {"boolean", booleans_},
                                                       {"string", strings_},
                                                       {"null", nulls}})},
                         {"numeric_min", least_ ? Json(least_->second) : Json()},
                         {"numeric_max", greatest_ ? Json(greatest_->second) : Json()}});
  }

private:
  using Bound = std::optional<std::pair<schema::Decimal, std::string>>;

  void add_text(std::string_view text, uint64_t count) {
    const bool may_be_number = !text.empty() && is_digit(text.back()) &&
                               text.find_first_not_of("0123456789.-+eE") == std::string_view::npos;
    const auto numeral = may_be_number ? read_numeral(text, '.') : std::nullopt;
    // 00420 is a code, and 20 digits are a number.
    if (numeral && !numeral->is_grouped && !(numeral->is_identifier && text != numeral->digits)) {
      (schema::is_whole_number(numeral->digits) ? integers_ : numbers_) += count;
      widen_range(numeral->digits);
      return;
    }
    const std::string word = text.size() <= 5 ? ascii_lower(text) : "";
    (word == "true" || word == "false" || word == "yes" || word == "no" ? booleans_ : strings_) +=
        count;
  }

  uint64_t integers_ = 0;
  uint64_t numbers_ = 0;
  uint64_t booleans_ = 0;
  uint64_t strings_ = 0;
  Bound least_;
  Bound greatest_;
};

bool is_less(const Value& left, const Value& right) {
  if (!left.is_number()) {
    return left.text < right.text;
  }
  const auto wide = [](const Value& value) {
    return value.kind == Value::Kind::integer ? static_cast<long double>(value.integer)
                                              : static_cast<long double>(value.real);
  };
  return left.kind == right.kind ? (left.kind == Value::Kind::integer ? left.integer < right.integer
                                                                      : left.real < right.real)
                                 : wide(left) < wide(right);
}

class ColumnProfiler {
public:
  ColumnProfiler(const Column& column, Workspace& workspace, const StatisticsOptions& options)
      : column_(column), options_(options), counts_(workspace, column.entry_count()),
        distribution_(workspace),
        is_dated_(column.type() == ColumnType::date || column.type() == ColumnType::datetime) {
    column.with_codes([counts = counts_.begin()](auto codes) {
      for (const auto code : codes) {
        ++counts[code];
      }
    });
    is_numeric_ = column.holds(Value::Kind::integer) || column.holds(Value::Kind::real);
    // A database's column may mix numbers and text.
    if (is_numeric_ && column.type() == ColumnType::text) {
      for_each_entry([&](uint32_t code, const Value& value) {
        numbers_in_text_ += value.is_number() ? counts_[code] : 0;
      });
      is_numeric_ = 2 * numbers_in_text_ >= column.rows() - column.null_count();
    }
  }

  Json statistics() {
    distribution_.expect(is_numeric_ || is_dated_ ? column_.entry_count() : 0);
    for_each_entry([&](uint32_t code, const Value& value) {
      rank(code);
      measure(value, counts_[code]);
    });
    Json result = Json::object({{"min", shown(least_)}, {"max", shown(greatest_)}});
    if (is_numeric_) {
      result.set("mean", distribution_.mean());
    }
    for (const uint32_t code : top_) {
      result.slot("top_values")
          .push(Json::object({{"value", shown(column_.entry(code))}, {"count", counts_[code]}}));
    }
    if (const uint64_t odd = is_numeric_ || is_dated_
                                 ? column_.rows() - column_.null_count() - distribution_.total()
                                 : numbers_in_text_;
        odd > 0) {
      result.set("odd_count", odd);
    }
    if (distribution_.total() > 0 && column_.type() != ColumnType::boolean) {
      add_shape(result);
    }
    return result;
  }

  Json aggregates() {
    Aggregates aggregates;
    for_each_entry([&](uint32_t code, const Value& value) {
      aggregates.add(value, counts_[code], column_.type());
      if (value.is_number() && std::isfinite(value.real) && column_.type() != ColumnType::boolean) {
        widen(value);
      }
    });
    // Where an end was rounded, the digits of the file stand for it.
    const std::vector<std::string>& exact = column_.info().rounded_range;
    for (const Value& end : {least_, greatest_}) {
      const auto stands_for = [&](const std::string& digits) {
        return schema::nearest_double(digits) == end.number();
      };
      if (!end.is_null() && std::none_of(exact.begin(), exact.end(), stands_for)) {
        aggregates.widen_range(canonical_text(end));
      }
    }
    for (const std::string& digits : exact) {
      aggregates.widen_range(digits);
    }
    return aggregates.to_json(column_.null_count());
  }

private:
  template <typename Visit> void for_each_entry(Visit&& visit) const {
    for (uint32_t code = 1; code < column_.entry_count(); ++code) {
      visit(code, column_.entry(code));
      if (code % steps_between_beats == 0) {
        options_.show_life();
      }
    }
  }

  // Of two equally frequent values, the earlier wins.
  void rank(uint32_t code) {
    if (top_.size() == top_count && counts_[code] <= counts_[top_.back()]) {
      return;
    }
    top_.insert(std::find_if(top_.begin(), top_.end(),
                             [&](uint32_t other) { return counts_[other] < counts_[code]; }),
                code);
    top_.resize(std::min(top_.size(), top_count));
  }

  void widen(const Value& value) {
    if (least_.is_null() || is_less(value, least_)) {
      least_ = value;
    }
    if (greatest_.is_null() || is_less(greatest_, value)) {
      greatest_ = value;
    }
  }

  void widen_clock(const Value& value) {
    const auto length = [&](const Value& entry) { return native(entry, column_.info()); };
    if (const auto own = length(value)) {
      least_ = least_.is_null() || own < length(least_) ? value : least_;
      greatest_ = own > length(greatest_) ? value : greatest_;
    }
  }

  // Odd cells take no part, and NaN counts as one.
  void measure(const Value& value, uint32_t count) {
    if (std::isnan(value.real)) {
      return;
    }
    if (value.is_number() && is_numeric_) {
      distribution_.add(value.number(), count);
      widen(value);
    } else if (is_dated_) {
      const auto date = WrittenDate::read(value.text);
      if (const auto day = date && date->is_iso() ? date->day({}) : std::nullopt) {
        distribution_.add(day->serial(), count);
        widen(value);
      }
    } else if (column_.type() == ColumnType::time || column_.type() == ColumnType::duration) {
      widen_clock(value);
    } else if (!is_numeric_ && value.kind == Value::Kind::text) {
      widen(value);
    }
  }

  void add_shape(Json& result) {
    const auto quantile = [&](double share) {
      options_.show_life();
      return distribution_.quantile(share);
    };
    const auto histogram = distribution_.histogram(is_dated_ || !column_.holds(Value::Kind::real));
    result.update(shape_of(histogram, {quantile(0.25), quantile(0.5), quantile(0.75)}, is_dated_));
  }

  Json shown(const Value& value) const {
    return shown_value(value, column_.type(), options_.quotes_large_integers);
  }

  const Column& column_;
  const StatisticsOptions& options_;
  Buffer<uint32_t> counts_;
  Distribution distribution_;
  bool is_dated_;
  bool is_numeric_ = false;
  uint64_t numbers_in_text_ = 0;
  std::vector<uint32_t> top_;
  Value least_;
  Value greatest_;
};

Json masked_aggregates(const Column& column) {
  Aggregates aggregates;
  aggregates.add_strings(column.rows() - column.null_count());
  return aggregates.to_json(column.null_count());
}

Json real(double number) {
  return std::isinf(number) ? Json(number > 0 ? "Infinity" : "-Infinity") : Json(number);
}

} // namespace

Json shown_value(const Value& value, ColumnType type, bool quotes_large_integers) {
  constexpr int64_t exact = int64_t{1} << 53U;
  switch (value.kind) {
  case Value::Kind::null:
    return {};
  case Value::Kind::integer:
    if (type == ColumnType::boolean) {
      return value.integer != 0;
    }
    return quotes_large_integers && (value.integer > exact || value.integer < -exact)
               ? Json(canonical_text(value))
               : Json(value.integer);
  case Value::Kind::real:
    return std::isnan(value.real) ? Json("NaN") : real(value.real);
  case Value::Kind::blob:
    return Json::object({{"blob_bytes", value.text.size()}});
  default:
    return value.text.size() <= longest_value
               ? std::string(value.text)
               : std::string(cut_to_bytes(value.text, longest_value)) + "…";
  }
}

Json shape_of(const std::optional<Distribution::Histogram>& histogram,
              const std::array<double, 3>& quartiles, bool is_dated) {
  const auto spelled = [&](double point) {
    return is_dated ? Json(values::Day::from_serial(static_cast<int>(std::floor(point))).iso_text())
                    : real(point);
  };
  Json shape = Json::object();
  if (histogram) {
    shape.set("histogram", Json::object({{"from", spelled(histogram->from)},
                                         {"bin_width", histogram->bin_width},
                                         {"counts", Json::Array(histogram->counts.begin(),
                                                                histogram->counts.end())}}));
  }
  shape.set("quantiles", Json::object({{"p25", spelled(quartiles[0])},
                                       {"p50", spelled(quartiles[1])},
                                       {"p75", spelled(quartiles[2])}}));
  return shape;
}

Json column_counts(const ColumnInfo& column, uint64_t rows) {
  const double share =
      static_cast<double>(column.null_count) / static_cast<double>(std::max<uint64_t>(rows, 1));
  return Json::object({{"name", column.name},
                       {"type", type_name(column.type)},
                       {"masked", column.masked},
                       {"null_count", column.null_count},
                       {"null_pct", std::round(share * 1e6) / 1e4},
                       {"distinct", column.distinct_count}});
}

Json column_statistics(const Column& column, Workspace& workspace,
                       const StatisticsOptions& options) {
  Json result = column_counts(column.info(), column.rows());
  if (options.aggregates_only) {
    result.update(column.is_masked() ? masked_aggregates(column)
                                     : ColumnProfiler(column, workspace, options).aggregates());
    return result;
  }
  result.update(
      Json::object({{"min", {}}, {"max", {}}, {"mean", {}}, {"top_values", Json::array()}}));
  if (!column.is_masked()) {
    result.update(ColumnProfiler(column, workspace, options).statistics());
  }
  if (const auto& declared = column.info().declared_type) {
    result.set("declared_type", *declared);
  }
  return result;
}

} // namespace assay::tables
