#include "contracts/table_file.hpp"

#include "base/text.hpp"
#include "contracts/binding.hpp"
#include "tables/names.hpp"
#include "workers/documents.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

class SourceFile final : public TableFile {
public:
  SourceFile(const JobContext& context, const std::string& path, const Json& reading)
      : context_(context), file_(context, path, as_written(reading)) {}

  std::vector<std::string> tables() override { return file_.tables(); }
  std::vector<tables::ColumnName> columns(uint32_t table) override {
    return tables::name_columns(context_, file_, table);
  }
  std::vector<std::string> repeated_names(uint32_t table) override {
    return tables::repeated_names(file_.column_names(table));
  }
  Places scan(uint32_t table, const std::vector<uint32_t>& columns,
              const Listener& accept) override {
    std::atomic<bool> has_offsets = file_.is_text();
    file_.scan(table, columns, [&](const assay_batch& batch) {
      has_offsets = batch.place_kind == ASSAY_PLACES_ARE_OFFSETS;
      accept(batch);
    });
    return has_offsets ? Places::offsets : Places::rows;
  }
  const Input* input() const override { return &file_.decoded_input(); }
  Json warnings() override { return file_.warnings(); }

private:
  const JobContext& context_;
  tables::OpenFile file_;
};

} // namespace

bool TableFile::holds_tables(const Offering* format) {
  return format != nullptr && (format->offers("source") || format->offers("database"));
}

std::unique_ptr<TableFile> TableFile::open(const JobContext& context, const std::string& path,
                                           const Json& reading) {
  const Offering* format = identify(context.catalog(), context.open(path)).format;
  if (format != nullptr && format->offers("database")) {
    return open_database(context, path, *format);
  }
  auto file = std::make_unique<SourceFile>(context, path, reading);
  file->is_untyped = format->details["untyped"].is_true();
  return file;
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
