// Writes a column's entries, as Column reads them.
#pragma once

#include "tables/encoder.hpp"

#include <bit>

namespace assay::tables {

// Values are taken a batch at a time, so that little is held and lookups wait for memory together.
class EntryWriter {
public:
  // There are at most `most` entries, with NULL. With no `block` they are only numbered.
  EntryWriter(Workspace& workspace, BlockWriter* block, uint32_t most, bool may_repeat);

  // `code` gets the value's code, by `finish` at the latest.
  void add(const Value& value, uint32_t& code) {
    if (value.is_null()) {
      code = 0;
      return;
    }
    Waiting& waiting = waiting_.emplace_back(&code, text_.size(), value.kind);
    if (waiting.is_number()) {
      waiting.word = value.kind == Value::Kind::integer ? static_cast<uint64_t>(value.integer)
                                                        : std::bit_cast<uint64_t>(value.real);
    } else {
      const auto size = static_cast<uint32_t>(value.text.size());
      text_.append({reinterpret_cast<const char*>(&size), sizeof size});
      text_.append(value.text);
    }
    if (waiting_.size() == batch_size || text_.size() >= batch_text_size) {
      flush();
    }
  }

  // All but the codes' place.
  ColumnLayout finish();

private:
  static constexpr size_t batch_size = 4096;
  static constexpr size_t batch_text_size = size_t{128} << 10U;

  struct Waiting {
    Waiting(uint32_t* its_code, uint64_t its_word, Value::Kind its_kind)
        : code(its_code), word(its_word), kind(its_kind) {}

    bool is_number() const { return kind == Value::Kind::integer || kind == Value::Kind::real; }

    uint32_t* code;
    uint64_t word; // a number's bits, or where in `text_` a size and its bytes lie
    Value::Kind kind;
  };

  void drop_repeats();
  void flush();

  BlockWriter* block_;
  uint64_t kinds_at_ = 0;
  uint64_t words_at_ = 0;
  std::optional<Interner> known_;
  std::vector<Waiting> waiting_;
  Buffer<char> text_;
  uint32_t count_ = 1;
  uint32_t kinds_held_ = 1;
};

} // namespace assay::tables
