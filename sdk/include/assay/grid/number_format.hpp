// What a cell's number stands for, given its format in Excel's notation.
#pragma once

#include <assay/grid/cells.hpp>

namespace assay::grid {

// LibreOffice counts from 1899: as Excel does from March 1900 on, but with no false leap day.
enum class Epoch : uint8_t { from_1899, from_1900, from_1904 };

class NumberFormat {
public:
  static NumberFormat built_in(uint32_t id);
  static NumberFormat from_code(std::string_view code);

  // The kind of a cell with this format, whose number is the writer's value. That is rewritten
  // where the kind calls for it. Nothing if the value is no number.
  [[gnu::always_inline]] std::optional<Kind> settle(SheetWriter& writer) const {
    return code_digits_.empty() && is_plain_number(writer.value()) ? kind_ : settle_other(writer);
  }

private:
  // Whether `text` is in JSON's syntax and free of the noise digits of a printed double.
  static bool is_plain_number(std::string_view text);
  std::optional<Kind> settle_other(SheetWriter& writer) const;

  Kind kind_ = Kind::number;
  // As "00000" or "000-00-0000": a whole number is a code, and is the text that it shows.
  std::string code_digits_;
};

} // namespace assay::grid
