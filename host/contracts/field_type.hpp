// The type and format of a Table Schema field: which cells fit it, and what they then mean.
#pragma once

#include "base/json.hpp"

#include <assay/values/moment.hpp>

#include <assay/source.h>

namespace assay::contracts {

using values::Moment;

// What a cell means. `text` points into the cell or into `scratch`.
struct Meaning {
  std::string_view text; // of a number, in JSON's syntax
  Moment moment;
  uint64_t items = 0; // of an array or an object
  std::string scratch;
};

class FieldType {
public:
  enum class Kind : uint8_t {
    any,
    string,
    boolean,
    integer,
    number,
    year,
    date,
    time,
    datetime,
    yearmonth,
    duration,
    geopoint,
    object,
    array,
    geojson
  };

  // Takes a field's descriptor. Throws Error for a type or a format that it does not know.
  explicit FieldType(const Json& field);

  Kind kind() const { return kind_; }
  bool is_numeric() const { return kind_ >= Kind::integer && kind_ <= Kind::year; }
  bool is_temporal() const { return kind_ >= Kind::date && kind_ <= Kind::yearmonth; }
  bool is_nested() const { return kind_ >= Kind::object; }
  // Whether every single value fits, so that the type tests none.
  bool takes_any_text() const { return kind_ <= Kind::string && accepts_ == nullptr; }
  // Whether day and month may come in either order.
  bool is_loose() const { return is_temporal() && format_ == "any"; }
  // Empty for the default.
  const std::string& format() const { return format_; }
  const std::string& decimal_mark() const { return decimal_mark_; }
  const std::vector<std::string>& words_for(bool truth) const {
    return truth ? true_values_ : false_values_;
  }
  // Such as "a date in the form %d/%m/%Y".
  std::string description() const;

  // Whether the cell fits. It must not be NULL.
  bool read(const assay_cell& cell, Meaning& meaning) const;
  // As `read`, for a value in a schema, which may also be spelled as JSON or ISO 8601 has it.
  bool read_declared(const Json& value, Meaning& meaning) const;
  // Bytes that are the same for equal values. `meaning` is then spent.
  std::string_view key(Meaning& meaning) const;

private:
  void set_format(const std::string& format);
  bool read_number(std::string_view text, Meaning& meaning) const;
  std::optional<Moment> written_moment(std::string_view text) const;
  std::optional<Moment> stored_moment(std::string_view text) const;
  bool read_boolean(std::string_view text, Meaning& meaning) const;
  bool read_nested(std::string_view text, Meaning& meaning) const;

  Kind kind_ = Kind::any;
  std::string format_;
  bool (*accepts_)(std::string_view text) = nullptr;
  std::string decimal_mark_ = ".";
  std::string group_mark_;
  bool is_bare_ = true;
  std::vector<std::string> true_values_{"true", "True", "TRUE", "1"};
  std::vector<std::string> false_values_{"false", "False", "FALSE", "0"};
};

} // namespace assay::contracts
