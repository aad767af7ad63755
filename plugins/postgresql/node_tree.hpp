// The text in which PostgreSQL prints a statement that it has analysed:
//   {FUNCEXPR :funcid 871 :args ({VAR :varno 3 :varattno 2})}
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace assay::postgresql {

struct Node {
  // The field's first word, or nothing if there is no such field.
  std::string_view word(std::string_view field) const;
  // The whole numbers in a field, whether it has one, a list "(o 96 97)" or a set "(b 8 9)".
  std::vector<uint32_t> numbers(std::string_view field) const;

  std::string_view kind;
  // Each field's words. A node within is the word "{".
  std::map<std::string_view, std::vector<std::string_view>> fields{};
};

// Every node, but none below a field called `skipped`. They refer to `text`.
// Throws std::runtime_error for text that it cannot read with certainty.
std::vector<Node> nodes_in(std::string_view text, std::string_view skipped);

} // namespace assay::postgresql
