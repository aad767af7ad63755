// The [[files]] rules of a policy.
#pragma once

#include "base/glob.hpp"
#include "contracts/query_check.hpp"
#include "loader/catalog.hpp"
#include "policy/policy.hpp"

#include <functional>

namespace assay::contracts {

class Rules {
public:
  // The policy must outlive this.
  explicit Rules(const Policy& policy);

  // The rules that match, in the policy's order. Each has its `origin`.
  std::vector<const Json*> for_file(std::string_view path) const;

  // A finding for each rule that matches none of `count` paths. If the paths are not all that there
  // are, a required file may be among the rest.
  Json unmatched(size_t count, const std::function<std::string_view(size_t)>& path,
                 bool are_all) const;

  // A finding for each rule whose contract is for some of these paths, which a scan does not open.
  Json::Array unopened(const std::vector<std::string>& paths) const;

  // Throws Error, with the policy's line, for a rule that makes no sense whatever the files hold.
  void require_sense(const Catalog& catalog) const;

private:
  std::vector<std::pair<Glob, const Json*>> rules_;
  std::vector<std::string> connections_; // a rule for one of these awaits no file
  Packing packing_;
};

// Whether a rule gives its files a contract.
bool binds(const Json& rule);
// Its `sql`, its row count and its freshness. Throws Error.
std::vector<QueryCheck> queries_of(const Json& rule);

struct RowTally {
  // Adds what a check has counted.
  void add(const Json& report);

  uint64_t rows = 0;
  uint64_t failing = 0;
};

// Makes warnings of a report's failing rows, if the rule's `max_failing` allows so many. `whole` is
// the tally of all parts, or null if the report is of a whole table.
void allow_failing_rows(Json& report, const Json& rule, const RowTally* whole);

} // namespace assay::contracts
