#include "xlsx/validator.hpp"

#include "xlsx/sheet.hpp"

#include <set>

namespace assay::xlsx {

void validate(const sdk::Call& call) {
  auto workbook = Workbook::open(call);
  if (!workbook) {
    return;
  }
  const Package& package = workbook->package();
  call.fact("sheets", workbook->sheets().size());
  if (constexpr const char* types = "[Content_Types].xml"; package.find(types) == nullptr) {
    package.report_damage("the archive lacks this part, without which Excel opens no workbook",
                          types);
  }
  const bool can_read_cells = workbook->load_lookups(SharedStrings::Keep::count_only);
  std::set<const Part*> done(workbook->parts_read().begin(), workbook->parts_read().end());
  for (const Sheet& sheet : workbook->sheets()) {
    const Part* part = package.find(sheet.part_name);
    if (!can_read_cells || (part != nullptr && !done.insert(part).second)) {
      continue;
    }
    if (const auto facts = read_sheet(*workbook, sheet, [](Block&&) {})) {
      facts->notes.report(call, sheet.name, Notes::Reader::validator);
    }
  }
  for (const Part& part : package.parts()) {
    if (!done.contains(&part)) {
      package.check(part);
    }
  }
}

} // namespace assay::xlsx
