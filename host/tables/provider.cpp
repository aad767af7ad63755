#include "tables/provider.hpp"

#include "tables/open_file.hpp"
#include "tables/union_provider.hpp"
#include "workers/documents.hpp"

namespace assay::tables {

bool holds_tables(const Offering& format) {
  return format.offers("source") || format.offers("database");
}

std::unique_ptr<Provider> open_provider(const JobContext& context, const TableFile& file) {
  if (file.is_server) {
    return open_server_table(context, file);
  }
  if (!file.members.empty() || file.all_tables) {
    return open_stack(context, file);
  }
  Input input = context.open(file.path, file.reading.as.value_or(""));
  if (const Offering* format = identify(context.catalog(), input).format;
      format != nullptr && format->offers("database")) {
    return open_database(context, file.path, *format);
  }
  ReadingOptions reading = ReadingRules(context.policy(), {}).options_for(file.path);
  reading.update(file.reading);
  return std::make_unique<OpenFile>(context, std::move(input), std::move(reading));
}

} // namespace assay::tables
