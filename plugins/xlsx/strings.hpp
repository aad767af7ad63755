// A workbook's texts: those in its shared table and those written in their cells.
#pragma once

#include "xlsx/package.hpp"

namespace assay::xlsx {

void append_text(std::string& out, std::string_view raw, xml::Written written);

// Replaces Excel's escapes, such as _x000D_, in `text` from `begin` on.
void unescape(std::string& text, size_t begin);

// Whether a tag inside a string item holds its text. Pronunciation hints (rPh) do not.
class TextRuns {
public:
  // `level` is 1 for the item's children.
  bool starts_text(std::string_view name, size_t level) {
    if (level == 1) {
      in_run_ = name == "r";
    }
    return name == "t" && (level == 1 || (level == 2 && in_run_));
  }

private:
  bool in_run_ = false;
};

class SharedStrings {
public:
  enum class Keep : uint8_t { texts, count_only };

  // False after a finding.
  bool read(const Package& package, const Part& part, Keep keep);

  size_t count() const { return count_; }
  bool is_known_empty(size_t index) const { return has_empty_ && (*this)[index].empty(); }
  std::string_view operator[](size_t index) const {
    return {texts_.data() + bounds_[index], texts_.data() + bounds_[index + 1]};
  }

private:
  struct Events;

  std::string texts_;
  std::vector<size_t> bounds_{0};
  size_t count_ = 0;
  bool has_empty_ = false;
};

} // namespace assay::xlsx
