#include "sql/description.hpp"

#include "base/text.hpp"
#include "sql/sqlite/open_databases.hpp"
#include "tables/cache.hpp"
#include "workers/host.hpp"

#include <numeric>

namespace assay::sql {
namespace {

constexpr size_t names_listed = 40;

// The places in `names` of the tables wanted.
std::vector<size_t> choose(std::vector<std::string> names, const Json& table) {
  std::vector<size_t> places(names.size());
  std::iota(places.begin(), places.end(), 0);
  if (table.is_null()) {
    return places;
  }
  for (const size_t place : places) {
    if (ascii_lower(composed(names[place])) == ascii_lower(composed(table.text()))) {
      return {place};
    }
  }
  const std::string hint = did_you_mean(table.text(), names);
  names.resize(std::min(names.size(), names_listed));
  fail("no such table: {}; the tables are: {}{}", cut_to_bytes(table.text(), 200),
       names.empty() ? "none" : join(names, ", "), hint);
}

Json foreign_keys(const Database& database, const Relation& table) {
  Json keys = Json::array();
  for (Statement key = database.pragma("foreign_key_list", table.name); key.step();) {
    keys.push(Json::object({{"id", key.integer(0)},
                            {"from", key.text(3)},
                            {"table", key.text(2)},
                            {"to", key[4].is_null() ? Json() : Json(key.text(4))}}));
  }
  return keys;
}

Json describe_relation(const Mask& mask, const Database& database, const Relation& relation,
                       bool with_count) {
  using Kind = Relation::Kind;
  Json table = Json::object({{"name", relation.name},
                             {"kind", relation.kind == Kind::table  ? "table"
                                      : relation.kind == Kind::view ? "view"
                                                                    : "virtual"},
                             {"row_count", nullptr},
                             {"columns", Json::array()}});
  if (!relation.problem.empty()) {
    table.set("error", relation.problem);
    return table;
  }
  bool has_masked = false;
  for (const StoredColumn& column : relation.columns) {
    const bool masked = column.masked == Mark::Extent::whole;
    has_masked = has_masked || masked;
    const bool hides_default =
        !column.fallback.is_null() && (masked || mask.hides(column.fallback.text()));
    if (!column.is_hidden) {
      table.slot("columns").push(
          Json::object({{"name", column.name},
                        {"type", column.type},
                        {"masked", masked},
                        {"not_null", column.not_null},
                        {"default", hides_default ? Json(Mask::placeholder) : column.fallback},
                        {"primary_key", column.key_position > 0}}));
    }
  }
  table.set("foreign_keys", foreign_keys(database, relation));
  // A view may take any time to count, and its count may depend on masked values. So may that of
  // an index's vocabulary.
  const bool is_vocabulary =
      relation.definition.mentions("fts5vocab") || relation.definition.mentions("fts4aux");
  if (with_count && relation.kind != Kind::view && !is_vocabulary &&
      (relation.kind == Kind::table || !has_masked)) {
    try {
      table.set("row_count", database.count_rows(relation));
    } catch (const SqliteError& error) {
      table.set("error", error.status() == SQLITE_CORRUPT ? "the table is damaged" : error.what());
    }
  }
  return table;
}

Message describe_job(JobContext& context, Message request) {
  const Json& body = request.body;
  return {
      describe_database(context, body["source"], {body["table"], body["row_counts"].is_true()})};
}

Json describe_loaded(tables::TableCache& cache, Control& control, tables::TableRequest request,
                     const tables::TableOutline& outline, const Wanted& wanted) {
  Json table = Json::object({{"name", outline.name},
                             {"kind", "table"},
                             {"row_count", nullptr},
                             {"columns", Json::array()}});
  if (!outline.error.empty()) {
    table.set("error", outline.error);
    return table;
  }
  if (!wanted.row_counts) {
    return table;
  }
  request.version = outline.version;
  if (!wanted.types) {
    request.columns.emplace();
  }
  try {
    const tables::LoadedTable loaded = cache.load(request, control);
    table.set("row_count", loaded.rows);
    for (const Json& column : loaded.columns.items()) {
      table.slot("columns").push(Json::object({{"name", column["name"]},
                                               {"type", column["type"]},
                                               {"masked", column["masked"].is_true()},
                                               {"not_null", false},
                                               {"default", nullptr},
                                               {"primary_key", false}}));
    }
    table.set("foreign_keys", Json::array());
    table.set("reading", loaded.receipt);
  } catch (const Error& error) {
    control.check();
    table.set("error", error.what());
  }
  return table;
}

} // namespace

Json source_for_worker(const Source& source) {
  return Json::object({{"name", source.name},
                       {"path", source.path},
                       {"type", source.type},
                       {"is_database", source.is_database}});
}

Json describe_database(const JobContext& context, const Json& source, const Wanted& wanted) {
  const std::vector<Source> sources{
      {source["name"].text(), source["path"].text(), source["type"].text(), true}};
  try {
    OpenDatabases databases(context, context.mask(), sources);
    Database& database = databases.all().front();
    std::vector<Relation*> relations;
    std::vector<std::string> names;
    for (Relation& relation : database.relations()) {
      if (relation.is_the_users()) {
        relations.push_back(&relation);
        names.push_back(relation.name);
      }
    }
    Json tables = Json::array();
    for (const size_t place : choose(names, wanted.table)) {
      context.progress();
      tables.push(describe_relation(context.mask(), database, database.describe(*relations[place]),
                                    wanted.row_counts));
    }
    databases.require_consistent();
    return tables;
  } catch (const SqliteError& error) {
    rethrow_file_fault(error, sources);
    throw;
  }
}

Json describe_tables(Host& host, Control& control, const Source& source, const Wanted& wanted) {
  if (source.is_database) {
    Message request{Json::object({{"source", source_for_worker(source)},
                                  {"table", wanted.table},
                                  {"row_counts", wanted.row_counts}})};
    return host.workers().run(describe_job, std::move(request), control).body;
  }
  auto& cache = host.state<tables::TableCache>();
  const tables::TableFile file{source.path, wanted.arguments};
  const std::vector<tables::TableOutline> outlines = cache.outline(file, control);
  std::vector<std::string> names;
  for (const tables::TableOutline& outline : outlines) {
    names.push_back(outline.name);
  }
  const bool means_the_only_one = names.size() == 1 && wanted.table.text() == source.name;
  Json tables = Json::array();
  for (const size_t place : choose(names, means_the_only_one ? Json() : wanted.table)) {
    tables.push(describe_loaded(cache, control, {file, static_cast<uint32_t>(place)},
                                outlines[place], wanted));
  }
  return tables;
}

} // namespace assay::sql
