#include "csv/validator.hpp"

#include "csv/survey.hpp"

namespace assay::csv {
namespace {

constexpr size_t most_row_numbers = 100;

// The last fault kept of each kind stands for the rest. True if none is an error.
bool report_faults(const sdk::Call& call, const Layout& layout, const RowErrors& faults) {
  std::array<uint64_t, RowError::kind_count> seen{};
  bool valid = true;
  for (const RowError& fault : faults.kept()) {
    const uint64_t earlier = seen[static_cast<size_t>(fault.kind)]++;
    const uint64_t left = faults.total(fault.kind) - earlier;
    if (fault.is_error()) {
      valid = false;
      report_fault(call, layout, fault, ASSAY_SEVERITY_ERROR,
                   earlier + 1 == RowErrors::most_kept ? left : 1);
    } else if (earlier == 0) {
      report_fault(call, layout, fault, ASSAY_SEVERITY_WARNING, left);
    }
  }
  return valid;
}

std::string ragged_row_numbers(const Layout& layout, const RowErrors& faults) {
  std::string numbers;
  size_t count = 0;
  for (const RowError& fault : faults.kept()) {
    if (fault.is_ragged() && count++ < most_row_numbers) {
      numbers += (numbers.empty() ? "" : ",") + std::to_string(layout.records_above + fault.record);
    }
  }
  return "[" + numbers + "]";
}

} // namespace

bool validate_table(const sdk::Call& call, Layout& layout) {
  if (!check_head(call, layout)) {
    return false;
  }
  const Survey found = survey(call, layout, piece_bytes(call));
  if (found.bad_byte) {
    report_bad_byte(call, *found.bad_byte);
    return false;
  }
  call.fact("rows", layout.records_above + found.records + layout.records_below);
  call.fact("columns", layout.width());
  call.json_fact("inconsistent_row_numbers", ragged_row_numbers(layout, found.faults));
  report_reading(call, layout);
  grid::Notes notes = layout.table.notes;
  notes.add(found.comments);
  notes.report(site_of(call), grid::Notes::Rigour::strict);
  // If both rows fit the data, the file is well formed whichever is the header.
  const bool certain = layout.table.check_header(
      site_of(call), layout.rival_header_fits ? ASSAY_SEVERITY_WARNING : ASSAY_SEVERITY_UNCHECKED);
  return report_faults(call, layout, found.faults) && (certain || layout.rival_header_fits);
}

void validate(const sdk::Call& call) {
  Layout layout(call.bytes(), Options(call), Layout::Use::check);
  validate_table(call, layout);
}

} // namespace assay::csv
