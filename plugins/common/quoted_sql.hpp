// Names and strings in standard SQL.
#pragma once

#include <string>
#include <string_view>

namespace assay {

inline std::string between_quotes(std::string_view text, char quote) {
  std::string sql(1, quote);
  for (const char letter : text) {
    sql.append(letter == quote ? 2 : 1, letter);
  }
  return sql + quote;
}

inline std::string quoted_name(std::string_view name) { return between_quotes(name, '"'); }

inline std::string quoted_text(std::string_view text) { return between_quotes(text, '\''); }

} // namespace assay
