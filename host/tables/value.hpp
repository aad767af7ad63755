#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay::tables {

// One typed cell. It does not own its bytes.
struct Value {
  // In the order in which SQL sorts them, but that all numbers mingle. Only databases have blobs. A
  // decimal is a figure that a double would round: `text` has its digits, and `real` is nearest.
  // Only a strict load has them.
  enum class Kind : uint8_t { null, integer, real, text, blob, decimal };

  Kind kind = Kind::null;
  int64_t integer = 0;
  double real = 0;
  std::string_view text{}; // or a blob's bytes

  static Value of(int64_t number) { return {.kind = Kind::integer, .integer = number}; }
  static Value of(double number) { return {.kind = Kind::real, .real = number}; }
  static Value of(std::string_view text) { return {.kind = Kind::text, .text = text}; }

  // The digits must be in JSON's syntax.
  static Value decimal(std::string_view digits);

  bool is_null() const { return kind == Kind::null; }
  bool is_number() const {
    return kind == Kind::integer || kind == Kind::real || kind == Kind::decimal;
  }
  double number() const { return kind == Kind::integer ? static_cast<double>(integer) : real; }
};

// Whether an int64_t can hold this number exactly.
bool is_whole(double number);

// Text as it is; a number in its shortest exact digits, so that 42 and 42.0 are both "42".
std::string canonical_text(const Value& value);

// What most of a column's cells are. An odd cell in any column is text, as it was typed.
enum class ColumnType : uint8_t {
  empty,    // only NULLs
  boolean,  // the integers 1 and 0
  integer,  //
  real,     // whole numbers are reals too, but for those that a double would round
  date,     // ISO text
  datetime, // ISO text
  time,     // text, as written
  duration, // text, as written
  json,     // the text of arrays and objects
  text,
};
constexpr ColumnType last_of(ColumnType) { return ColumnType::text; }
std::string_view type_name(ColumnType type);

} // namespace assay::tables
