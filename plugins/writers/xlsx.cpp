#include "writers/lines.hpp"
#include "writers/offers.hpp"
#include "writers/workbook_parts.hpp"
#include "writers/zip_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cctype>

namespace assay::writers {
namespace {

using Kind = sdk::DataType::Kind;

// Excel's own limits.
constexpr uint64_t most_rows = 1'048'576;
constexpr size_t most_columns = 16'384;
constexpr size_t longest_text = 32'767;
constexpr auto exact_limit = sdk::power_of_ten(15);

std::string column_letters(size_t index) {
  std::string letters;
  for (size_t rest = index + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(0, 1, static_cast<char>('A' + (rest - 1) % 26));
  }
  return letters;
}

size_t utf16_length(std::string_view text) {
  size_t length = 0;
  for (const char letter : text) {
    const auto byte = static_cast<uint8_t>(letter);
    length += byte >= 0xF0 ? 2 : (byte & 0xC0U) != 0x80 ? 1 : 0;
  }
  return length;
}

// _xHHHH_ stands for what XML cannot hold, so text that has this form needs it too.
void append_escaped(std::string_view text, std::string& xml) {
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if (byte == '&' || byte == '<' || byte == '>') {
      xml += byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : "&gt;";
    } else if (byte == '\r') {
      xml += "&#13;";
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') ||
               (byte == '_' && at + 6 < text.size() && text[at + 1] == 'x' &&
                text[at + 6] == '_')) {
      xml += fmt::format("_x{:04X}_", byte);
    } else if (byte == 0xEF && (text.substr(at, 3) == "\uFFFE" || text.substr(at, 3) == "\uFFFF")) {
      xml += text[at += 2] == '\xBE' ? "_xFFFE_" : "_xFFFF_";
    } else {
      xml += text[at];
    }
  }
}

void append_style(Style style, std::string& xml) {
  if (style != Style::plain) {
    xml.append({' ', 's', '=', '"', static_cast<char>('0' + static_cast<int>(style)), '"'});
  }
}

// Each of these takes a cell that lacks all after its address.
void finish_text_cell(std::string_view text, Style style, std::string& xml) {
  const bool is_padded = !text.empty() && (std::isspace(static_cast<uint8_t>(text.front())) != 0 ||
                                           std::isspace(static_cast<uint8_t>(text.back())) != 0);
  append_style(style, xml);
  xml += is_padded ? R"( t="inlineStr"><is><t xml:space="preserve">)" : R"( t="inlineStr"><is><t>)";
  append_escaped(text, xml);
  xml += "</t></is></c>";
}

void finish_number_cell(const sdk::DataType& type, std::string_view value, Style style,
                        std::string& xml) {
  append_style(style, xml);
  sdk::spell(type, value, xml += "><v>");
  xml += "</v></c>";
}

bool has_few_digits(sdk::Int128 digits) {
  while ((digits >= exact_limit || digits <= -exact_limit) && digits % 10 == 0) {
    digits /= 10;
  }
  return digits < exact_limit && digits > -exact_limit;
}

// Days, as Excel counts them. Nothing for what it would show wrongly: a zone, a part of a
// millisecond, a negative duration, or a day before March 1900 or after 9999.
std::optional<double> serial_of(const sdk::DataType& type, std::string_view value) {
  constexpr double serial_of_1970 = 25569;
  constexpr double first_serial = 61;
  constexpr double end_serial = 2'958'466;
  const auto ticks = static_cast<int64_t>(sdk::whole_number(type, value));
  const bool is_moment = type.kind == Kind::date || type.kind == Kind::timestamp;
  const double per_day = type.kind == Kind::date ? 1 : type.scale == 3 ? 864e5 : 864e8;
  const double serial = static_cast<double>(ticks) / per_day + (is_moment ? serial_of_1970 : 0);
  const bool fits = !type.is_utc && (type.scale <= 3 || ticks % 1000 == 0) &&
                    serial >= (is_moment ? first_serial : 0) && serial < end_serial;
  return fits ? std::optional(serial) : std::nullopt;
}

// False if the value is not one that Excel can store as other than text.
bool finish_typed_cell(const sdk::DataType& type, std::string_view value, std::string& xml) {
  if (type.kind == Kind::boolean) {
    xml += value[0] != 0 ? R"( t="b"><v>1</v></c>)" : R"( t="b"><v>0</v></c>)";
    return true;
  }
  if (type.kind >= Kind::date) {
    const std::optional<double> serial = serial_of(type, value);
    if (serial) {
      finish_number_cell({Kind::real, 8}, sdk::bytes_of(*serial),
                         type.kind == Kind::date        ? Style::date
                         : type.kind == Kind::timestamp ? Style::timestamp
                         : type.kind == Kind::time      ? Style::time
                                                        : Style::duration,
                         xml);
    }
    return serial.has_value();
  }
  const bool is_real = type.kind == Kind::real;
  const sdk::Int128 digits = is_real ? 0 : sdk::whole_number(type, value);
  if (!sdk::is_finite_number(type, value) || !has_few_digits(digits)) {
    return false;
  }
  // The general format shows twelve digits or more with an exponent.
  const bool is_long = type.scale == 0 && (digits >= 100'000'000'000 || digits <= -100'000'000'000);
  finish_number_cell(type, value,
                     type.scale == 2 ? Style::cents
                     : is_long       ? Style::whole
                                     : Style::plain,
                     xml);
  return true;
}

class XlsxWriter {
public:
  XlsxWriter(const sdk::Call& call, sdk::Output& output)
      : call_(call), fields_(output.fields()), zip_(output), pieces_(call),
        stored_as_text_(fields_.size()) {
    if (fields_.size() > most_columns) {
      refuse("a sheet holds at most 16,384 columns");
    }
    for (size_t slot = 0; slot < fields_.size(); ++slot) {
      cell_starts_.push_back("<c r=\"" + column_letters(slot));
    }
    for (const auto& [name, xml] : fixed_parts) {
      zip_.add_member(name, xml);
    }
    zip_.begin_member(sheet_part);
  }

