#include "tables/receipt.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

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
  if (header_row) {
    json.set("header_row", *header_row);
  }
  set_unless_empty(json, "delimiter", delimiter);
  set_unless_empty(json, "encoding", encoding);
  Json& listed = json.set("warnings", Json::array());
  for (const Warning& warning : warnings) {
    listed.push(warning.to_json());
  }
  for (const auto& [column, description] : read_as) {
    json.slot("read_as").set(column, description);
  }
  return json;
}

std::vector<std::string> warning_lines(const Json& reading) {
  std::vector<std::string> lines;
  for (const Json& receipt : reading.items()) {
    for (const Json& warning : receipt["warnings"].items()) {
      std::string line = receipt["table"].text();
      if (warning.has("column")) {
        line += fmt::format(", column `{}`", warning["column"].text());
      }
      if (warning.has("line")) {
        line += fmt::format(", line {}", warning["line"].text());
      }
      line += ": " + warning["message"].text();
      if (const uint64_t count = warning["count"].count(); count > 1) {
        line += fmt::format(" ({} times)", with_commas(count));
      }
      const std::string& help = warning["help"].text();
      lines.push_back(help.empty() ? line : fmt::format("{}; {}", line, help));
    }
  }
  return lines;
}

void fit_receipts(Json& reading, size_t bytes) {
  size_t size = reading.dump().size();
  for (Json& receipt : reading.items()) {
    if (size > bytes && receipt.has("read_as")) {
      size -= receipt["read_as"].dump().size();
      receipt.erase("read_as");
    }
    std::vector<std::string> codes;
    for (const Json& warning : receipt["warnings"].items()) {
      codes.push_back(warning["code"].text());
    }
    uint64_t left_out = receipt["warnings_left_out"].count();
    while (size > bytes && !codes.empty()) {
      const std::string code = std::move(codes.back());
      codes.pop_back();
      if (contains(codes, code)) {
        Json::Array& warnings = receipt.slot("warnings").items();
        size -= warnings[codes.size()].dump().size();
        warnings.erase(warnings.begin() + std::ssize(codes));
        receipt.set("warnings_left_out", ++left_out);
      }
    }
  }
}

} // namespace assay::tables
