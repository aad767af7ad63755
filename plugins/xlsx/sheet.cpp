#include "xlsx/sheet.hpp"

#include "xlsx/plain_cell.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace assay::xlsx {
namespace {

constexpr size_t cells_in_block = 16384;
constexpr size_t text_in_block = size_t{1} << 20U;
constexpr size_t most_merges = size_t{1} << 20U;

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

// Whether a formula such as SUM(B2:B9) adds up cells over its own.
bool sums_above(std::string_view formula, Address cell) {
  const bool is_subtotal = formula.starts_with("SUBTOTAL(");
  if (!(is_subtotal || formula.starts_with("SUM(")) || !formula.ends_with(')')) {
    return false;
  }
  formula.remove_suffix(1);
  std::string range(formula.substr(formula.find(is_subtotal ? ',' : '(') + 1));
  // The totals row of an Excel table names its column, as in SUBTOTAL(109,Sales[Amount]).
  if (is_subtotal && range.ends_with(']')) {
    return range.find_first_of("#@:") == std::string::npos;
  }
  std::erase(range, '$');
  const auto area = parse_area(range);
  return area && area->last.row < cell.row && area->holds({area->last.row, cell.column});
}

class Events : public xml::Handler {
public:
  Events(const Workbook& workbook, const std::function<void(Block&&)>& take)
      : workbook_(workbook), take_(take) {}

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
      append_text(block_.texts, raw, written);
    } else if (gathering_ == Gathering::formula) {
      row_.sums_above |= sums_above(raw, at_);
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
      block_.texts += cell.value;
      end_cell();
    }
    return after;
  }

  bool is_worksheet() const { return is_worksheet_; }

  SheetFacts finish() {
    take_(std::move(block_));
    facts_.zeros_are_placeholders = !has_calculated_;
    return std::move(facts_);
  }

private:
  enum class Gathering : uint8_t { nothing, value, formula };

  void start_other(const xml::Tag& tag);
  void start_row(const xml::Tag& tag);
  void begin_cell();
  void start_cell(const xml::Tag& tag);
  void end_cell();
  Kind settle_value(uint32_t& shared_index);
  Kind settle_number(std::string_view number);
  void begin_row();

  std::string_view value() const { return std::string_view(block_.texts).substr(text_begin_); }
  void replace_value(std::string_view other) {
    block_.texts.replace(text_begin_, std::string::npos, other);
  }
  Kind malformed() {
    facts_.notes.add(Note::bad_value, at_);
    return Kind::text;
  }

  const Workbook& workbook_;
  const std::function<void(Block&&)>& take_;
  SheetFacts facts_;
  Block block_;
  bool is_worksheet_ = false;
  bool has_calculated_ = false;

  bool in_data_ = false;
  bool in_row_ = false;
  bool in_cell_ = false;
  Gathering gathering_ = Gathering::nothing;
  TextRuns runs_;
  Row row_;
  Address last_filled_;

  // The cell being read. Its value gathers at the end of the block's texts.
  Address at_;
  Type type_ = Type::number;
  uint32_t style_ = 0;
  size_t text_begin_ = 0;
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
    } else if (name == "mergeCell" && facts_.merges.size() < most_merges) {
      const auto area = parse_area(tag.value("ref"));
      if (area && area->first != area->last) {
        facts_.merges.push_back(*area);
      }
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
  } else if (name == "is") {
    has_value_ = has_inline_ = true;
    type_ = Type::text;
    replace_value({});
  }
}

void Events::start_row(const xml::Tag& tag) {
  row_ = {.number = at_.row + 1};
  for (const auto& [name, raw] : tag.attributes) {
    if (name.whole() == "r") {
      row_.number = parse_index(raw, 0);
    } else if (name.whole() == "hidden") {
      row_.hidden = is_true(raw);
    }
  }
  at_ = {row_.number, 0};
}

