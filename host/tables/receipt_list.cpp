// A `reading` list on its way out.
#include "base/text.hpp"
#include "tables/receipt.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace assay::tables {
namespace {

// A warning that this many tables have is given once.
constexpr size_t fewest_grouped = 3;

std::string kind_of(const Json& warning) {
  return Json::array({warning["code"], warning["column"], warning["message"]}).dump_bytes();
}

void group_warnings(Json& reading) {
  struct Group {
    uint64_t tables = 0;
    uint64_t count = 0;
    bool is_given = false;
  };
  std::map<std::string, Group> groups;
  for (const Json& receipt : reading.items()) {
    for (const Json& warning : receipt["warnings"].items()) {
      Group& group = groups[kind_of(warning)];
      group.tables += std::max<uint64_t>(warning["tables"].count(), 1);
      group.count += warning["count"].count();
    }
  }
  for (Json& receipt : reading.items()) {
    Json::Array kept;
    for (Json& warning : receipt.slot("warnings").items()) {
      if (Group& group = groups[kind_of(warning)]; group.tables >= fewest_grouped) {
        if (std::exchange(group.is_given, true)) {
          continue;
        }
        warning.set("count", group.count);
        warning.set("tables", group.tables);
      }
      kept.push_back(std::move(warning));
    }
    receipt.set("warnings", std::move(kept));
  }
}

// From the end, those whose code an earlier warning has. Returns the list's new size.
size_t drop_warnings(Json& reading, size_t size, size_t bytes) {
  std::map<std::string, size_t> uses;
  for (const Json& receipt : reading.items()) {
    for (const Json& warning : receipt["warnings"].items()) {
      ++uses[warning["code"].text()];
    }
  }
  uint64_t left_out = 0;
  for (size_t table = reading.items().size(); table-- > 0 && size > bytes;) {
    Json::Array& warnings = reading.items()[table].slot("warnings").items();
    for (size_t index = warnings.size(); index-- > 0 && size > bytes;) {
      if (--uses[warnings[index]["code"].text()] > 0) {
        size -= warnings[index].dump().size();
        warnings.erase(warnings.begin() + static_cast<ptrdiff_t>(index));
        ++left_out;
      }
    }
  }
  if (left_out > 0) {
    Json& first = reading.items().front();
    first.set("warnings_left_out", first["warnings_left_out"].count() + left_out);
  }
  return size;
}

// From the end, those that have no warning. The first stays, and counts them.
size_t drop_receipts(Json& reading, size_t size, size_t bytes) {
  Json::Array& receipts = reading.items();
  for (size_t table = receipts.size(); table-- > 1 && size > bytes;) {
    if (receipts[table]["warnings"].items().empty()) {
      size -= std::exchange(receipts[table], {}).dump().size();
    }
  }
  if (const size_t left_out = std::erase(receipts, Json()); left_out > 0) {
    receipts.front().set("tables_left_out", receipts.front()["tables_left_out"].count() + left_out);
  }
  return size;
}

} // namespace

std::vector<std::string> warning_lines(Json reading) {
  group_warnings(reading);
  std::vector<std::string> lines;
  for (const Json& receipt : reading.items()) {
    for (const Json& warning : receipt["warnings"].items()) {
      std::string line = receipt["table"].text();
      if (warning.has("member")) {
        line += ", " + warning["member"].text();
      }
      if (warning.has("column")) {
        line += fmt::format(", column `{}`", warning["column"].text());
      }
      if (warning.has("line")) {
        line += fmt::format(", line {}", warning["line"].text());
      }
      line += ": " + warning["message"].text();
      if (const uint64_t count = warning["count"].count(); warning.has("tables")) {
        line += fmt::format(" ({} times in {})", with_commas(count),
                            counted(warning["tables"].count(), "table"));
      } else if (count > 1) {
        line += fmt::format(" ({} times)", with_commas(count));
      }
      const std::string& help = warning["help"].text();
      lines.push_back(help.empty() ? line : fmt::format("{}; {}", line, help));
    }
  }
  return lines;
}

void fit_receipts(Json& reading, size_t bytes) {
  group_warnings(reading);
  size_t size = reading.dump().size();
  for (Json& receipt : reading.items()) {
    if (size > bytes && receipt.has("read_as")) {
      size -= receipt["read_as"].dump().size();
      receipt.erase("read_as");
    }
  }
  size = drop_receipts(reading, size, bytes);
  drop_receipts(reading, drop_warnings(reading, size, bytes), bytes);
}

} // namespace assay::tables
