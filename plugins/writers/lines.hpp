// What the writers of text share.
#pragma once

#include <assay/writer.hpp>

namespace assay::writers {

// As sdk::spell, but with the space in a timestamp that spreadsheets and SQL expect.
inline void spell_plainly(const sdk::DataType& type, std::string_view value, std::string& out) {
  const size_t start = out.size();
  sdk::spell(type, value, out);
  if (type.kind == sdk::DataType::Kind::timestamp) {
    out[out.find('T', start)] = ' ';
  }
}

inline bool is_textual(const sdk::DataType& type) { return type.width == 0; }

// Spells a batch's rows on all cores.
class Pieces {
public:
  explicit Pieces(const sdk::Call& call) : call_(call), pieces_(call.lanes()) {}

  // `spell(begin, end, text)` appends those rows. The result is in their order.
  template <typename Spell> const std::vector<std::string>& of(size_t rows, Spell&& spell) {
    call_.parallel(pieces_.size(), [&](uint64_t index, uint32_t /*lane*/) {
      // Out of the vector, whose strings share a cache line.
      std::string text = std::move(pieces_[index]);
      text.clear();
      spell(rows * index / pieces_.size(), rows * (index + 1) / pieces_.size(), text);
      pieces_[index] = std::move(text);
    });
    return pieces_;
  }

  // `spell_row(row, text)` appends one.
  template <typename SpellRow> void put(sdk::Output& output, size_t rows, SpellRow&& spell_row) {
    const auto spell = [&](size_t begin, size_t end, std::string& text) {
      for (size_t row = begin; row < end; ++row) {
        spell_row(row, text);
      }
    };
    for (const std::string& piece : of(rows, spell)) {
      output.put(piece);
    }
  }

private:
  const sdk::Call& call_;
  std::vector<std::string> pieces_;
};

} // namespace assay::writers
