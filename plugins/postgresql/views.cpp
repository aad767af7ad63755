#include "views.hpp"

namespace assay::postgresql {
namespace {

constexpr const char* definition_sql = "SELECT pg_get_viewdef($1::regclass)";

constexpr const char* same_name_sql = R"(
  SELECT 1 FROM pg_attribute origin JOIN pg_attribute copy USING (attname)
  WHERE origin.attrelid = $1::oid AND origin.attnum = $2 AND copy.attrelid = $3::regclass AND copy.attnum = $4)";

} // namespace

std::string definition_of(const std::string& name, Connection& connection) {
  return connection.look_up(definition_sql, {name}).at(0).at(0);
}

std::vector<bool> copied_columns(const std::string& name, Connection& connection) {
  std::vector<bool> copies;
  const std::string definition = definition_of(name, connection);
  // The server names a result column's origin only if it is a plain reference.
  const Result result = definition.empty() ? Result() : connection.describe(definition);
  for (int at = 0; at < PQnfields(result.get()); ++at) {
    const std::vector<std::string> both{std::to_string(PQftable(result.get(), at)),
                                        std::to_string(PQftablecol(result.get(), at)), name,
                                        std::to_string(at + 1)};
    copies.push_back(!connection.look_up(same_name_sql, both).empty());
  }
  return copies;
}

} // namespace assay::postgresql
