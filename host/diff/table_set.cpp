#include "diff/table_set.hpp"

#include "base/digest.hpp"
#include "base/paths.hpp"
#include "check/file_result.hpp"
#include "diff/runner.hpp"
#include "tables/cell.hpp"
#include "tables/jobs.hpp"
#include "tables/provider.hpp"

#include <algorithm>

namespace assay {
namespace {

uint64_t spelling_of(const assay_cell& cell, uint64_t column_seed, const Mask& mask) {
  const std::string_view text = tables::text_of(cell);
  // It may hold JSON, with a masked value in it.
  const bool may_be_masked = !mask.empty() && text.find('{') != std::string_view::npos;
  return cell.kind == ASSAY_CELL_NULL || may_be_masked ? 0
                                                       : quick_hash(text, column_seed + cell.kind);
}

struct SpellingJob {
  tables::TableFile file;
  os::FileVersion state;
  std::string version;
  uint32_t table = 0;
  std::vector<uint32_t> columns{};
  std::vector<uint64_t> seeds{}; // one for each column
};

uint64_t digest_spelling(JobContext& context, const SpellingJob& job) {
  std::atomic<uint64_t> total = 0;
  const auto add = [&](const assay_batch& batch) {
    uint64_t sum = 0;
    for (size_t slot = 0; slot < job.seeds.size(); ++slot) {
      for (const assay_cell& cell : std::span(batch.columns[slot], batch.rows)) {
        sum += spelling_of(cell, job.seeds[slot], context.mask());
      }
    }
    total += sum;
  };
  tables::with_provider(context, job.file, job.state, [&](tables::Provider& provider) {
    if (provider.version() != job.version) {
      tables::fail_as_changed(job.file.path);
    }
    provider.scan({.table = job.table, .columns = job.columns}, add);
    provider.take_receipt(job.table);
    return provider.tables().size() > 1;
  });
  return total;
}

const Job spelling_job{"table spelling", digest_spelling};

// Baselines have no types for clocks and JSON, which are stored as text, and take codes such as
// 007.1 for reals.
std::string_view stored_type(const tables::ColumnInfo& column) {
  using enum tables::ColumnType;
  const tables::ColumnType type = column.type == text ? column.odd_among : column.type;
  return tables::type_name(type == time || type == duration || type == json ? text : type);
}

void describe(const tables::LoadedTable& table, Json& outline) {
  outline.set("rows", table.rows);
  Json::Array doubts;
  // The columns' own warnings are about typing, which shows in the cells' spelling.
  for (const tables::Warning& warning : table.receipt.warnings) {
    doubts.emplace_back(warning.code);
  }
  Json columns = Json::array();
  for (const tables::ColumnInfo& info : table.columns) {
    columns.push(describe_column(info));
    if (!info.rounded_range.empty()) {
      doubts.emplace_back("numbers are rounded in " + info.name);
    }
  }
  if (!doubts.empty()) {
    outline.set("doubts", std::move(doubts));
  }
  outline.set("columns", std::move(columns));
}

} // namespace

Json describe_column(const tables::ColumnInfo& info) {
  Json column = Json::object({{"name", info.name}, {"type", stored_type(info)}});
  if (const std::string declared = info.declared_type.value_or(""); !declared.empty()) {
    column.set("declared", declared);
  }
  if (!info.unit.empty()) {
    column.set("unit", info.unit);
  }
  column.set("nulls", info.null_count);
  if (info.masked) {
    column.set("masked", true);
  }
  return column;
}

// The cache is passed by: each table is wanted once, and a folder has more than it holds.
TableSet::TableSet(const Runner& runner, tables::TableFile file, const Offering& format)
    : runner_(runner), file_(std::move(file)), state_(tables::state_of(file_)) {
  for (uint32_t index = 0; const auto& table : runner.run(tables::outline_job, {file_, state_})) {
    if (table.kind != tables::TableKind::view) {
      names_.push_back(table.name);
      indexes_.push_back(index);
    }
    version_ = table.version;
    ++index;
  }
  if (names_.size() == 1 && format.details["text"].is_true()) {
    names_.front().clear();
  }
}

TableSet::Member TableSet::load(size_t index) const {
  Member member{index, Json::object({{"name", names_[index]}})};
  try {
    const tables::TableRequest wanted{.file = file_, .table = indexes_[index], .version = version_};
    member.table = runner_.run(tables::load_job, {wanted, state_, runner_.scratch(), true});
    describe(member.table, member.outline);
  } catch (const Error& error) {
    runner_.pass_over(error);
    member.outline.set(
        "error", without_subject(without_subject(error.what(), file_.path), file_name(file_.path)));
  }
  return member;
}

std::string TableSet::spelling(const Member& member) const {
  SpellingJob job{file_, state_, version_, indexes_[member.index]};
  for (const tables::ColumnInfo& column : member.table.columns) {
    if (!column.masked && column.span_count == 0) {
      job.columns.push_back(column.index);
      job.seeds.push_back(quick_hash(column.name));
    }
  }
  return fmt::format("{:016x}", runner_.run(spelling_job, job));
}

} // namespace assay
