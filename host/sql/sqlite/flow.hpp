// Follows masked values through a statement's program. The text of a statement can hide a use of a
// column in many ways; its program cannot.
#pragma once

#include "sql/sqlite/program.hpp"

#include <map>

namespace assay::sql {

// What a value may hold of a masked field. The greater of two is the one to report.
struct Mark {
  enum class Extent : uint8_t { none, keys, whole }; // `keys`: JSON with masked keys in it

  Extent extent = Extent::none;
  std::string_view field{};

  explicit operator bool() const { return extent != Extent::none; }
  auto operator<=>(const Mark&) const = default;
};

// Where masked values enter a program.
struct Origins {
  std::map<std::string, Mark> functions;           // by name
  std::map<std::string, std::vector<Mark>> tables; // virtual ones, as EXPLAIN names them
  // The most arguments that each function is given. EXPLAIN leaves that out where it may vary.
  std::map<std::string, int> argument_counts;
  // Whether the functions that pick a part out of JSON fail if that part is masked.
  bool json_is_guarded = false;

  bool empty() const { return functions.empty() && tables.empty(); }
};

struct Flow {
  // Some masked value that is compared, sorted, counted or otherwise more than passed along.
  Mark computed_on{};
  // For each column of the result, what it holds or was computed from.
  std::vector<Mark> results{};
};

// An instruction that it does not know counts as computing on every masked value at hand.
Flow trace_flow(const Program& program, const Origins& origins);

} // namespace assay::sql
