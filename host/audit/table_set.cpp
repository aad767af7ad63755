#include "audit/table_set.hpp"

#include "audit/file_result.hpp"
#include "audit/runner.hpp"
#include "base/digest.hpp"
#include "base/paths.hpp"
#include "masks/embedded_json.hpp"
#include "os/file_version.hpp"
#include "policy/reading.hpp"
#include "sql/description.hpp"
#include "sql/sqlite/database_reader.hpp"
#include "tables/cell.hpp"
#include "tables/jobs.hpp"
#include "tables/open_file.hpp"
#include "tables/profile.hpp"

namespace assay {
namespace {

uint64_t spelling_of(const assay_cell& cell, uint64_t column_seed, const Mask& mask) {
  const std::string_view text = tables::text_of(cell);
  // It may hold JSON, with a masked value in it.
  const bool may_be_masked =
      !mask.empty() && (text.find('{') != std::string_view::npos ||
                        (starts_as_json(text) && EmbeddedJson(mask).masked_field(text) != nullptr));
  return cell.kind == ASSAY_CELL_NULL || may_be_masked ? 0
                                                       : quick_hash(text, column_seed + cell.kind);
}

Message spelling_job(JobContext& context, Message request) {
  tables::OpenFile file(context, request.body["path"].text(), request.body["reading"]);
  const auto table = static_cast<uint32_t>(request.body["table"].count());
  const size_t width = file.column_names(table).size();
  std::vector<uint32_t> indexes;
  std::vector<uint64_t> seeds;
  for (const Json& column : request.body["columns"].items()) {
    if (!column["masked"].is_true() && column["index"].count() < width) {
      indexes.push_back(column["index"].count());
      seeds.push_back(quick_hash(column["name"].text()));
    }
  }
  std::atomic<uint64_t> total = 0;
  file.scan(table, indexes, [&](const assay_batch& batch) {
    uint64_t sum = 0;
    for (size_t slot = 0; slot < seeds.size(); ++slot) {
      for (const assay_cell& cell : std::span(batch.columns[slot], batch.rows)) {
        sum += spelling_of(cell, seeds[slot], context.mask());
      }
    }
    total += sum;
  });
  return {fmt::format("{:016x}", total.load())};
}

Message database_outline_job(JobContext& context, Message request) {
  const Source source{"source", request.body["path"].text(), "", true};
  Json tables = sql::describe_database(context, sql::source_for_worker(source), {});
  std::erase_if(tables.items(), [](const Json& table) { return table["kind"].text() == "view"; });
  return {std::move(tables)};
}

Message load_database_job(JobContext& context, Message request) {
  DatabaseReader reader(context, request.body["path"].text());
  const std::string& table = request.body["table"].text();
  const std::vector<DatabaseReader::Column> columns = reader.columns(table);
  std::vector<tables::ColumnName> names;
  std::vector<uint64_t> seeds;
  for (const auto& column : columns) {
    names.push_back({column.name, column.masked});
    seeds.push_back(quick_hash(column.name));
  }
  uint64_t spelling = 0;
  Message loaded = tables::load_rows(context, request.files, names, [&](const auto& sink) {
    reader.scan(table, [&](std::span<const tables::Value> row) {
      for (size_t slot = 0; slot < row.size(); ++slot) {
        if (!names[slot].masked) {
          spelling += spelling_of(tables::typed_cell(row[slot]), seeds[slot], context.mask());
        }
      }
      sink(row);
    });
  });
  for (size_t slot = 0; slot < columns.size(); ++slot) {
    loaded.body.slot("columns").items().at(slot).set("declared", columns[slot].type);
  }
  loaded.body.slot("facts").set("spelling", fmt::format("{:016x}", spelling));
  return loaded;
}

void describe(const tables::LoadedTable& table, Json& outline) {
  outline.set("rows", table.rows);
  Json::Array doubts;
  // The columns' own warnings are about typing, which shows in the cells' spelling.
  for (const Json& warning : table.receipt["warnings"].items()) {
    doubts.push_back(warning["code"]);
  }
  Json columns = Json::array();
  for (const Json& layout : table.columns.items()) {
    Json& column = columns.push(Json::object({{"name", layout["name"]}, {"type", layout["type"]}}));
    if (!layout["declared"].text().empty()) {
      column.set("declared", layout["declared"]);
    }
    if (layout.has("unit")) {
      column.set("unit", layout["unit"]);
    }
    column.set("nulls", layout["null_count"]);
    if (layout["masked"].is_true()) {
      column.set("masked", true);
    }
    if (layout.has("rounded_range")) {
      doubts.emplace_back("numbers are rounded in " + layout["name"].text());
    }
  }
  if (!doubts.empty()) {
    outline.set("doubts", std::move(doubts));
  }
  outline.set("columns", std::move(columns));
}

} // namespace

bool holds_tables(const Offering& format) {
  return format.offers("source") || format.offers("database");
}

// The cache is passed by: each table is wanted once, and a folder has more than it holds.
TableSet::TableSet(Runner& runner, const tables::TableFile& file, const Offering& format)
    : runner_(runner), path_(file.path), is_database_(format.offers("database")) {
  const os::FileVersion version = os::current_version(path_);
  request_ =
      Json::object({{"path", path_},
                    {"reading", ReadingRules(runner.policy(), file.arguments).for_file(path_)},
                    {"version", version.identity},
                    {"load_follows", version.is_settled}});
  const Json outlines =
      runner.run(is_database_ ? database_outline_job : tables::outline_job, {request_}).body;
  for (const Json& outline : outlines.items()) {
    names_.push_back(outline["name"].text());
  }
  if (names_.size() == 1 && format.details["text"].is_true()) {
    names_.front().clear();
  }
}

tables::LoadedTable TableSet::load_cells(size_t index) const {
  Message request{request_};
  request.body.set("table", is_database_ ? Json(names_[index]) : Json(index));
  Message reply =
      runner_.run_load(is_database_ ? load_database_job : tables::load_job, std::move(request));
  return {.name = names_[index],
          .rows = reply.body["rows"].count(),
          .columns = std::move(reply.body.slot("columns")),
          .receipt = reply.body["receipt"],
          .facts = reply.body["facts"],
          .blocks = {std::make_shared<os::Descriptor>(std::move(reply.files.at(0)))}};
}

TableSet::Member TableSet::load(size_t index) const {
  Member member{index, Json::object({{"name", names_[index]}})};
  try {
    member.table = load_cells(index);
    describe(member.table, member.outline);
  } catch (const Error& error) {
    runner_.check();
    member.outline.set("error",
                       without_subject(without_subject(error.what(), path_), file_name(path_)));
  }
  return member;
}

std::string TableSet::spelling(const Member& member) const {
  if (is_database_) {
    return member.table.facts["spelling"].text();
  }
  Message request{request_};
  request.body.update(Json::object({{"table", member.index}, {"columns", member.table.columns}}));
  return runner_.run(spelling_job, std::move(request)).body.text();
}

} // namespace assay
