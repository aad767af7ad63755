#include "tables/entries.hpp"

namespace assay::tables {
namespace {

template <typename Item> std::string_view bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

} // namespace

// Room that is never written takes no memory, and reads as zeros, which is NULL's entry.
EntryWriter::EntryWriter(Workspace& workspace, BlockWriter* block, uint32_t most, bool may_repeat)
    : block_(block), text_(workspace) {
  if (block_ != nullptr) {
    kinds_at_ = block_->reserve(most);
    words_at_ = block_->reserve(most * sizeof(uint64_t));
  }
  if (may_repeat) {
    known_.emplace(workspace);
  }
}

void EntryWriter::drop_repeats() {
  std::vector<assay_cell> cells;
  cells.reserve(waiting_.size());
  for (const Waiting& waiting : waiting_) {
    assay_cell& cell = cells.emplace_back(
        assay_cell{reinterpret_cast<const char*>(&waiting.word), sizeof waiting.word,
                   first_typed_kind + static_cast<uint32_t>(waiting.kind)});
    if (!waiting.is_number()) {
      std::memcpy(&cell.size, &text_[waiting.word], sizeof cell.size);
      cell.data = &text_[waiting.word + sizeof cell.size];
    }
  }
  std::vector<uint32_t> codes(cells.size());
  known_->intern(cells, codes.data());

  size_t kept = 0;
  size_t text_size = 0;
  for (size_t index = 0; index < cells.size(); ++index) {
    Waiting waiting = waiting_[index];
    *waiting.code = codes[index];
    if (codes[index] < count_ + kept) {
      continue;
    }
    if (!waiting.is_number()) {
      const size_t size = sizeof(uint32_t) + cells[index].size;
      std::memmove(&text_[text_size], &text_[waiting.word], size);
      waiting.word = std::exchange(text_size, text_size + size);
    }
    waiting_[kept++] = waiting;
  }
  waiting_.erase(waiting_.begin() + static_cast<ptrdiff_t>(kept), waiting_.end());
  text_.cut_to(text_size);
}

void EntryWriter::flush() {
  if (known_) {
    drop_repeats();
  }
  const uint64_t text_at = block_ != nullptr ? block_->append(text_.bytes()) : 0;
  std::vector<Value::Kind> kinds(waiting_.size());
  std::vector<uint64_t> words(waiting_.size());
  for (uint32_t index = 0; const Waiting& waiting : waiting_) {
    *waiting.code = count_ + index;
    kinds[index] = waiting.kind;
    kinds_held_ |= 1U << static_cast<uint32_t>(waiting.kind);
    words[index++] = waiting.word + (waiting.is_number() ? 0 : text_at);
  }
  if (block_ != nullptr) {
    block_->write(kinds_at_ + count_, bytes_of(kinds));
    block_->write(words_at_ + count_ * sizeof(uint64_t), bytes_of(words));
  }
  count_ += waiting_.size();
  waiting_.clear();
  text_.cut_to(0);
}

ColumnLayout EntryWriter::finish() {
  flush();
  known_.reset();
  return {.entry_count = count_,
          .kinds_held = kinds_held_,
          .kinds_at = kinds_at_,
          .words_at = words_at_};
}

} // namespace assay::tables
