#include "servers/dialect.hpp"

#include "base/error.hpp"
#include "loader/catalog.hpp"
#include "policy/connections.hpp"

namespace assay::servers {
namespace {

std::string quoted(std::string_view text, char quote) {
  if (text.find('\0') != std::string_view::npos) {
    fail("a name or value with a NUL character cannot be sent to a server; remove it");
  }
  std::string sql(1, quote);
  for (const char letter : text) {
    sql.append(letter == quote ? 2 : 1, letter);
  }
  return sql + quote;
}

} // namespace

std::string quoted_name(std::string_view name) { return quoted(name, '"'); }

std::string quoted_text(std::string_view text) { return quoted(text, '\''); }

SqlDialect::SqlDialect(const Catalog& catalog, const ServerConnection& connection)
    : scheme_(connection.scheme), schema_(connection.schema),
      templates_(find_named(catalog.servers(), scheme_)->details["sql"]) {}

std::string SqlDialect::table(std::string_view name) const {
  return quoted_name(schema_) + '.' + quoted_name(name);
}

std::string SqlDialect::selected(std::string_view name,
                                 const std::optional<sdk::DataType>& type) const {
  const std::string_view key = !type                                     ? ""
                               : type->is_utc                            ? "instant"
                               : type->kind == sdk::DataType::Kind::json ? "json"
                                                                         : "";
  return has(key) ? write(key, {quoted_name(name)}) : quoted_name(name);
}

std::string SqlDialect::write(std::string_view key,
                              const std::vector<std::string>& arguments) const {
  if (!has(key)) {
    fail("the {} plugin's manifest has no SQL for `{}`; ask its author to add that", scheme_, key);
  }
  std::string sql;
  // Any other brace stays, as in a pattern's `{2,}`.
  for (std::string_view rest = templates_[key].text(); !rest.empty();) {
    const bool is_braced = rest.size() >= 3 && rest[0] == '{' && rest[2] == '}';
    if (const size_t index = is_braced ? rest[1] - '0' : SIZE_MAX; index < arguments.size()) {
      sql += arguments[index];
      rest.remove_prefix(3);
    } else {
      sql += rest.front();
      rest.remove_prefix(1);
    }
  }
  return sql;
}

} // namespace assay::servers
