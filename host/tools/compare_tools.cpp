#include "base/digest.hpp"
#include "diff/compare.hpp"
#include "diff/key_diff.hpp"
#include "sources/server_sources.hpp"
#include "tables/receipt.hpp"
#include "tools/audit.hpp"
#include "tools/page.hpp"
#include "workers/host.hpp"

#include <utility>

namespace assay {
namespace {

constexpr size_t longest_diff = 20000;

// It gets at most half of the room. Its sentence always stays.
void fit_meaning(const Host& host, Json& meaning) {
  const size_t room = bytes_left(host, {}) / 2;
  for (const char* details : {"paths", "tables"}) {
    if (meaning.has(details) && meaning.dump().size() > room) {
      meaning.erase(details);
      meaning.set("truncated", true);
    }
  }
  meaning.set("summary", cut_to_json_size(meaning["summary"].text(), room));
}

tables::TableFile side_of(const Call& call, std::string_view argument) {
  const std::string& path = call[argument].text();
  return {.path = path,
          .reading = ReadingOptions::from(call.arguments),
          .is_server = server_source(call.host, path).has_value()};
}

Argument side_argument(std::string name, std::string description) {
  Argument argument = path_argument(std::move(name), std::move(description), Access::files);
  argument.takes_connection = true;
  return argument;
}

Json compare_by_key(const Call& call) {
  constexpr uint64_t most_changes = 10'000;
  const KeyDiffRequest request{side_of(call, "left_path"), side_of(call, "right_path"),
                               call["key"].text(), call["table"].text(), most_changes};
  Json::Array changes;
  const KeyDiff diff = diff_by_key(call.host, call.control, request,
                                   [&](const KeyDiff& so_far, const RowChange& change) {
                                     changes.push_back(so_far.to_json(change));
                                   });
  Json result = diff.to_json();
  tables::fit_receipts(result.slot("reading"),
                       call.host.policy()["limits.result_bytes"].count() / 4);
  if (const uint64_t all = diff.added + diff.removed + diff.changed; all > changes.size()) {
    result.set("changes_left_out", all - changes.size());
  }
  add_page(call,
           {"changes", changes.size(), Digest().add(Json(changes).dump_bytes()).hex(),
            [&](size_t index) { return changes[index]; }},
           result);
  return result;
}

Json compare_versions(const Call& call) {
  if (!call["key"].is_null()) {
    return compare_by_key(call);
  }
  if (side_of(call, "left_path").is_server || side_of(call, "right_path").is_server) {
    fail("a server's table is compared by rows; name the columns that identify one in `key`");
  }
  Json result = compare_files(call.host, call.control, call["left_path"].text(),
                              call["right_path"].text(), call.arguments);
  if (Json* meaning = result.find("meaning")) {
    fit_meaning(call.host, *meaning);
  }
  if (result["text_diff"].is_string()) {
    const Json whole = std::exchange(result.slot("text_diff"), "");
    const std::string_view shown =
        cut_to_json_size(whole.text(), std::min(longest_diff, bytes_left(call.host, result)));
    result.set("text_diff", shown);
    result.set("text_diff_truncated", shown.size() < whole.text().size());
  }
  return result;
}

} // namespace

void add_compare_tools(std::vector<Tool>& tools) {
  tools.push_back({"compare_versions",
                   "Compares two files: whether they are identical and, if not, the changed "
                   "columns, rows, paths or lines.",
                   with_reading_options(
                       {side_argument("left_path", "The older file"),
                        side_argument("right_path", "The newer file"),
                        {{.name = "key", .description = "Columns a,b: list changed rows instead"}},
                        {{.name = "table", .description = "With key, if there are several"}},
                        cursor_argument()}),
                   compare_versions, std::nullopt, &audit_envelope});
  tools.back().is_available = [](const Host& host) {
    return host.gate().grants(Access::files) || !server_sources(host).empty();
  };
}

} // namespace assay
