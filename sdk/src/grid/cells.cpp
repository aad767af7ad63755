#include <assay/grid/cells.hpp>

#include <utility>

namespace assay::grid {

void SheetWriter::begin_row(uint32_t number) {
  constexpr size_t cells_in_block = 16384;
  constexpr size_t text_in_block = size_t{1} << 20U;
  if (block_.cells.size() >= cells_in_block || value_begin_ >= text_in_block) {
    Block next;
    next.cells.reserve(block_.cells.size() + block_.rows.back().cell_count * size_t{2});
    next.texts.reserve(value_begin_ + value_begin_ / 8);
    next.texts = value();
    set_value({});
    value_begin_ = 0;
    take_(std::make_shared<const Block>(std::exchange(block_, std::move(next))));
  }
  block_.rows.push_back({{number}, 0});
}

void SheetWriter::refuse(Address at) {
  if (is_on_sheet(at)) {
    note(Note::out_of_order, at);
  } else {
    note(Note::bad_address, std::max(last_, Address{1, 1}));
  }
  set_value({});
}

void SheetWriter::merge(Area area) {
  constexpr size_t most_merges = size_t{1} << 20U;
  if (area.first != area.last && area.holds(area.last) && facts_.merges.size() < most_merges) {
    facts_.merges.push_back(area);
  }
}

SheetFacts SheetWriter::finish() {
  if (!block_.rows.empty()) {
    take_(std::make_shared<const Block>(std::move(block_)));
  }
  return std::move(facts_);
}

bool is_above(Area summed, Address cell) {
  return summed.last.row < cell.row && summed.holds({summed.last.row, cell.column});
}

bool sums_above(std::string_view formula, Address cell) {
  const bool is_subtotal = formula.starts_with("SUBTOTAL(");
  if (!(is_subtotal || formula.starts_with("SUM(")) || !formula.ends_with(')')) {
    return false;
  }
  formula.remove_suffix(1);
  const std::string_view range = formula.substr(formula.find(is_subtotal ? ',' : '(') + 1);
  // The totals row of an Excel table names its column, as in SUBTOTAL(109,Sales[Amount]).
  if (is_subtotal && range.ends_with(']')) {
    return range.find_first_of("#@:") == std::string_view::npos;
  }
  const auto area = parse_area(range);
  return area && is_above(*area, cell);
}

} // namespace assay::grid
