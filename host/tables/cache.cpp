#include "tables/cache.hpp"

#include "tables/jobs.hpp"
#include "tables/lru_cache.hpp"
#include "workers/host.hpp"
#include "workers/server_workers.hpp"

#include <algorithm>

namespace assay::tables {
namespace {

// A table that has been loaded in more pieces is loaded afresh.
constexpr size_t most_pieces = 16;

JobRunner& workers_for(Host& host, const TableFile& file) {
  return file.is_server ? server_workers(host, file.path) : host.workers();
}

// The same for all requests whose columns can be mixed.
std::string key_of(TableRequest request) {
  request.columns.reset();
  request.with_places = false;
  request.strict = false;
  request.allows_plain = false;
  request.version.clear();
  return encode(request).bytes;
}

std::set<uint32_t> wanted_columns(const TableRequest& request, const Item& item) {
  if (request.columns) {
    return {request.columns->begin(), request.columns->end()};
  }
  std::set<uint32_t> all;
  for (uint32_t index = 0; index < item.pieces.back().width; ++index) {
    all.insert(index);
  }
  return all;
}

// What must still be loaded, if anything.
std::optional<TableRequest> missing_part(TableRequest request, const Item& item) {
  if (item.pieces.empty() && !request.columns) {
    return request;
  }
  const std::set<uint32_t> wanted = wanted_columns(request, item);
  request.columns.emplace();
  for (const uint32_t index : wanted) {
    const auto held = item.columns.find({index, request.strict});
    if (held == item.columns.end() || (held->second.layout.is_plain && !request.allows_plain)) {
      request.columns->push_back(index);
    }
  }
  request.with_places = request.with_places && !item.places;
  const bool has_all = !item.pieces.empty() && request.columns->empty() && !request.with_places;
  return has_all ? std::nullopt : std::optional(std::move(request));
}

void store(LoadedTable piece, bool is_strict, Item& item) {
  const auto number = static_cast<uint32_t>(item.pieces.size());
  for (ColumnInfo& column : std::exchange(piece.columns, {})) {
    column.layout.block = number;
    if (!column.depends_on_strictness && !column.layout.is_plain) {
      item.columns[{column.index, !is_strict}] = column;
    }
    item.columns[{column.index, is_strict}] = std::move(column);
  }
  if (piece.places) {
    item.places = {number, piece.places->at};
  }
  item.pieces.push_back(std::move(piece));
}

LoadedTable assemble(const TableRequest& request, const Item& item) {
  LoadedTable table = item.pieces.back();
  std::vector<Warning>& warnings = table.receipt.warnings;
  table.blocks.clear();
  table.places.reset();
  std::map<uint32_t, uint32_t> positions; // of the item's pieces among the table's blocks
  const auto use_piece = [&](uint32_t& number) {
    const auto [known, is_new] = positions.emplace(number, table.blocks.size());
    if (is_new) {
      table.blocks.push_back(item.pieces[number].blocks.at(0));
      // The source's warnings may depend on the columns read.
      if (table.blocks.size() == 1) {
        warnings.clear();
      }
      for (const Warning& warning : item.pieces[number].receipt.warnings) {
        if (std::ranges::find(warnings, warning) == warnings.end()) {
          warnings.push_back(warning);
        }
      }
    }
    number = known->second;
  };
  for (const uint32_t index : wanted_columns(request, item)) {
    use_piece(table.columns.emplace_back(item.columns.at({index, request.strict})).layout.block);
  }
  if (request.with_places) {
    table.places = item.places;
    use_piece(table.places.value().block);
  }
  for (const ColumnInfo& column : table.columns) {
    warnings.insert(warnings.end(), column.warnings.begin(), column.warnings.end());
    table.receipt.masked_spans += column.span_count;
    if (!column.read_as.empty()) {
      table.receipt.read_as.emplace_back(column.name, column.read_as);
    }
  }
  return table;
}

void note_read(Control& control, const TableFile& file, const std::string& table) {
  if (file.members.empty()) {
    control.note_read(file.path, table);
  }
  for (const Member& member : file.members) {
    control.note_read(member.path, file.only_table);
  }
}

} // namespace

TableCache::TableCache(Host& host)
    : host_(host), cache_(std::make_unique<LruCache>(memory_budget(host.policy()))) {}

TableCache::~TableCache() = default;

std::vector<TableOutline> TableCache::outline(const TableFile& file, Control& control) {
  const os::FileVersion state = state_of(file);
  LruCache::Lease lease(*cache_, encode(file).bytes, file, state, control);
  std::optional<std::vector<TableOutline>>& outline = lease.item().outline;
  if (!outline) {
    outline = workers_for(host_, file).run(outline_job, {file, state}, control);
  }
  note_read(control, file, "");
  return *outline;
}

LoadedTable TableCache::load(const TableRequest& request, Control& control) {
  TableRequest wanted = request;
  wanted.unmasked = wanted.unmasked && !host_.mask().empty();
  wanted.row_limit = wanted.row_limit < max_rows ? wanted.row_limit : UINT64_MAX;
  const os::FileVersion state = state_of(wanted.file);
  LruCache::Lease lease(*cache_, key_of(wanted), wanted.file, state, control);
  Item& item = lease.item();
  const bool is_other_version = !wanted.version.empty() && wanted.version != item.version;
  if (is_other_version || (item.pieces.size() >= most_pieces && missing_part(wanted, item))) {
    item.clear();
  }
  while (auto missing = missing_part(wanted, item)) {
    LoadedTable piece = workers_for(host_, wanted.file)
                            .run(load_job, {std::move(*missing), state, Scratch::make()}, control);
    // Columns from two states of a file must not meet in one table.
    if (!item.pieces.empty() && (piece.rows != item.pieces.back().rows ||
                                 state_of(wanted.file).identity != state.identity)) {
      item.clear();
      continue;
    }
    item.version = wanted.version;
    store(std::move(piece), wanted.strict, item);
  }
  note_read(control, wanted.file, item.pieces.back().receipt.table);
  return assemble(wanted, item);
}

} // namespace assay::tables
