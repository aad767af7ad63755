// How to write SQL for a server, by the templates in its plugin's manifest.
#pragma once

#include "base/json.hpp"

#include <assay/column_view.hpp>

namespace assay {
class Catalog;
struct ServerConnection;
} // namespace assay

namespace assay::servers {

std::string quoted_name(std::string_view name);
// Throws Error for a NUL, which no server's strings can hold.
std::string quoted_text(std::string_view text);

class SqlDialect {
public:
  SqlDialect(const Catalog& catalog, const ServerConnection& connection);

  const std::string& name() const { return scheme_; }
  // Quoted, and with its schema.
  std::string table(std::string_view name) const;
  // What to select for a column's values. A server may need an instant moved to UTC first, or a
  // record made JSON, so that masks can see the names of its fields.
  std::string selected(std::string_view name, const std::optional<sdk::DataType>& type) const;

  bool has(std::string_view key) const { return templates_.has(key); }
  // The template, with {0}, {1} and so on replaced. Throws Error if the server has none.
  std::string write(std::string_view key, const std::vector<std::string>& arguments = {}) const;

private:
  std::string scheme_;
  std::string schema_;
  Json templates_;
};

} // namespace assay::servers