  void write(const sdk::Rows& rows) {
    if (rows.first + rows.count >= most_rows) {
      refuse("a sheet holds at most 1,048,575 rows below its heading");
      return;
    }
    if (zip_.member_size() == 0) {
      begin_sheet(rows);
    }
    const auto spell = [&](size_t begin, size_t end, std::string& xml) {
      for (size_t row = begin; row < end; ++row) {
        append_row(rows, row, xml);
      }
    };
    for (const std::string& piece : pieces_.of(rows.count, spell)) {
      if (zip_.member_size() + piece.size() > ZipStream::largest) {
        refuse("the sheet would unpack to more than 3.75 GiB");
        return;
      }
      zip_.append(piece);
    }
  }

  void finish() {
    if (zip_.member_size() == 0) {
      begin_sheet({});
    }
    zip_.append("</sheetData></worksheet>");
    zip_.end_member();
    zip_.finish();
    for (size_t slot = 0; slot < fields_.size(); ++slot) {
      if (stored_as_text_[slot] > 0) {
        call_.warning({.code = "xlsx.stored-as-text",
                       .message = "a value that Excel would change was stored as text",
                       .help = "Excel holds 15 digits, milliseconds, no time zone and no date "
                               "before 1900; to compute with the value, round or cast it",
                       .member = fields_[slot].name,
                       .count = stored_as_text_[slot]});
      }
    }
  }

private:
  void refuse(std::string_view message, std::string_view column = {}, uint64_t row = 0) const {
    call_.error({.code = "xlsx.too-large",
                 .message = message,
                 .help = "select less, or write .csv or .parquet",
                 .line = row,
                 .member = column});
  }

  // A column that is too narrow shows its numbers and dates as ####.
  size_t width_of(const sdk::Rows& first, size_t slot) const {
    constexpr size_t sample_rows = 200;
    size_t width = utf16_length(fields_[slot].name);
    for (size_t row = 0; row < std::min(first.count, sample_rows); ++row) {
      if (const auto value = first.columns[slot][row]) {
        std::string spelled;
        sdk::spell(fields_[slot].type, *value, spelled);
        width = std::max(width, utf16_length(spelled));
      }
    }
    return std::clamp<size_t>(width + 2, 12, 60);
  }

  void begin_sheet(const sdk::Rows& first) {
    std::string xml = fmt::format("{}<cols>", sheet_start);
    for (size_t slot = 0; slot < fields_.size(); ++slot) {
      xml += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", slot + 1,
                         width_of(first, slot));
    }
    xml += R"(</cols><sheetData><row r="1">)";
    for (size_t slot = 0; slot < fields_.size(); ++slot) {
      finish_text_cell(fields_[slot].name, Style::heading, xml.append(cell_starts_[slot]) += "1\"");
    }
    zip_.append(xml + "</row>");
  }

  void append_row(const sdk::Rows& rows, size_t row, std::string& xml) {
    const std::string number = std::to_string(rows.first + row + 2) + '"';
    xml.append("<row r=\"").append(number) += '>';
    for (size_t slot = 0; slot < fields_.size(); ++slot) {
      const sdk::DataType& type = fields_[slot].type;
      const std::optional<std::string_view> value = rows.columns[slot][row];
      if (!value) {
        continue;
      }
      xml.append(cell_starts_[slot]) += number;
      if (!is_textual(type) && finish_typed_cell(type, *value, xml)) {
        continue;
      }
      std::string spelled;
      std::string_view text = *value;
      if (type.kind != Kind::text) {
        spell_plainly(type, *value, spelled);
        text = spelled;
        stored_as_text_[slot] += is_textual(type) ? 0 : 1;
      }
      if (text.size() > longest_text && utf16_length(text) > longest_text) {
        refuse("a cell holds at most 32,767 characters", fields_[slot].name, rows.first + row + 1);
      }
      // With the text format it stays text when it is edited.
      finish_text_cell(text, Style::text, xml);
    }
    xml += "</row>";
  }

  const sdk::Call& call_;
  const std::vector<sdk::Field>& fields_;
  ZipStream zip_;
  Pieces pieces_;
  std::vector<std::string> cell_starts_;
  std::vector<std::atomic<uint64_t>> stored_as_text_;
};

} // namespace

sdk::Offer xlsx_offer() { return sdk::writer<XlsxWriter>("xlsx"); }

} // namespace assay::writers
