#include "contracts/table_file.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::contracts {

bool TableFile::holds_tables(const Offering* format) {
  return format != nullptr && tables::holds_tables(*format);
}

std::unique_ptr<TableFile> TableFile::open(const JobContext& context, const std::string& path,
                                           const Json& reading, bool with_views) {
  tables::TableFile file{path, ReadingOptions::from(reading)};
  file.reading.as_written = true;
  file.reading.with_views = with_views;
  return std::make_unique<TableFile>(tables::open_provider(context, file));
}

TableFile::Places TableFile::scan(uint32_t table, const std::vector<uint32_t>& columns,
                                  const tables::BatchListener& accept) {
  const Places places = provider_->scan(
      {.table = table, .columns = columns, .unmasked = true, .as_written = true}, accept);
  receipt_ = provider_->take_receipt(table);
  for (const tables::Warning& warning : receipt_.warnings) {
    const auto is_alike = [&](const Json& known) { return known["code"].text() == warning.code; };
    // A contract has its own word on repeated names.
    if (warning.code != "table.repeated-name" &&
        std::ranges::none_of(warnings_.items(), is_alike)) {
      warnings_.push(warning.to_json());
    }
  }
  return places;
}

std::optional<uint32_t> find_name(const std::vector<std::string>& names, std::string_view wanted) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    const auto is_alike = [plain = folded(trim(wanted))](const std::string& name) {
      return (is_ascii(name) ? ascii_lower(name) : folded(name)) == plain;
    };
    if (std::ranges::count_if(names, is_alike) != 1) {
      return std::nullopt;
    }
    found = std::ranges::find_if(names, is_alike);
  }
  return found - names.begin();
}

} // namespace assay::contracts
