#include "masks/lower_header.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace assay {
namespace {

bool may_be_contact(Look look) { return look == Look::contact || look == Look::digits; }

} // namespace

HeaderWatch::HeaderWatch(const TableShape& shape, const std::vector<uint32_t>& columns,
                         const std::string& subject)
    : shape_(shape), columns_(columns), subject_(subject) {
  for (size_t slot = 0; slot < columns.size(); ++slot) {
    const uint32_t column = columns[slot];
    if (!shape.hides(column)) {
      open_.push_back(slot);
    }
    if (std::ranges::count(shape.witnesses, column) > 0) {
      witnesses_.push_back(slot);
    }
  }
}

void HeaderWatch::add(std::span<const std::string_view> cells) {
  std::erase_if(doubts_, [&](const auto& doubt) {
    const Look below = look_of(cells[doubt.first]);
    if (may_be_contact(below)) {
      refuse_header(doubt.second);
    }
    return below != Look::empty;
  });
  if (std::ranges::any_of(witnesses_, [&](size_t slot) {
        return cells[slot].find_first_of("0123456789") != std::string_view::npos;
      })) {
    return;
  }
  for (const size_t slot : open_) {
    if (!is_label(shape_.mask, cells[slot])) {
      continue;
    }
    if (!shape_.columns[columns_[slot]].lists_labels && plainly_has_names(cells)) {
      refuse_header(cells[slot]);
    }
    doubts_.emplace_back(slot, cells[slot]);
  }
}

// One word among amounts may be a remark, such as "pending".
bool HeaderWatch::plainly_has_names(std::span<const std::string_view> cells) const {
  const auto has_word = [&](size_t slot) { return look_of(cells[slot]) == Look::word; };
  if (witnesses_.empty() || !std::ranges::all_of(witnesses_, has_word)) {
    return false;
  }
  return witnesses_.size() > 1 || columns_[witnesses_[0]] == 0 ||
         contains(shape_.names, cells[witnesses_[0]]);
}

void HeaderWatch::refuse_header(std::string_view label) const {
  refuse("{}: a row below the header seems to start another table, with a masked column; save each "
         "table by itself. {}",
         subject_, shape_.mask.explain(label));
}

void BatchHeaderWatch::add(const assay_batch& batch) {
  HeaderWatch watch = fresh_;
  std::vector<std::string_view> cells(watch.columns_.size());
  for (uint64_t row = 0; row < batch.rows; ++row) {
    if (watch.wants([&](size_t slot) {
          const assay_cell& cell = batch.columns[slot][row];
          return std::string_view(cell.data, cell.kind == ASSAY_CELL_NULL ? 0 : cell.size);
        })) {
      take_row(batch, row, cells);
      watch.add(cells);
    }
  }
  Edges edges{{}, std::move(watch.doubts_)};
  for (const size_t slot : watch.open_) {
    const std::span column(batch.columns[slot], batch.rows);
    const auto first = std::ranges::find_if(
        column, [](const assay_cell& cell) { return cell.kind != ASSAY_CELL_NULL; });
    if (first != column.end() && may_be_contact(look_of({first->data, first->size}))) {
      edges.starts_with_contact.push_back(slot);
    }
  }
  const std::lock_guard lock(mutex_);
  edges_.emplace(batch.part, std::move(edges));
}

void BatchHeaderWatch::finish() {
  for (auto at = edges_.begin(); at != edges_.end() && std::next(at) != edges_.end(); ++at) {
    for (const auto& [slot, label] : at->second.doubts) {
      if (std::ranges::binary_search(std::next(at)->second.starts_with_contact, slot)) {
        fresh_.refuse_header(label);
      }
    }
  }
}

} // namespace assay
