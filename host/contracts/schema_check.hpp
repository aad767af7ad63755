// Applies a schema of any kind: a JSON Schema, a contract for tables, or one in a format's own
// language, such as an XSD. Worker side.
#pragma once

#include "contracts/contract.hpp"

namespace assay::contracts {

// Throws Error unless the schema, with all that it refers to, can be used and tests something.
void require_usable(const JobContext& context, const SchemaUse& use);

// Null for another kind of schema. It lasts until the next call of any function here.
const TableContracts* table_contracts(const JobContext& context, const SchemaUse& use);

struct SchemaOutcome {
  // With the severities of the file's rules, and `facts`: the schema's `path` and `kind`, and how
  // much it was applied to.
  Json report;
  // For the host to run.
  std::vector<QueryCheck> queries{};
  QueryTarget target{};
};

// Adds to the report of one table what its contract remarks, and the severities of its rules.
SchemaOutcome outcome_of(const JobContext& context, const TableContracts& contracts,
                         const TableContract& contract, Binding binding, Json report);

// One for each table that the schema has a contract for, or else just one. Throws Error if there
// can be no verdict.
std::vector<SchemaOutcome> check_schema(const JobContext& context, const Input& input,
                                        const Binding& binding, const Presenter& present);

} // namespace assay::contracts
