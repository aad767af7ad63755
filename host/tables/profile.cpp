#include "tables/profile.hpp"

#include "tables/nested_keys.hpp"
#include "workers/host.hpp"

namespace assay::tables {
namespace {

struct ProfileJob {
  LoadedTable table;
  bool aggregates_only = false;
  SharedDescriptor scratch;
};

Json::Array profile_columns(JobContext& context, const ProfileJob& job) {
  Workspace workspace(context.policy(), job.scratch.get());
  const Table table(job.table);
  const StatisticsOptions options{job.aggregates_only,
                                  context.policy().audience() == Audience::client,
                                  [&] { context.progress(); }};
  Json::Array columns(table.columns().size());
  std::vector<uint32_t> entry_counts;
  for (const Column& column : table.columns()) {
    entry_counts.push_back(column.entry_count());
  }
  for_each_column(table.rows(), entry_counts, [&](size_t slot) {
    context.progress();
    columns[slot] = column_statistics(table.columns()[slot], workspace, options);
  });
  for (size_t slot = 0; slot < columns.size() && !job.aggregates_only; ++slot) {
    if (const Column& column = table.columns()[slot]; column.type() == ColumnType::json) {
      add_nested_keys(context, column, workspace, options, columns[slot]);
    }
  }
  return columns;
}

const Job profile_job{"table profile", profile_columns};

} // namespace

Json profile(Host& host, Control& control, const LoadedTable& table, bool aggregates_only) {
  Json result = Json::object({{"table", table.name}, {"row_count", table.rows}});
  result.set("columns", host.workers().run(profile_job,
                                           {table, aggregates_only, try_scratch_file()}, control));
  result.set("reading", Json::array({table.receipt.to_json()}));
  return result;
}

} // namespace assay::tables
