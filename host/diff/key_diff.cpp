#include "diff/key_diff.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "contracts/table_file.hpp"
#include "diff/row_pairs.hpp"
#include "sources/server_sources.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace assay {
namespace {

template <typename Named> std::vector<std::string> names_of(const std::vector<Named>& all) {
  std::vector<std::string> names;
  std::ranges::transform(all, std::back_inserter(names), &Named::name);
  return names;
}

PairingJob::Side load_table(Host& host, Control& control, const tables::TableFile& file,
                            const KeyDiffRequest& request) {
  auto& cache = host.state<tables::TableCache>();
  const auto load = [&](tables::TableRequest wanted) {
    wanted.keeps_digits = true;
    return cache.load(wanted, control);
  };
  if (file.is_server) {
    const Source source = server_source(host, file.path).value();
    return {file.path, load(table_of_server(host, control, source, request.table).request)};
  }
  const std::vector<tables::TableOutline> outline = cache.outline(file, control);
  const std::vector<std::string> table_names = names_of(outline);
  const auto table = outline.size() == 1 ? 0 : contracts::find_name(table_names, request.table);
  const std::string name(file_name(file.path));
  if (!table) {
    fail("{}: name one `table` of it to compare; it has: {}", name,
         outline.empty() ? "none" : join(table_names, ", "));
  }
  return {name, load({.file = file, .table = *table, .version = outline[*table].version})};
}

PairingJob::Side load_side(Host& host, Control& control, const tables::TableFile& file,
                           const KeyDiffRequest& request) {
  PairingJob::Side side = load_table(host, control, file, request);
  const std::vector<std::string> columns = names_of(side.table.columns);
  for (const std::string& part : split(request.key, ',')) {
    const auto column = contracts::find_name(columns, part);
    if (!column) {
      fail("{}: it has no column `{}` for the key{}", side.name, trim(part),
           did_you_mean(part, columns));
    }
    if (const tables::ColumnInfo& info = side.table.columns[*column];
        info.masked && !info.mask.has_tokens) {
      refuse("Refused: rows cannot be paired by a masked column. {}",
             host.mask().explain(columns[*column]));
    }
    side.key.push_back(*column);
  }
  return side;
}

// Fills the columns of both.
void match_columns(PairingJob& job, KeyDiff& diff) {
  std::unordered_map<std::string, const tables::ColumnInfo*> olds;
  for (const tables::ColumnInfo& column : job.before.table.columns) {
    olds.emplace(ascii_lower(column.name), &column);
  }
  for (const tables::ColumnInfo& column : job.after.table.columns) {
    const auto old = olds.extract(ascii_lower(column.name));
    if (old.empty()) {
      diff.columns_added.push_back(column.name);
    } else if (std::ranges::count(job.after.key, column.index) > 0) {
      if (column.masked != old.mapped()->masked) {
        refuse("Refused: `{}` is masked in only one of the files, so rows cannot be paired by it; "
               "choose another key",
               column.name);
      }
    } else if (column.masked || old.mapped()->masked) {
      diff.masked_columns.push_back(column.name);
    } else {
      diff.columns.push_back(column.name);
      job.before.compared.push_back(old.mapped()->index);
      job.after.compared.push_back(column.index);
    }
  }
  for (const tables::ColumnInfo& column : job.before.table.columns) {
    if (olds.contains(ascii_lower(column.name))) {
      diff.columns_lost.push_back(column.name);
    }
  }
  for (const uint32_t index : job.after.key) {
    diff.key.push_back(job.after.table.columns[index].name);
  }
}

} // namespace

std::string_view name_of(RowChange::Kind kind) {
  constexpr std::array names{"added", "removed", "changed"};
  return names.at(static_cast<size_t>(kind));
}

bool KeyDiff::has_changes() const {
  return added + removed + changed + columns_added.size() + columns_lost.size() > 0;
}

Json KeyDiff::to_json() const {
  return Json::object({{"key", key},
                       {"added", added},
                       {"removed", removed},
                       {"changed", changed},
                       {"unchanged", unchanged},
                       {"columns_added", columns_added},
                       {"columns_lost", columns_lost},
                       {"masked_columns", masked_columns},
                       {"reading", reading}});
}

Json KeyDiff::to_json(const RowChange& change) const {
  Json::Object key_values;
  for (size_t slot = 0; slot < key.size(); ++slot) {
    key_values.push_back({key[slot], change.key.at(slot)});
  }
  Json row = Json::object({{"change", name_of(change.kind)}, {"key", std::move(key_values)}});
  Json::Object values;
  for (const auto& [column, before, after] : change.cells) {
    if (change.kind == RowChange::Kind::changed) {
      row.slot("cells").push(
          Json::object({{"column", columns.at(column)}, {"old", before}, {"new", after}}));
    } else {
      values.push_back(
          {columns.at(column), change.kind == RowChange::Kind::added ? after : before});
    }
  }
  if (change.kind != RowChange::Kind::changed) {
    row.set("values", std::move(values));
  }
  return row;
}

KeyDiff diff_by_key(Host& host, Control& control, const KeyDiffRequest& request,
                    const std::function<void(const KeyDiff&, RowChange)>& on_change) {
  PairingJob job;
  job.before = load_side(host, control, request.before, request);
  job.after = load_side(host, control, request.after, request);
  job.most_changes = request.most_changes;
  KeyDiff diff;
  match_columns(job, diff);
  for (const PairingJob::Side* side : {&job.before, &job.after}) {
    tables::Receipt receipt = side->table.receipt;
    receipt.source = side->name;
    diff.reading.push(receipt.to_json());
  }
  const RowCounts counts =
      host.workers().run(pairing_job, job, control, [&](std::vector<RowChange> changes) {
        for (RowChange& change : changes) {
          on_change(diff, std::move(change));
        }
      });
  diff.added = counts.added;
  diff.removed = counts.removed;
  diff.changed = counts.changed;
  diff.unchanged = job.after.table.rows - counts.added - counts.changed;
  return diff;
}

} // namespace assay
