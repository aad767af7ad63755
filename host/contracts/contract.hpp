// The one model of a contract for tables, whichever standard it was written in.
#pragma once

#include "contracts/binding.hpp"
#include "contracts/query_check.hpp"
#include "contracts/table_schema.hpp"
#include "os/file_version.hpp"

namespace assay::contracts {

struct TableContract {
  std::vector<std::string> names{}; // at least one
  TableSchema schema{};
  std::vector<QueryCheck> queries{};
  // The checks that cannot be applied, and what has no effect.
  std::vector<Finding> remarks{};

  // These are a Data Package's alone.
  std::vector<std::string> paths{}; // from the package's folder
  std::string table{};              // within those files
  Json reading = Json::object();
  std::optional<uint64_t> bytes{};
  std::string hash{};
  uint64_t line = 0;
};

// A table of a file, and what it is held to.
struct Subject {
  const TableContract* contract;
  std::string table; // empty for the file's only one
};

struct TableContracts {
  // Null if there is none of this name.
  const TableContract* named(std::string_view name) const;
  // As `named`, but throws Error.
  const TableContract& require_table(std::string_view name) const;
  // Whether a foreign key or a query names this other table.
  bool refers_to(const std::string& resource) const;
  // The binding's reading options, over those of a package's dialect if the file has just one.
  Json reading_for(const Binding& binding) const;
  // Those that a package gives to this file.
  std::vector<const TableContract*> for_path(std::string_view path) const;
  // `file_tables` are those of the bound file. Throws Error if it is unclear which is meant.
  std::vector<Subject> subjects(const Binding& binding,
                                const std::vector<std::string>& file_tables) const;
  // `binding` with what this contract knows of the file's parts and of other tables.
  Binding completed(Binding binding, const TableContract& own) const;

  std::string kind; // such as "Table Schema"
  std::vector<TableContract> tables{};
  std::vector<Finding> faults{}; // of a package's own metadata
  // Those beside its own that it was read from.
  std::vector<std::pair<std::string, os::FileVersion>> other_files{};
};

// `orders` for `drop/orders-2026-10.csv.gz`.
std::string table_name_of(std::string_view path);
std::string before_first_dot(std::string_view path);

} // namespace assay::contracts
