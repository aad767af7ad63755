#include "base/paths.hpp"
#include "base/text.hpp"
#include "contracts/contract.hpp"
#include "contracts/draft.hpp"
#include "contracts/table_draft.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <atomic>

namespace assay::contracts {
namespace {

struct DraftRequest {
  std::string folder;
  std::vector<std::string> paths;
  Json arguments;
};

struct DraftedTable {
  std::string name;
  TableParts parts;
  std::vector<std::string> columns{};
  Json dialect{};
  Json schema{};
};

// `orderid` for `Order ID` and `order_id`.
std::string letters_of(std::string_view name) {
  std::string letters = ascii_lower(name);
  std::erase_if(letters,
                [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return letters;
}

// As the standard wants it.
std::string resource_name(std::string_view name) {
  std::string plain = ascii_lower(name);
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return plain.empty() ? "table" : plain;
}

void add_tables(const JobContext& context, const std::string& path, const Json& reading,
                std::vector<DraftedTable>& tables) {
  const auto file = TableFile::open(context, path, reading);
  const std::vector<std::string> names = file->tables();
  for (uint32_t index = 0; index < names.size(); ++index) {
    DraftedTable table{resource_name(names.size() == 1 ? table_name_of(path) : names[index]),
                       {{path}, index, reading}};
    for (const tables::ColumnName& column : file->columns(index)) {
      table.columns.push_back(column.name);
    }
    const bool is_database = file->scan(index, {}, [&](const assay_batch&) {
      context.progress();
    }) == TableFile::Places::rowids;
    if (names.size() > 1) {
      table.dialect.set(is_database ? "table" : "sheetName", names[index]);
    }
    // Else the title above it would break the contract.
    if (const uint64_t header = file->receipt().header_row.value_or(1); header > 1) {
      table.dialect.set("headerRows", Json::array({header}));
    }
    const auto whole = std::ranges::find_if(tables, [&](const DraftedTable& known) {
      return known.name == table.name && known.columns == table.columns &&
             known.parts.reading == reading && known.dialect == table.dialect &&
             known.parts.table == index;
    });
    if (whole != tables.end()) {
      whole->parts.paths.push_back(path);
    } else if (!table.columns.empty()) {
      tables.push_back(std::move(table));
    }
  }
}

void make_names_unique(std::vector<DraftedTable>& tables) {
  std::vector<std::string> taken;
  for (DraftedTable& table : tables) {
    const std::string stem = table.name;
    for (int number = 2; contains(taken, table.name); ++number) {
      table.name = fmt::format("{}-{}", stem, number);
    }
    taken.push_back(table.name);
  }
}

// Values alone prove nothing, as all small numbers are among any table's ids.
bool is_named_for(std::string_view column, const DraftedTable& other, std::string_view key) {
  const std::string own = letters_of(column);
  const std::string theirs = letters_of(key);
  const std::vector<std::string> endings{"id", "key", "code", "sku", "number"};
  if (std::ranges::none_of(endings,
                           [&](const std::string& end) { return theirs.ends_with(end); })) {
    return false;
  }
  if (own == theirs) {
    return own == "sku" || !contains(endings, own);
  }
  // `customer_id` for `customers.id`, and `country` for `countries.code`.
  const std::string thing = own.ends_with(theirs) ? own.substr(0, own.size() - theirs.size()) : own;
  const std::string table = letters_of(other.name);
  return contains(endings, theirs) && thing.size() > 2 &&
         (table.ends_with(thing) || table.ends_with(thing + 's') || table.ends_with(thing + "es") ||
          table.ends_with(thing.substr(0, thing.size() - 1) + "ies"));
}

bool is_primary(const DraftedTable& table, uint32_t column) {
  return table.schema["primaryKey"].strings() == std::vector{table.columns[column]};
}

bool refers_to(const JobContext& context, const DraftedTable& table, uint32_t column,
               const DraftedTable& other, uint32_t key) {
  const Json& own = table.schema["fields"].items()[column];
  const Json& theirs = other.schema["fields"].items()[key];
  if (!is_named_for(table.columns[column], other, other.columns[key]) ||
      own["type"] != theirs["type"] || !theirs["constraints"]["required"].is_true() ||
      is_primary(table, column)) {
    return false;
  }
  std::deque<KeySet> keys(1);
  add_column_keys(context, other.parts, key, own, keys.front());
  if (has_repeats(keys.front())) {
    return false;
  }
  KeySet values;
  add_column_keys(context, table.parts, column, own, values);
  const KeyIndex index(keys);
  std::atomic<bool> are_found = true;
  values.for_each([&](const KeyEntry& entry) {
    if (index.first_set_with(entry) == 0) {
      are_found = false;
    }
  });
  return are_found && (is_primary(other, key) || has_repeats(values));
}

// Null unless the column leads to another table.
Json foreign_key(const JobContext& context, const std::vector<DraftedTable>& tables,
                 const DraftedTable& table, uint32_t column) {
  for (const DraftedTable& other : tables) {
    for (uint32_t key = 0; &other != &table && key < other.columns.size(); ++key) {
      if (refers_to(context, table, column, other, key)) {
        return Json::object(
            {{"fields", Json::array({table.columns[column]})},
             {"reference", Json::object({{"resource", other.name},
                                         {"fields", Json::array({other.columns[key]})}})}});
      }
    }
  }
  return {};
}

Json resource_of(const DraftedTable& table, const std::string& folder) {
  std::vector<std::string> paths;
  for (const std::string& path : table.parts.paths) {
    paths.emplace_back(path_below(folder, path).value_or(path));
  }
  Json resource = Json::object(
      {{"name", table.name}, {"path", paths.size() == 1 ? Json(paths.front()) : Json(paths)}});
  if (table.parts.reading.has("encoding")) {
    resource.set("encoding", table.parts.reading["encoding"]);
  }
  if (!table.dialect.is_null()) {
    resource.set("dialect", table.dialect);
  }
  resource.set("schema", table.schema).erase("name");
  return resource;
}

PackageDraft draft(JobContext& context, const DraftRequest& request) {
  const ReadingRules reading(context.policy(), request.arguments);
  PackageDraft drafted;
  std::vector<DraftedTable> tables;
  for (const std::string& path : request.paths) {
    try {
      add_tables(context, path, reading.for_file(path), tables);
    } catch (const PluginFailure&) {
      throw;
    } catch (const Error& error) {
      context.progress();
      drafted.left_out.emplace_back(path, error.what());
    }
  }
  make_names_unique(tables);
  for (DraftedTable& table : tables) {
    table.schema = draft_table(context, table.parts);
  }
  for (DraftedTable& table : tables) {
    for (uint32_t column = 0; column < table.columns.size(); ++column) {
      if (Json key = foreign_key(context, tables, table, column); !key.is_null()) {
        table.schema.slot("foreignKeys").push(std::move(key));
      }
    }
    drafted.package.slot("resources").push(resource_of(table, request.folder));
  }
  return drafted;
}

const Job draft_job{"package draft", draft};

} // namespace

PackageDraft draft_package(Host& host, Control& control, const std::string& folder,
                           const std::vector<std::string>& paths, const ReadingOptions& reading) {
  return host.workers().run(draft_job, {folder, paths, reading.to_json()}, control);
}

} // namespace assay::contracts