inline void Events::begin_cell() {
  ++at_.column;
  type_ = Type::number;
  style_ = 0;
  text_begin_ = block_.texts.size();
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

Kind Events::settle_number(std::string_view number) {
  constexpr Kind kinds[] = {Kind::number, Kind::date, Kind::time, Kind::date_and_time,
                            Kind::duration};
  const std::vector<Shown>& styles = workbook_.styles();
  if (style_ >= styles.size() && style_ > 0) {
    facts_.notes.add(Note::bad_style, at_);
  }
  const Kind kind = style_ < styles.size() ? kinds[static_cast<size_t>(styles[style_])] : kinds[0];
  if (is_plain_number(number)) {
    return kind;
  }
  number = trimmed(number);
  number.remove_prefix(number.starts_with('+') ? 1 : 0);
  const auto real = parse<double>(number);
  if (!real) {
    return malformed();
  }
  if (!std::isfinite(*real)) {
    replace_value("#NUM!");
    return Kind::error;
  }
  block_.texts.resize(number.end() - block_.texts.data());
  block_.texts.erase(text_begin_, value().size() - number.size());
  return kind == Kind::number ? Kind::long_number : kind;
}

// The value is not empty. It is left empty if the cell turns out to be.
inline Kind Events::settle_value(uint32_t& shared_index) {
  switch (type_) {
  case Type::number:
    return settle_number(value());
  case Type::shared:
    shared_index = parse_index(trimmed(value()), UINT32_MAX);
    block_.texts.resize(text_begin_);
    if (shared_index >= workbook_.strings().count()) {
      facts_.notes.add(Note::bad_string_index, at_);
      return Kind::text;
    }
    return workbook_.strings().is_known_empty(shared_index) ? Kind::text : Kind::shared;
  case Type::text:
    unescape(block_.texts, text_begin_);
    return Kind::text;
  case Type::boolean: {
    const std::string_view flag = trimmed(value());
    const bool truth = is_true(flag) || flag == "TRUE" || flag == "True";
    if (!truth && flag != "0" && flag != "false" && flag != "FALSE" && flag != "False") {
      return malformed();
    }
    replace_value(truth ? "true" : "false");
    return Kind::boolean;
  }
  case Type::error:
    return Kind::error;
  case Type::iso_moment:
    // A duration, such as PT2H, stays text.
    return value().find_first_not_of("0123456789-:.+TZ") == std::string::npos ? Kind::iso_moment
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
  if (at_.row - 1 >= max_rows || at_.column > max_columns) [[unlikely]] {
    facts_.notes.add(Note::bad_address, std::max(last_filled_, Address{1, 1}));
    return replace_value({});
  }
  if (type_ != Type::text && !value().empty() && xml::is_space(value().front()) &&
      xml::is_blank(value())) [[unlikely]] {
    replace_value({});
  }
  uint32_t shared_index = 0;
  Kind kind = Kind::text;
  if (!value().empty()) {
    kind = settle_value(shared_index);
  } else if (has_formula_ && !(has_value_ && type_ == Type::text)) {
    kind = Kind::unstored;
    facts_.notes.add(Note::unstored_formula, at_);
  }
  if (has_formula_ && kind != Kind::unstored) {
    // Libraries that cannot calculate store 0 for every formula.
    const bool is_zero = workbook_.awaits_calculation() && type_ == Type::number && value() == "0";
    kind = is_zero ? Kind::formula_zero : kind;
    has_calculated_ |= !is_zero;
  }
  const auto size = static_cast<uint32_t>(value().size());
  if (kind == Kind::text && size == 0) {
    return;
  }
  if (at_ <= last_filled_) [[unlikely]] {
    facts_.notes.add(Note::out_of_order, at_);
    return replace_value({});
  }
  if (at_.row != last_filled_.row) {
    begin_row();
  }
  last_filled_ = at_;
  block_.rows.back().row.sums_above |= row_.sums_above;
  ++block_.rows.back().cell_count;
  block_.cells.push_back(
      {kind == Kind::shared ? shared_index : size, static_cast<uint16_t>(at_.column), kind});
}

void Events::begin_row() {
  if (block_.cells.size() >= cells_in_block || text_begin_ >= text_in_block) {
    Block next;
    next.cells.reserve(block_.cells.size() + block_.rows.back().cell_count * size_t{2});
    next.texts.reserve(text_begin_ + text_begin_ / 8);
    next.texts = value();
    replace_value({});
    take_(std::exchange(block_, std::move(next)));
  }
  block_.rows.push_back({{at_.row, row_.hidden, false}, 0});
}

} // namespace

std::optional<SheetFacts> read_sheet(const Workbook& workbook, const Sheet& sheet,
                                     const std::function<void(Block&&)>& take) {
  const Package& package = workbook.package();
  const Part* part = sheet.part_name.empty() ? nullptr : package.find(sheet.part_name);
  Events events(workbook, take);
  if (part != nullptr && !package.read(*part, events)) {
    return std::nullopt;
  }
  if (!events.is_worksheet()) {
    package.call().error({.code = "xlsx.missing-sheet",
                          .message = "the workbook lists this sheet, but does not hold it",
                          .help = repair_help,
                          .member = sheet.name});
    return std::nullopt;
  }
  return events.finish();
}

} // namespace assay::xlsx
