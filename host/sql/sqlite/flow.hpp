// What a traced statement does with masked values.
#pragma once

#include "sql/sqlite/trace.hpp"

namespace assay::sql {

// What a value may hold of a masked field. The greater of two is the one to report.
struct Taint {
  enum class Extent : uint8_t {
    none,
    spans, // text with parts replaced
    keys,  // JSON with masked keys in it
    token,
    placeholder,
  };

  Extent extent = Extent::none;
  std::string_view field{};

  bool is_whole() const { return extent >= Extent::token; }
  explicit operator bool() const { return extent != Extent::none; }
  auto operator<=>(const Taint&) const = default;
};

// Where masked values enter a program.
struct Origins {
  std::map<std::string, Taint> functions;           // by name
  std::map<std::string, std::vector<Taint>> tables; // loaded ones, as EXPLAIN names them
  // Whether the functions that pick a part out of JSON fail if that part is masked.
  bool json_is_guarded = false;
  // Whether texts that differ in a span still differ.
  bool spans_are_tokens = false;
};

struct Flow {
  // Some masked value with a use whose outcome the real value could change.
  Taint computed_on{};
  // For each column of the result, what it holds or was computed from.
  std::vector<Taint> results{};
};

Flow flow_of(const Trace& trace, const Origins& origins);

} // namespace assay::sql
