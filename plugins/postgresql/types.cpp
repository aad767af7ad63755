#include "types.hpp"

#include "connection.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace assay::postgresql {
namespace {

using enum sdk::DataType::Kind;

constexpr Oid bytea_oid = 17;
constexpr Oid character_oid = 1042;
constexpr Oid numeric_oid = 1700;

struct KnownType {
  Oid oid;
  const char* name;
  sdk::DataType type;
  uint32_t flags = 0;
};

constexpr std::array<KnownType, 18> known_types{{
    {16, "boolean", {boolean, 1}},
    {bytea_oid, "bytea", {binary}},
    {19, "name", {text}},
    {20, "bigint", {integer, 8}},
    {21, "smallint", {integer, 2}},
    {23, "integer", {integer, 4}},
    {25, "text", {text}},
    {114, "json", {json}, ASSAY_COLUMN_IS_SPELLED},
    {700, "real", {real, 4}},
    {701, "double precision", {real, 8}},
    {character_oid, "character", {text}},
    {1043, "character varying", {text}},
    {1082, "date", {date, 4}},
    {1083, "time", {sdk::DataType::Kind::time, 8, 6}},
    {1114, "timestamp", {timestamp, 8, 6}},
    {1184, "timestamp with time zone", {timestamp, 8, 6, 0, true}},
    {numeric_oid, "numeric", {text}, ASSAY_COLUMN_IS_NUMBER},
    {3802, "jsonb", {json}, ASSAY_COLUMN_IS_SPELLED},
}};

sdk::ServerColumn column_of(const char* name, Oid oid, int modifier) {
  // The modifier of numeric(P, S) is 4 more than P and S in 16 bits each. A negative S looks large.
  if (oid == numeric_oid && modifier >= 4) {
    const int precision = (modifier - 4) >> 16;
    const int scale = (modifier - 4) & 0xFFFF;
    if (precision <= 38 && scale <= precision) {
      return {{name, {decimal, 16, static_cast<uint8_t>(scale), static_cast<uint8_t>(precision)}},
              fmt::format("numeric({},{})", precision, scale)};
    }
  }
  const auto* known = std::ranges::find(known_types, oid, &KnownType::oid);
  return known != known_types.end()
             ? sdk::ServerColumn{{name, known->type}, known->name, known->flags}
             : sdk::ServerColumn{{name, {text}}, "text", ASSAY_COLUMN_IS_SPELLED};
}

void add_bytes(const char* escaped, sdk::ResultWriter& writer) {
  size_t size = 0;
  const std::unique_ptr<unsigned char, Releaser<PQfreemem>> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(escaped), &size));
  if (!bytes) {
    throw std::bad_alloc();
  }
  writer.add({reinterpret_cast<const char*>(bytes.get()), size});
}

} // namespace

std::vector<sdk::ServerColumn> columns_of(const PGresult* result) {
  std::vector<sdk::ServerColumn> columns;
  for (int at = 0; at < PQnfields(result); ++at) {
    columns.push_back(column_of(PQfname(result, at), PQftype(result, at), PQfmod(result, at)));
  }
  return columns;
}

void add_row(const PGresult* result, sdk::ResultWriter& writer) {
  for (int at = 0; at < PQnfields(result); ++at) {
    const std::string_view value(PQgetvalue(result, 0, at), PQgetlength(result, 0, at));
    if (PQgetisnull(result, 0, at) == 1) {
      writer.add_null();
    } else if (PQftype(result, at) == bytea_oid) {
      add_bytes(value.data(), writer);
    } else if (PQftype(result, at) == character_oid) {
      // The server ignores the padding too, when it compares or measures.
      writer.add(value.substr(0, value.find_last_not_of(' ') + 1));
    } else {
      writer.add(value);
    }
  }
  writer.end_row();
}

} // namespace assay::postgresql
