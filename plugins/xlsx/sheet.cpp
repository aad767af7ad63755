#include "xlsx/sheet.hpp"

#include "xlsx/plain_cell.hpp"
#include "xlsx/strings.hpp"

#include <assay/values/ascii.hpp>

#include <algorithm>

namespace assay::xlsx {
namespace {

using grid::Kind;
using grid::Note;
using grid::parse_address;
using grid::parse_area;

// The depths of <sheetData>, <row>, <c> and <v>.
enum Depth : size_t { list_depth = 2, row_depth, cell_depth, value_depth };

// A cell's `t` attribute.
enum class Type : uint8_t { number, shared, text, boolean, error, iso_moment, unknown };

Type type_of(std::string_view name) {
  if (name.size() != 1) {
    return name == "str" || name == "inlineStr" ? Type::text
           : name.empty()                       ? Type::number
                                                : Type::unknown;
  }
  switch (name[0]) {
  case 's':
    return Type::shared;
  case 'n':
    return Type::number;
  case 'b':
    return Type::boolean;
  case 'e':
    return Type::error;
  case 'd':
    return Type::iso_moment;
  default:
    return Type::unknown;
  }
}

// A name's only letter, or 0. Nearly all names in a sheet have one.
char letter_of(const xml::Name& name) {
  return name.end == name.local_begin + 1 ? *name.local_begin : '\0';
}

class Events : public xml::Handler {
public:
  Events(const Workbook& workbook, const grid::TakeBlock& take)
      : workbook_(workbook), writer_(take) {}

  [[gnu::always_inline]] void start(const xml::Tag& tag) {
    const char letter = letter_of(tag.name);
    if (tag.depth == cell_depth && letter == 'c' && in_row_) {
      start_cell(tag);
    } else if (tag.depth == value_depth && letter == 'v' && in_cell_) {
      gathering_ = has_inline_ ? Gathering::nothing : Gathering::value;
      has_value_ = true;
    } else {
      start_other(tag);
    }
  }

  [[gnu::always_inline]] void text(std::string_view raw, xml::Written written) {
    if (gathering_ == Gathering::value) {
      package::append_text(writer_.buffer(), raw, written);
    } else if (gathering_ == Gathering::formula) {
      sums_above_ |= grid::sums_above(raw, at_);
    }
  }

  [[gnu::always_inline]] void end(size_t depth, const char* /*at*/) {
    gathering_ = Gathering::nothing;
    if (depth == cell_depth && in_cell_) {
      end_cell();
    }
  }

  const char* take_element(const char* begin, const char* limit, size_t depth) {
    PlainCell cell;
    const char* after = depth == row_depth && in_row_ ? cell.read(begin, limit) : nullptr;
    if (after != nullptr) {
      begin_cell();
      at_ = parse_address(cell.address);
      type_ = type_of(cell.type);
      style_ = parse_index(cell.style, 0);
      has_value_ = cell.has_value;
      writer_.buffer() += cell.value;
      end_cell();
    }
    return after;
  }

  bool is_worksheet() const { return is_worksheet_; }

  grid::SheetFacts finish() { return writer_.finish(); }

private:
  enum class Gathering : uint8_t { nothing, value, formula };

  void start_other(const xml::Tag& tag);
  void start_row(const xml::Tag& tag);
  void begin_cell();
  void start_cell(const xml::Tag& tag);
  void end_cell();
  Kind settle_value(uint32_t& shared_index);
  Kind settle_number();
  bool is_placeholder();

  std::string_view value() const { return writer_.value(); }
  Kind malformed() {
    writer_.note(Note::bad_value, at_);
    return Kind::text;
  }

  const Workbook& workbook_;
  grid::SheetWriter writer_;
  bool is_worksheet_ = false;
  // By column, the last row that an array formula fills.
  std::vector<uint32_t> array_ends_;

  bool in_data_ = false;
  bool in_row_ = false;
  bool in_cell_ = false;
  Gathering gathering_ = Gathering::nothing;
  TextRuns runs_;
  bool is_hidden_ = false;
  bool sums_above_ = false;

