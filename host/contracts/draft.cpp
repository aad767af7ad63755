#include "contracts/draft.hpp"

#include "base/text.hpp"
#include "contracts/table_draft.hpp"
#include "policy/reading.hpp"
#include "workers/host.hpp"

namespace assay::contracts {
namespace {

uint32_t chosen_table(TableFile& file, const std::string& path, const std::string& wanted) {
  const std::vector<std::string>& names = file.tables();
  const auto index = wanted.empty() && names.size() == 1 ? 0 : find_name(names, wanted);
  if (!index) {
    fail("{}: a schema is for one table, so name one with --table; it has: {}", path,
         names.empty() ? "none" : join(names, ", "));
  }
  return *index;
}

struct DraftJob {
  std::string path;
  std::string table;
  ReadingOptions reading;
};

Json draft(JobContext& context, const DraftJob& job) {
  const std::string& path = job.path;
  const Json reading = job.reading.to_json();
  const auto file = TableFile::open(context, path, reading);
  return draft_table(context, {{path}, chosen_table(*file, path, job.table), reading});
}

const Job draft_job{"schema draft", draft};

} // namespace

Json draft_schema(Host& host, Control& control, const std::string& path, const std::string& table,
                  const ReadingOptions& reading) {
  return host.workers().run(
      draft_job, {path, table, ReadingRules(host.policy(), reading.to_json()).options_for(path)},
      control);
}

} // namespace assay::contracts
