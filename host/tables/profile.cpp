#include "tables/profile.hpp"

#include "tables/encoder.hpp"
#include "tables/statistics.hpp"
#include "workers/host.hpp"

#include <assay/source.hpp>

namespace assay::tables {
namespace {

Json statistics_of(const JobContext& context, Workspace& workspace, const Json& attached,
                   const std::vector<os::Descriptor>& files, bool aggregates_only) {
  const Table table(attached, files);
  const StatisticsOptions options{aggregates_only, context.policy().audience() == Audience::client,
                                  [&] { context.progress(); }};
  Json::Array columns(table.columns().size());
  std::vector<uint32_t> entry_counts;
  for (const Column& column : table.columns()) {
    entry_counts.push_back(column.entry_count());
  }
  for_each_column(table.rows(), entry_counts, [&](size_t slot) {
    context.progress();
    columns[slot] = column_statistics(table.columns()[slot], attached["columns"].items()[slot],
                                      workspace, options);
  });
  return columns;
}

Message profile_job(JobContext& context, Message request) {
  Workspace workspace(context.policy(),
                      scratch_file(request.files, request.body["table"]["blocks"].items().size()));
  return {statistics_of(context, workspace, request.body["table"], request.files,
                        request.body["aggregates_only"].is_true())};
}

} // namespace

Json profile(Host& host, Control& control, const LoadedTable& table, bool aggregates_only) {
  Message request;
  request.body.set("table", table.attach(request));
  request.body.set("aggregates_only", aggregates_only);
  offer_scratch_file(request.files);
  Json result = Json::object({{"table", table.name}, {"row_count", table.rows}});
  result.set("columns", host.workers().run(profile_job, std::move(request), control).body);
  result.set("reading", Json::array({table.receipt}));
  return result;
}

Message load_rows(const JobContext& context, const std::vector<os::Descriptor>& files,
                  const std::vector<ColumnName>& columns,
                  const std::function<void(const RowSink&)>& scan) {
  Workspace workspace(context.policy(), scratch_file(files, 0));
  Gatherer gathered(workspace, columns.size());
  const assay_batch_sink sink{sizeof sink, 1, &gathered, [](void* state, const assay_batch* batch) {
                                static_cast<Gatherer*>(state)->add(*batch);
                                return ASSAY_OK;
                              }};
  sdk::BatchWriter batch(sink, columns.size(), 0, ASSAY_PLACES_ARE_ROWS);
  scan([&](std::span<const Value> row) {
    for (size_t slot = 0; slot < row.size(); ++slot) {
      if (const assay_cell cell = typed_cell(row[slot]); cell.kind != ASSAY_CELL_NULL) {
        batch.set(slot, cell.kind, batch.keep(text_of(cell)));
      }
    }
    batch.end_row(0);
  });
  batch.flush();
  gathered.finish(UINT64_MAX);

  std::vector<ColumnPlan> plans;
  for (const auto& [name, masked] : columns) {
    plans.push_back({static_cast<uint32_t>(plans.size()), name, masked, true});
  }
  BlockWriter block(context.policy(), gathered.expected_size(), scratch_file(files, 1));
  Json attached = Json::object({{"rows", gathered.rows()}, {"blocks", Json::array({0})}});
  attached.set("columns", encode_columns(context, workspace, gathered, plans, {}, block));
  Message loaded{std::move(attached)};
  loaded.files.push_back(block.finish());
  return loaded;
}

Json profile_rows(const JobContext& context, const std::vector<os::Descriptor>& files,
                  const std::vector<ColumnName>& columns,
                  const std::function<void(const RowSink&)>& scan) {
  const Message loaded = load_rows(context, files, columns, scan);
  Workspace workspace(context.policy(), scratch_file(files, 0));
  return Json::object(
      {{"row_count", loaded.body["rows"]},
       {"columns", statistics_of(context, workspace, loaded.body, loaded.files, false)}});
}

} // namespace assay::tables