  // The cell being read.
  grid::Address at_;
  Type type_ = Type::number;
  uint32_t style_ = 0;
  bool has_value_ = false;
  bool has_inline_ = false;
  bool has_formula_ = false;
};

void Events::start_other(const xml::Tag& tag) {
  const std::string_view name = tag.name.local();
  gathering_ = Gathering::nothing;
  if (tag.depth == 1) {
    is_worksheet_ = name == "worksheet";
  } else if (tag.depth == list_depth) {
    in_data_ = name == "sheetData";
  } else if (tag.depth == row_depth) {
    in_row_ = in_data_ && name == "row";
    if (in_row_) {
      start_row(tag);
    } else if (const auto area =
                   name == "mergeCell" ? parse_area(tag.value("ref")) : std::nullopt) {
      writer_.merge(*area);
    }
  } else if (!in_cell_) {
    return;
  } else if (tag.depth > value_depth) {
    if (has_inline_ && runs_.starts_text(name, tag.depth - value_depth)) {
      gathering_ = Gathering::value;
    }
  } else if (name == "f") {
    has_formula_ = true;
    gathering_ = Gathering::formula;
    if (const auto area = workbook_.awaits_calculation && tag.value("t") == "array"
                              ? parse_area(tag.value("ref"))
                              : std::nullopt) {
      array_ends_.resize(std::max<size_t>(array_ends_.size(), area->last.column + 1));
      std::fill(&array_ends_[area->first.column], &array_ends_[area->last.column] + 1,
                area->last.row);
    }
  } else if (name == "is") {
    has_value_ = has_inline_ = true;
    type_ = Type::text;
    writer_.set_value({});
  }
}

void Events::start_row(const xml::Tag& tag) {
  at_ = {at_.row + 1, 0};
  is_hidden_ = sums_above_ = false;
  for (const auto& [name, raw] : tag.attributes) {
    if (name.whole() == "r") {
      at_.row = parse_index(raw, 0);
    } else if (name.whole() == "hidden") {
      is_hidden_ = is_true(raw);
    }
  }
}

inline void Events::begin_cell() {
  ++at_.column;
  type_ = Type::number;
  style_ = 0;
  in_cell_ = true;
  has_value_ = has_inline_ = has_formula_ = false;
}

inline void Events::start_cell(const xml::Tag& tag) {
  begin_cell();
  for (const auto& [name, raw] : tag.attributes) {
    const char letter = name.has_prefix() ? '\0' : letter_of(name);
    if (letter == 'r') {
      at_ = parse_address(raw);
    } else if (letter == 't') {
      type_ = type_of(raw);
    } else if (letter == 's') {
      style_ = parse_index(raw, 0);
    }
  }
}

// Libraries that cannot calculate store 0 for a formula, and for the other cells of an array's.
inline bool Events::is_placeholder() {
  return workbook_.awaits_calculation && value() == "0" &&
         (has_formula_ || (at_.column < array_ends_.size() && at_.row <= array_ends_[at_.column]));
}

inline Kind Events::settle_number() {
  static const grid::NumberFormat general;
  if (is_placeholder()) {
    return Kind::unstored;
  }
  const bool has_style = style_ < workbook_.styles.size();
  if (!has_style && style_ > 0) {
    writer_.note(Note::bad_style, at_);
  }
  const auto kind = (has_style ? workbook_.styles[style_] : general).settle(writer_);
  return kind ? *kind : malformed();
}

// The value is not empty. It is left empty if the cell turns out to be.
inline Kind Events::settle_value(uint32_t& shared_index) {
  switch (type_) {
  case Type::number:
    return settle_number();
  case Type::shared:
    shared_index = parse_index(values::trim(value()), UINT32_MAX);
    writer_.set_value({});
    if (shared_index >= workbook_.string_count) {
      writer_.note(Note::bad_string_index, at_);
      return Kind::text;
    }
    return shared_index < workbook_.strings.size() && workbook_.strings.is_empty(shared_index)
               ? Kind::text
               : Kind::shared;
  case Type::text:
    unescape(writer_.buffer(), writer_.value_begin());
    return Kind::text;
  case Type::boolean: {
    const std::string_view flag = values::trim(value());
    const bool truth = is_true(flag) || flag == "TRUE" || flag == "True";
    if (!truth && flag != "0" && flag != "false" && flag != "FALSE" && flag != "False") {
      return malformed();
    }
    writer_.set_value(truth ? "true" : "false");
    return Kind::boolean;
  }
  case Type::error:
    return Kind::error;
  case Type::iso_moment:
    return value().find_first_not_of("0123456789-:.+TZPDHMS") == std::string::npos
               ? Kind::iso_moment
               : Kind::text;
  case Type::unknown:
    break;
  }
  return malformed();
}

inline void Events::end_cell() {
  in_cell_ = false;
  if (!has_value_ && !has_formula_) {
    return;
  }
  if (type_ != Type::text && !value().empty() && xml::is_space(value().front()) &&
      xml::is_blank(value())) [[unlikely]] {
    writer_.set_value({});
  }
  uint32_t shared_index = 0;
  Kind kind = Kind::text;
  if (!value().empty()) {
    kind = settle_value(shared_index);
  } else if (has_formula_ && !(has_value_ && type_ == Type::text)) {
    kind = Kind::unstored;
  }
  writer_.end_cell(at_, kind, shared_index);
  writer_.mark_row(at_.row, is_hidden_, sums_above_);
}

} // namespace

std::optional<grid::SheetFacts> read_cells(const Workbook& workbook, const Package& package,
                                           const Part* part, std::string_view name,
                                           const grid::TakeBlock& take) {
  Events events(workbook, take);
  if (part != nullptr && !package.read(*part, events)) {
    return std::nullopt;
  }
  if (!events.is_worksheet()) {
    package.call().error({.code = "xlsx.missing-sheet",
                          .message = "the workbook lists this sheet, but does not hold it",
                          .help = package::repair_help,
                          .member = name});
    return std::nullopt;
  }
  return events.finish();
}

} // namespace assay::xlsx
