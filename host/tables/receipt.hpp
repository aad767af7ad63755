// The receipt: how each table behind an answer was read.
#pragma once

#include "base/json.hpp"

#include <optional>

namespace assay::tables {

struct Warning {
  std::string code;
  std::string message;
  std::string help;
  uint64_t count = 1;
  std::string column{};
  uint64_t line = 0;          // of the first case, from 1
  std::string member{};       // its file or sheet, if the table is made of several
  bool reads_as_null = false; // it counts odd cells that the engine does not have

  Json to_json() const;
  bool operator==(const Warning&) const = default;
};

struct Receipt {
  std::string source{}; // its name in a query
  std::string table{};
  std::optional<uint64_t> rows{};
  bool is_partial = false; // only the first `rows` were read
  std::optional<uint64_t> header_row{};
  std::string delimiter{};
  std::string encoding{};
  std::vector<Warning> warnings{};
  std::vector<std::pair<std::string, std::string>> read_as{}; // by column
  uint64_t masked_spans = 0;
  // These two are not shown.
  uint64_t empty_rows = 0;
  std::vector<std::string> repeated_names{};

  // An entry of a `reading` list.
  Json to_json() const;
};

// Both give a warning that three or more tables have once, in the first of them, with `tables`.

// One line for each warning of a `reading` list, such as
// "orders, column `price`, line 7: ... (3 times); set ...".
std::vector<std::string> warning_lines(Json reading);

// Until the list takes at most `bytes`, drops the last receipts that have no warning, and the last
// warnings but one of each code. The first receipt counts them: `tables_left_out`,
// `warnings_left_out`.
void fit_receipts(Json& reading, size_t bytes);

} // namespace assay::tables
