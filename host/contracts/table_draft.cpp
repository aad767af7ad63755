#include "contracts/table_draft.hpp"

#include "base/text.hpp"
#include "contracts/column_draft.hpp"
#include "contracts/row_judge.hpp"
#include "masks/cell_masker.hpp"
#include "tables/key_names.hpp"

#include <algorithm>
#include <atomic>

namespace assay::contracts {
namespace {

void scan(const JobContext& context, const TableParts& parts, const std::vector<uint32_t>& columns,
          const std::function<void(const TableFile&, const assay_batch&)>& accept) {
  for (const std::string& path : parts.paths) {
    const auto file = TableFile::open(context, path, parts.reading);
    file->scan(parts.table, columns, [&](const assay_batch& batch) {
      accept(*file, batch);
      context.progress();
    });
  }
}

// The first column named like a key that has a value of its own in every row.
Json primary_key(const JobContext& context, const TableParts& parts, const Json& fields) {
  for (uint32_t column = 0; column < fields.items().size(); ++column) {
    const Json& descriptor = fields.items()[column];
    if (!descriptor["constraints"]["required"].is_true() ||
        !tables::is_named_like_a_key(descriptor["name"].text())) {
      continue;
    }
    KeySet keys;
    add_column_keys(context, parts, column, descriptor, keys);
    if (!has_repeats(keys)) {
      return Json::array({descriptor["name"]});
    }
  }
  return {};
}

} // namespace

void add_column_keys(const JobContext& context, const TableParts& parts, uint32_t column,
                     const Json& descriptor, KeySet& keys) {
  const SchemaField field{descriptor["name"].text(), FieldType(descriptor)};
  scan(context, parts, {column}, [&](const TableFile& file, const assay_batch& batch) {
    RowJudge(file, {column}).add_keys(batch, {{&field, column}}, keys);
  });
}

bool has_repeats(const KeySet& keys) {
  std::atomic<bool> repeats = false;
  keys.find_repeats([&](const KeyEntry&, const KeyEntry&) { repeats = true; });
  return repeats;
}

Json draft_table(const JobContext& context, const TableParts& parts) {
  const std::string& path = parts.paths.front();
  const uint32_t table = parts.table;
  const auto file = TableFile::open(context, path, parts.reading);
  std::vector<tables::ColumnName> columns = file->columns(table);
  // What is masked in one part is masked in all.
  for (size_t part = 1; part < parts.paths.size(); ++part) {
    const auto others = TableFile::open(context, parts.paths[part], parts.reading)->columns(table);
    for (size_t column = 0; column < columns.size(); ++column) {
      columns[column].masked = columns[column].masked || others.at(column).masked;
    }
  }
  if (columns.empty()) {
    fail("{}: the table has no columns to draft a schema from", path);
  }
  if (const auto repeated = file->repeated_names(table); !repeated.empty()) {
    fail("{}: a schema finds columns by name, and several are called `{}`; rename them", path,
         repeated.front());
  }
  std::vector<uint32_t> open;
  for (uint32_t column = 0; column < columns.size(); ++column) {
    if (!columns[column].masked) {
      open.push_back(column);
    }
  }
  std::vector<ColumnDraft> drafts(columns.size());
  std::vector<std::mutex> mutexes(columns.size());
  scan(context, parts, open, [&](const TableFile&, const assay_batch& batch) {
    for (size_t slot = 0; slot < open.size(); ++slot) {
      const std::lock_guard lock(mutexes[open[slot]]);
      drafts[open[slot]].add({batch.columns[slot], batch.rows});
    }
  });

  Json schema = Json::object();
  if (file->tables().size() > 1) {
    schema.set("name", file->tables()[table]);
  }
  for (size_t column = 0; column < columns.size(); ++column) {
    Json& field =
        schema.slot("fields").push(drafts[column].field(columns[column].name, parts.reading));
    CellMasker masker(context.mask().without_tokens(), columns[column].mask);
    std::string hidden;
    if (const std::vector<std::string> choices = field["constraints"]["enum"].strings();
        std::ranges::any_of(
            choices, [&](const std::string& choice) { return masker.hide(choice, hidden); })) {
      field.slot("constraints").erase("enum");
    }
    if (columns[column].masked) {
      field.set("description", "Masked, so nothing was drawn from its values.");
    }
  }
  if (Json key = primary_key(context, parts, schema["fields"]); !key.is_null()) {
    schema.set("primaryKey", std::move(key));
  }
  return schema;
}

} // namespace assay::contracts
