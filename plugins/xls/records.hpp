// The records of a workbook's stream, as [MS-XLS] describes them. All functions throw Damage.
#pragma once

#include "xls/damage.hpp"

#include <iconv.h>

#include <memory>

namespace assay::xls {

enum class Id : uint16_t {
  formula = 0x0006,
  end = 0x000A,
  date_mode = 0x0022,
  password = 0x002F,
  continuation = 0x003C,
  code_page = 0x0042,
  sheet = 0x0085,
  short_numbers = 0x00BD,
  rich_text = 0x00D6,
  style = 0x00E0,
  merges = 0x00E5,
  shared_strings = 0x00FC,
  shared_text = 0x00FD,
  number = 0x0203,
  text = 0x0204,
  boolean_or_error = 0x0205,
  formula_text = 0x0207,
  row = 0x0208,
  short_number = 0x027E,
  format = 0x041E,
  begin = 0x0809,
  table = 0x0872,
  extended_table = 0x0878,
};

// Turns a workbook's texts into UTF-8. What does not decode becomes U+FFFD.
class Decoder {
public:
  // Excel 97 and later write UTF-16, which is code page 1200.
  static constexpr uint16_t utf16 = 1200;
  explicit Decoder(uint16_t code_page);

  bool is_utf16() const { return is_utf16_; }
  void append(std::string& out, std::string bytes) const;

private:
  bool is_utf16_;
  std::unique_ptr<void, int (*)(iconv_t)> state_{nullptr, iconv_close};
};

// Walks the records from a `begin` record to its `end`, past those of embedded charts.
class Records {
public:
  Records(const sdk::Call& call, std::string_view stream, size_t offset);

  // The two fields that the `begin` record starts with.
  uint16_t version = 0;
  uint16_t type = 0;

  // Goes to the next record. False at the end.
  bool next();
  Id id() const { return id_; }
  size_t left() const { return body_.size(); }

  // These take from the front of the record.
  template <typename Number> Number take() {
    return number_at<Number>(take_bytes(sizeof(Number)), 0);
  }
  std::string_view take_bytes(size_t size);
  // Appends a text of this many characters, which may go on in further records.
  void take_text(size_t length, const Decoder& decoder, std::string& out);
  // Goes on to the record that continues this one, if all of it is taken. False if there is none.
  bool has_more();

  [[noreturn]] void fail(std::string_view fault) const;

private:
  void step();
  void skip(size_t size);

  const sdk::Call& call_;
  std::string_view stream_;
  size_t next_;
  size_t offset_ = 0;
  Id id_ = Id::end;
  std::string_view body_;
};

} // namespace assay::xls
