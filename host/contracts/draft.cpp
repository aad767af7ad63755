#include "contracts/draft.hpp"

#include "base/text.hpp"
#include "contracts/column_draft.hpp"
#include "contracts/row_judge.hpp"
#include "masks/cell_masker.hpp"
#include "policy/reading.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

uint32_t chosen_table(TableFile& file, const std::string& path, const std::string& wanted) {
  const std::vector<std::string> names = file.tables();
  const auto index = wanted.empty() && names.size() == 1 ? 0 : find_name(names, wanted);
  if (!index) {
    fail("{}: a schema is for one table, so name one with --table; it has: {}", path,
         names.empty() ? "none" : join(names, ", "));
  }
  return *index;
}

bool is_named_like_a_key(const std::string& name) {
  const std::string lower = ascii_lower(name);
  return lower == "id" || lower.ends_with("_id") || lower.ends_with(" id") ||
         name.ends_with("Id") || name.ends_with("ID");
}

// The first column named like a key that has a value of its own in every row.
Json primary_key(const JobContext& context, TableFile& file, uint32_t table, const Json& fields) {
  for (uint32_t column = 0; column < fields.items().size(); ++column) {
    const Json& descriptor = fields.items()[column];
    if (!descriptor["constraints"]["required"].is_true() ||
        !is_named_like_a_key(descriptor["name"].text())) {
      continue;
    }
    const SchemaField field{descriptor["name"].text(), FieldType(descriptor)};
    const RowJudge judge(file, {column});
    KeySet keys;
    file.scan(table, {column}, [&](const assay_batch& batch) {
      judge.add_keys(batch, {{&field, column}}, keys);
      context.progress();
    });
    std::atomic<bool> repeats = false;
    keys.find_repeats([&](const KeyEntry&, const KeyEntry&) { repeats = true; });
    if (!repeats) {
      return Json::array({field.name});
    }
  }
  return {};
}

struct DraftJob {
  std::string path;
  std::string table;
  ReadingOptions reading;
};

Json draft(JobContext& context, const DraftJob& job) {
  const std::string& path = job.path;
  const Json reading = job.reading.to_json();
  const auto file = TableFile::open(context, path, reading);
  const uint32_t table = chosen_table(*file, path, job.table);
  const std::vector<tables::ColumnName> columns = file->columns(table);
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
  file->scan(table, open, [&](const assay_batch& batch) {
    for (size_t slot = 0; slot < open.size(); ++slot) {
      const std::lock_guard lock(mutexes[open[slot]]);
      drafts[open[slot]].add({batch.columns[slot], batch.rows});
    }
    context.progress();
  });

  Json schema = Json::object();
  if (file->tables().size() > 1) {
    schema.set("name", file->tables()[table]);
  }
  for (size_t column = 0; column < columns.size(); ++column) {
    Json& field = schema.slot("fields").push(drafts[column].field(columns[column].name, reading));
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
  if (Json key = primary_key(context, *file, table, schema["fields"]); !key.is_null()) {
    schema.set("primaryKey", std::move(key));
  }
  return schema;
}

const Job draft_job{"schema draft", draft};

} // namespace

Json draft_schema(Host& host, Control& control, const std::string& path, const std::string& table,
                  const ReadingOptions& reading) {
  return host.workers().run(
      draft_job, {path, table, ReadingRules(host.policy(), reading.to_json()).options_for(path)},
      control);
}

} // namespace assay::contracts
