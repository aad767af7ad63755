#include "tables/load.hpp"

#include "base/text.hpp"
#include "tables/encoder.hpp"
#include "tables/jobs.hpp"
#include "tables/table_locale.hpp"

#include <algorithm>
#include <map>

namespace assay::tables {
namespace {

std::vector<ColumnPlan> plans_for(const std::vector<ColumnName>& names,
                                  const TableRequest& wanted) {
  std::vector<ColumnPlan> plans;
  const auto add = [&](uint32_t index) {
    if (index >= names.size()) {
      fail_as_changed(wanted.file.path);
    }
    plans.push_back({index, names[index]});
    if (wanted.unmasked) {
      plans.back().column.masked = false;
      plans.back().column.mask = {};
    }
  };
  if (wanted.columns) {
    std::ranges::for_each(*wanted.columns, add);
  }
  for (uint32_t index = 0; !wanted.columns && index < names.size(); ++index) {
    add(index);
  }
  return plans;
}

Mask mask_for(const JobContext& context, const TableFile& file) {
  std::vector<std::string_view> paths;
  for (const Member& member : file.members) {
    paths.emplace_back(member.path);
  }
  return paths.empty() ? context.mask().for_file(file.path) : context.mask().for_files(paths);
}

// Empty unless the source gives typed batches.
Gatherer::Types stored_types_of(const std::vector<ColumnPlan>& plans, const TableFile& file) {
  Gatherer::Types types;
  for (const ColumnPlan& plan : plans) {
    if (!plan.column.stored_type && !file.is_server) {
      return {};
    }
    types.push_back(plan.column.stored_type);
  }
  return types;
}

// The encoder leaves a place wherever a line belongs.
void locate_warnings(Provider& provider, std::vector<ColumnInfo>& columns) {
  std::multimap<uint64_t, uint64_t*> lines;
  for (ColumnInfo& column : columns) {
    for (Warning& warning : column.warnings) {
      warning.member = provider.member_at(warning.line);
      lines.emplace(warning.line, &warning.line);
    }
    if (column.odd_count > 0) {
      lines.emplace(column.first_odd_line, &column.first_odd_line);
    }
  }
  std::vector<uint64_t> places;
  for (const auto& [place, line] : lines) {
    places.push_back(place);
  }
  provider.locate(places);
  for (size_t index = 0; const auto& [place, line] : lines) {
    *line = places[index++];
  }
}

uint64_t write_places(Provider& provider, Workspace& workspace, const Gatherer& gathered,
                      BlockWriter& block) {
  Buffer<uint64_t> places(workspace);
  places.reserve(gathered.rows());
  for (const Run& run : gathered.runs()) {
    for (uint32_t arrival = run.first; arrival < run.first + run.size; ++arrival) {
      places.push(gathered.place(arrival));
    }
  }
  provider.locate({places.begin(), places.size()});
  return block.append(places.bytes());
}

// Not an error, as the name may be meant for another table of the same call.
void warn_of_unknown_columns(std::vector<std::string> wanted, const std::vector<ColumnName>& names,
                             Receipt& receipt) {
  std::erase(wanted, "");
  for (size_t index = 0; index < names.size() && !wanted.empty(); ++index) {
    std::erase(wanted, folded(names[index].name));
  }
  if (!wanted.empty()) {
    receipt.warnings.push_back({"table.unknown-text-column",
                                "text_columns names a column that this table lacks",
                                "check its spelling", wanted.size()});
  }
}

std::optional<LoadedTable> counted_only(Provider& provider, const TableRequest& wanted) {
  const bool needs_rows = !wanted.columns || !wanted.columns->empty() || wanted.with_places;
  const auto count = needs_rows ? std::nullopt : provider.row_count(wanted.table);
  if (!count) {
    return std::nullopt;
  }
  LoadedTable table{.name = provider.tables()[wanted.table],
                    .rows = std::min(*count, wanted.row_limit),
                    .truncated = *count > wanted.row_limit,
                    .width = static_cast<uint32_t>(provider.outline(wanted.table).columns.size()),
                    .receipt = provider.take_receipt(wanted.table)};
  table.receipt.rows = table.rows;
  return table;
}

} // namespace

LoadedTable load_table(const JobContext& context, Provider& provider, const TableRequest& wanted,
                       const Scratch& scratch) {
  if (wanted.table >= provider.tables().size()) {
    fail("{}: it has {}", wanted.file.path, counted(provider.tables().size(), "table"));
  }
  if (auto table = counted_only(provider, wanted)) {
    return std::move(*table);
  }
  const std::vector<ColumnName> names = provider.columns(wanted.table);
  const std::vector<ColumnPlan> plans = plans_for(names, wanted);
  Scan scan{.table = wanted.table,
            .row_limit = wanted.row_limit,
            .hints = wanted.hints,
            .unmasked = wanted.unmasked};
  for (const ColumnPlan& plan : plans) {
    scan.columns.push_back(plan.index);
  }

  Workspace workspace(context.policy(), scratch.work.get());
  const Gatherer::Types stored_types = stored_types_of(plans, wanted.file);
  Gatherer gathered(workspace, plans.size(), stored_types);
  const TypingOptions typing = TypingOptions::from(provider.reading());
  // Rows past a limit are gathered too, and must have no say.
  if (wanted.allows_plain && wanted.strict && !wanted.as_written &&
      wanted.row_limit == UINT64_MAX && !provider.traits().has_loose_types &&
      typing.null_values.empty()) {
    for (size_t slot = 0; slot < plans.size(); ++slot) {
      const ColumnName& column = plans[slot].column;
      if (!column.masked && !contains(typing.text_columns, folded(column.name))) {
        gathered.allow_plain(slot);
      }
    }
  }
  if (!stored_types.empty()) {
    scan.accept_typed = [&](const TypedBatch& batch) { gathered.add(batch); };
  }
  provider.scan(scan, [&](const assay_batch& batch) { gathered.add(batch); });
  gathered.finish(wanted.row_limit);
  LoadedTable table{.name = provider.tables()[wanted.table],
                    .rows = gathered.rows(),
                    .truncated = gathered.is_truncated(),
                    .width = static_cast<uint32_t>(names.size()),
                    .receipt = provider.take_receipt(wanted.table)};
  // Hints leave rows out, which the table has all the same.
  table.receipt.rows = wanted.hints.empty() ? table.rows : provider.row_count(wanted.table);

  table.receipt.is_partial = table.truncated;
  EncodingOptions options{.typing = typing,
                          .mask = mask_for(context, wanted.file),
                          .is_hidden_already = provider.traits().hides_values,
                          .has_loose_types = provider.traits().has_loose_types};
  options.typing.delimiter = table.receipt.delimiter.c_str()[0];
  options.typing.as_written = wanted.as_written;
  options.typing.is_strict = wanted.strict;
  options.typing.keeps_digits = wanted.strict || wanted.keeps_digits;
  options.typing.is_workbook = provider.traits().is_workbook;
  TableLocale locale(context, wanted, names, provider.version());
  options.typing.table_locale = [&] { return locale.get(); };
  warn_of_unknown_columns(options.typing.text_columns, names, table.receipt);

  BlockWriter block(context.policy(),
                    gathered.expected_size() + (wanted.with_places ? table.rows * 8 : 0),
                    scratch.block.get());
  table.columns = encode_columns(context, workspace, gathered, plans, options, block);
  locate_warnings(provider, table.columns);
  if (wanted.with_places) {
    table.places = {0, write_places(provider, workspace, gathered, block)};
  }
  table.blocks.push_back(block.finish());
  return table;
}

} // namespace assay::tables
