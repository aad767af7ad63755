// A workbook's sheets, and what their cells refer to.
#pragma once

#include "xlsx/numbers.hpp"
#include "xlsx/strings.hpp"

namespace assay::xlsx {

struct Sheet {
  std::string name;
  std::string part_name;
  bool hidden = false;
};

// Each function that returns false or nothing has reported a finding.
class Workbook {
public:
  static std::optional<Workbook> open(const sdk::Call& call);
  // The shared strings and styles, which only reading cells needs.
  bool load_lookups(SharedStrings::Keep keep);

  const Package& package() const { return package_; }
  // Those that hold cells, and so not charts.
  const std::vector<Sheet>& sheets() const { return sheets_; }
  Epoch epoch() const { return epoch_; }
  // The writer asked for all formulas to be calculated on opening, as it could not do so itself.
  bool awaits_calculation() const { return awaits_calculation_; }
  const SharedStrings& strings() const { return strings_; }
  // By a cell's style number.
  const std::vector<Shown>& styles() const { return styles_; }
  // The parts that `open` and `load_lookups` have read.
  const std::vector<const Part*>& parts_read() const { return parts_read_; }

private:
  explicit Workbook(Package package) : package_(std::move(package)) {}

  bool read_main_part(const std::string& name);
  bool read_styles(const Part& part);
  const Part* related(std::string_view kind) const;

  Package package_;
  std::vector<Relationship> relationships_;
  std::vector<Sheet> sheets_;
  Epoch epoch_ = Epoch::from_1900;
  bool awaits_calculation_ = false;
  SharedStrings strings_;
  std::vector<Shown> styles_;
  std::vector<const Part*> parts_read_;
};

inline bool is_true(std::string_view flag) { return flag == "1" || flag == "true"; }

} // namespace assay::xlsx
