#include "tables/receipt.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

namespace assay::tables {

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
