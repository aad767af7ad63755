// A workbook's sheets, and what their cells refer to.
#pragma once

#include "xlsx/relationships.hpp"

#include <assay/grid/workbook.hpp>

#include <set>

namespace assay::xlsx {

// Each function that returns false or nothing has reported a finding.
class Workbook final : public grid::Workbook {
public:
  // A check keeps no texts, and reads a part once however many sheets name it.
  enum class Use : uint8_t { check, read };
  static std::unique_ptr<Workbook> open(const sdk::Call& call, Use use);

  std::optional<grid::SheetFacts> read_sheet(size_t index, const grid::TakeBlock& take) override;
  // For a check, once the sheets are read.
  void check_other_parts();

  // The writer asked for all formulas to be calculated on opening, as it could not do so itself.
  bool awaits_calculation = false;
  size_t string_count = 0;
  // By a cell's style number.
  std::vector<grid::NumberFormat> styles;

private:
  Workbook(Package package, Use use) : package_(std::move(package)), use_(use) {}

  bool read_main_part(const std::string& name);
  bool find_named_tables();
  bool load_lookups();
  bool read_styles(const Part& part);
  const Part* related(std::string_view kind) const;

  Package package_;
  Use use_;
  std::vector<Relationship> relationships_;
  std::vector<std::string> sheet_parts_;
  std::optional<bool> has_lookups_;
  std::set<const Part*> parts_read_;
};

inline bool is_true(std::string_view flag) { return flag == "1" || flag == "true"; }

// Faster than from_chars, for the small numbers that every cell has.
inline uint32_t parse_index(std::string_view text, uint32_t otherwise) {
  constexpr size_t longest = 9;
  uint32_t value = 0;
  for (const char byte : text) {
    if (byte < '0' || byte > '9') {
      return otherwise;
    }
    value = value * 10 + (byte - '0');
  }
  return text.empty() || text.size() > longest ? otherwise : value;
}

} // namespace assay::xlsx
