// Reading a contract for tables, in any of the standards. Worker side.
#pragma once

#include "contracts/contract.hpp"
#include "contracts/located.hpp"

#include <unordered_map>

namespace assay::contracts {

// A contract's file, as a translator sees it.
class Translation {
public:
  // Throws Error.
  Translation(const JobContext& job, std::string file);

  // Runs `body`, and starts its errors with the path and the line that they are about.
  void run(const std::function<void()>& body);
  // 0 for what is no part of the document.
  uint64_t line_of(const Json& part);

  // `what` is the check, and `why` what stops it.
  void not_applied(TableContract& table, const Json& part, std::string_view what,
                   std::string_view why);
  void no_effect(TableContract& table, const Json& part, std::string_view message);
  void warn_of_misspellings(TableContract& table, const Json& part, std::string_view known_keys);

  const JobContext& context;
  const std::string path;
  const Json document;

private:
  std::unordered_map<const Json*, uint64_t> lines_;
};

bool is_odcs(const Json& document);
bool is_dbt(const Json& document);
bool is_data_package(const Json& document);

TableContracts from_odcs(Translation& source);
TableContracts from_dbt(Translation& source);
TableContracts from_data_package(Translation& source, schema::Author author);

// Nothing for another kind of schema. Throws Error that starts with the path and the line.
std::optional<TableContracts> read_table_contracts(const JobContext& context,
                                                   const std::string& path, schema::Author author);

} // namespace assay::contracts
