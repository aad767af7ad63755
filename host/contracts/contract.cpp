#include "contracts/contract.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "contracts/table_file.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

// The folder from which one of a table's paths leads to `path`.
std::optional<std::string> package_folder(const TableContract& table, std::string_view path) {
  for (const std::string& own : table.paths) {
    if (const std::string tail = normal_path("/", own); path.ends_with(tail)) {
      return std::string(path.substr(0, path.size() - tail.size() + 1));
    }
  }
  return std::nullopt;
}

std::optional<std::string> name_among(const std::vector<std::string>& file_tables,
                                      const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (const auto index = find_name(file_tables, name)) {
      return file_tables[*index];
    }
  }
  return std::nullopt;
}

std::string listed_names(const std::vector<TableContract>& tables) {
  std::vector<std::string> names;
  for (const TableContract& table : tables) {
    names.push_back(table.names.front());
  }
  return join(names, ", ");
}

} // namespace

std::string before_first_dot(std::string_view path) {
  return std::string(file_name(path).substr(0, file_name(path).find('.')));
}

std::string table_name_of(std::string_view path) {
  std::string stem = before_first_dot(path);
  for (size_t end = 1; end + 1 < stem.size(); ++end) {
    if (std::string_view("-_ ").find(stem[end]) != std::string_view::npos && stem[end + 1] >= '0' &&
        stem[end + 1] <= '9') {
      return stem.substr(0, end);
    }
  }
  return stem;
}

const TableContract* TableContracts::named(std::string_view name) const {
  const auto found = std::ranges::find_if(
      tables, [&](const TableContract& table) { return find_name(table.names, name).has_value(); });
  return found == tables.end() ? nullptr : &*found;
}

const TableContract& TableContracts::require_table(std::string_view name) const {
  const TableContract* table = named(name);
  if (table == nullptr) {
    fail("the contract has no table `{}`; it has: {}", name, listed_names(tables));
  }
  return *table;
}

bool TableContracts::refers_to(const std::string& resource) const {
  return std::ranges::any_of(tables, [&](const TableContract& table) {
    return std::ranges::count(table.schema.keys, resource, &Key::resource) > 0 ||
           std::ranges::any_of(table.queries, [&](const QueryCheck& query) {
             return sql::SqlText(query.sql).mentions(resource);
           });
  });
}

Json TableContracts::reading_for(const Binding& binding) const {
  const std::vector<const TableContract*> given = for_path(binding.path);
  const TableContract* table = given.empty() ? named(table_name_of(binding.path)) : given.front();
  Json reading = table != nullptr && given.size() <= 1 ? table->reading : Json::object();
  reading.update(binding.reading);
  return reading;
}

std::vector<const TableContract*> TableContracts::for_path(std::string_view path) const {
  // a/b.csv is a closer match than b.csv.
  std::vector<const TableContract*> closest;
  size_t shortest = SIZE_MAX;
  for (const TableContract& table : tables) {
    if (const auto folder = package_folder(table, path); folder && folder->size() <= shortest) {
      closest.resize(folder->size() < shortest ? 0 : closest.size());
      closest.push_back(&table);
      shortest = folder->size();
    }
  }
  return closest;
}

std::vector<Subject> TableContracts::subjects(const Binding& binding,
                                              const std::vector<std::string>& file_tables) const {
  const bool has_several = file_tables.size() != 1;
  const auto subject_of = [&](const TableContract& table) -> Subject {
    if (!table.table.empty() || !has_several) {
      return {&table, table.table};
    }
    return {&table, name_among(file_tables, table.names).value_or(table.names.front())};
  };
  if (const std::string& wanted = binding.schema.table; !wanted.empty()) {
    const TableContract* table = tables.size() > 1 ? &require_table(wanted) : named(wanted);
    // A Table Schema's names are only guesses at a sheet's.
    if (table != nullptr && kind != "Table Schema") {
      return {subject_of(*table)};
    }
    return {{&tables.front(), wanted}};
  }
  std::vector<const TableContract*> chosen = for_path(binding.path);
  if (chosen.empty() && tables.size() == 1) {
    if (file_tables.size() > 1 && tables.front().table.empty() &&
        !name_among(file_tables, tables.front().names)) {
      fail("it has several tables, so name one with `table`: {}", join(file_tables, ", "));
    }
    chosen = {&tables.front()};
  }
  // A database or a workbook that has some of the contract's tables should have all.
  if (chosen.empty() && has_several && std::ranges::any_of(tables, [&](const TableContract& table) {
        return name_among(file_tables, table.names).has_value();
      })) {
    for (const TableContract& table : tables) {
      chosen.push_back(&table);
    }
  }
  for (const std::string& name : {before_first_dot(binding.path), table_name_of(binding.path),
                                  has_several ? "" : file_tables.front(),
                                  std::string(file_name(parent_path(binding.path)))}) {
    if (const TableContract* table = chosen.empty() ? named(name) : nullptr) {
      chosen = {table};
    }
  }
  if (chosen.empty()) {
    fail("the contract has no table named like this file, so name one with `table`: {}",
         listed_names(tables));
  }
  std::vector<Subject> all;
  for (const TableContract* table : chosen) {
    all.push_back(subject_of(*table));
  }
  return all;
}

Binding TableContracts::completed(Binding binding, const TableContract& own) const {
  const auto folder = package_folder(own, binding.path);
  for (const TableContract& table : tables) {
    KnownTable known{table.names, {}, table.table, table.reading};
    for (const std::string& path : folder ? table.paths : std::vector<std::string>()) {
      known.paths.push_back(normal_path(*folder, path));
    }
    if (&table == &own && known.paths.size() > 1) {
      binding.parts = known.paths;
    }
    if (kind != "Table Schema") {
      binding.known_tables.push_back(std::move(known));
    }
  }
  return binding;
}

} // namespace assay::contracts
