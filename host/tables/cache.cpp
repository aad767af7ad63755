#include "tables/cache.hpp"

#include "policy/reading.hpp"
#include "tables/jobs.hpp"
#include "tables/shelf.hpp"
#include "tables/table.hpp"
#include "tables/workspace.hpp"
#include "workers/host.hpp"

namespace assay::tables {
namespace {

// A table that has been loaded in more pieces is loaded afresh.
constexpr size_t most_blocks_of_a_table = 16;

Json file_request(const Host& host, const TableFile& file) {
  return Json::object(
      {{"path", file.path},
       {"reading", ReadingRules(host.policy(), file.arguments).for_file(file.path)}});
}

// Nothing if all are wanted and their number is not known yet.
std::optional<std::set<uint32_t>> wanted_columns(const TableRequest& request, const Item& item) {
  if (request.columns) {
    return std::set(request.columns->begin(), request.columns->end());
  }
  if (item.summary.is_null()) {
    return std::nullopt;
  }
  std::set<uint32_t> all;
  for (uint32_t index = 0; index < item.summary["width"].count(); ++index) {
    all.insert(index);
  }
  return all;
}

// The `columns` of a load, or nothing if none is needed.
std::optional<Json> missing_columns(const TableRequest& request, const Item& item) {
  const auto wanted = wanted_columns(request, item);
  if (!wanted) {
    return Json();
  }
  Json missing = Json::array();
  for (const uint32_t index : *wanted) {
    if (!item.columns.contains(index)) {
      missing.push(index);
    }
  }
  const bool has_all = !item.summary.is_null() && missing.items().empty() &&
                       (!request.with_places || !item.places.is_null());
  return has_all ? std::nullopt : std::optional(missing);
}

void store(Message loaded, Item& item) {
  Json& summary = loaded.body;
  if (!item.summary.is_null() && item.summary["rows"] != summary["rows"]) {
    item = {item.key, item.path, item.version};
    fail_as_changed(item.path);
  }
  const size_t block = item.blocks.size();
  item.blocks.push_back({std::make_shared<os::Descriptor>(std::move(loaded.files.at(0))),
                         summary["size"].count(), summary["spilled"].is_true(),
                         summary["receipt"]["warnings"]});
  for (Json& layout : summary.slot("columns").items()) {
    layout.set("block", block);
    const uint32_t index = layout["index"].count();
    item.columns[index] = std::move(layout);
  }
  summary.erase("columns");
  if (summary.has("places")) {
    item.places = summary["places"];
    item.places.set("block", block);
  }
  item.summary = std::move(summary);
}

LoadedTable assemble(const TableRequest& request, const Item& item) {
  LoadedTable table{.name = item.summary["receipt"]["table"].text(),
                    .rows = item.summary["rows"].count(),
                    .truncated = item.summary["truncated"].is_true(),
                    .receipt = item.summary["receipt"],
                    .facts = item.summary["facts"]};
  Json::Array warnings;
  std::map<size_t, size_t> positions; // of the item's blocks among the table's
  const auto use_block = [&](size_t index) {
    const auto [known, is_new] = positions.emplace(index, table.blocks.size());
    if (is_new) {
      table.blocks.push_back(item.blocks[index].file);
      for (const Json& warning : item.blocks[index].warnings.items()) {
        if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) {
          warnings.push_back(warning);
        }
      }
    }
    return known->second;
  };
  const std::set<uint32_t> wanted = *wanted_columns(request, item);
  for (const uint32_t index : wanted) {
    Json& layout = table.columns.push(item.columns.at(index));
    layout.set("block", use_block(layout["block"].count()));
  }
  if (request.with_places) {
    table.places = item.places;
    table.places.set("block", use_block(item.places["block"].count()));
  }
  if (table.blocks.empty()) {
    use_block(0);
  }
  for (Json& layout : table.columns.items()) {
    const Json::Array& own = layout["warnings"].items();
    warnings.insert(warnings.end(), own.begin(), own.end());
    layout.erase("warnings");
    if (layout.has("read_as")) {
      table.receipt.slot("read_as").set(layout["name"].text(), layout["read_as"]);
    }
  }
  table.receipt.set("warnings", std::move(warnings));
  return table;
}

} // namespace

Json LoadedTable::attach(Message& message) const {
  Json positions = Json::array();
  for (const auto& block : blocks) {
    positions.push(message.files.size());
    message.files.push_back(block->duplicate());
  }
  return Json::object(
      {{"rows", rows}, {"blocks", std::move(positions)}, {"columns", columns}, {"places", places}});
}

TableCache::TableCache(Host& host)
    : host_(host), shelf_(std::make_unique<Shelf>(memory_budget(host.policy()))) {}

TableCache::~TableCache() = default;

std::vector<TableOutline> TableCache::outline(const TableFile& file, Control& control) {
  const os::FileVersion version = os::current_version(file.path);
  Json request = file_request(host_, file);
  Shelf::Loan loan(*shelf_, request.dump_bytes(), file.path, version, control);
  if (loan.item().outline.is_null()) {
    request.set("version", version.identity);
    request.set("load_follows", version.is_settled);
    loan.item().outline = host_.workers().run(outline_job, {std::move(request)}, control).body;
  }
  std::vector<TableOutline> tables;
  for (const Json& table : loan.item().outline.items()) {
    TableOutline& outline = tables.emplace_back(TableOutline{
        .name = table["name"].text(), .error = table["error"].text(), .version = version.identity});
    for (const Json& column : table["columns"].items()) {
      outline.columns.push_back({column["name"].text(), column["masked"].is_true()});
    }
  }
  return tables;
}

LoadedTable TableCache::load(const TableRequest& request, Control& control) {
  const std::string& path = request.file.path;
  const os::FileVersion version = os::current_version(path);
  if (!request.version.empty() && request.version != version.identity) {
    fail_as_changed(path);
  }
  Message job{file_request(host_, request.file)};
  job.body.update(Json::object(
      {{"table", request.table},
       {"as_written", request.as_written},
       {"unmasked", request.unmasked && !host_.mask().empty()},
       {"row_limit", request.row_limit < max_rows ? Json(request.row_limit) : Json()}}));
  Shelf::Loan loan(*shelf_, job.body.dump_bytes(), path, version, control);
  Item& item = loan.item();
  if (item.blocks.size() >= most_blocks_of_a_table && missing_columns(request, item)) {
    item = {item.key, item.path, item.version};
  }
  if (auto missing = missing_columns(request, item)) {
    job.body.update(Json::object({{"version", version.identity},
                                  {"columns", std::move(*missing)},
                                  {"with_places", request.with_places && item.places.is_null()}}));
    offer_scratch_file(job.files);
    offer_scratch_file(job.files);
    store(host_.workers().run(load_job, std::move(job), control), item);
  }
  return assemble(request, item);
}

} // namespace assay::tables
