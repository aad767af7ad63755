#include "tables/receipt.hpp"

namespace assay::tables {
namespace {

void set_unless_empty(Json& object, std::string_view key, const std::string& text) {
  if (!text.empty()) {
    object.set(key, text);
  }
}

} // namespace

Json Warning::to_json() const {
  Json json =
      Json::object({{"code", code}, {"message", message}, {"help", help}, {"count", count}});
  set_unless_empty(json, "column", column);
  set_unless_empty(json, "member", member);
  if (line > 0) {
    json.set("line", line);
  }
  return json;
}

Json Receipt::to_json() const {
  Json json = Json::object();
  set_unless_empty(json, "source", source);
  json.set("table", table);
  if (rows) {
    json.set("rows", *rows);
  }
  if (is_partial) {
    json.set("partial", true);
  }
  if (header_row) {
    json.set("header_row", *header_row);
  }
  set_unless_empty(json, "delimiter", delimiter);
  set_unless_empty(json, "encoding", encoding);
  if (masked_spans > 0) {
    json.set("masked_spans", masked_spans);
  }
  Json& listed = json.set("warnings", Json::array());
  for (const Warning& warning : warnings) {
    listed.push(warning.to_json());
  }
  for (const auto& [column, description] : read_as) {
    json.slot("read_as").set(column, description);
  }
  return json;
}

} // namespace assay::tables
