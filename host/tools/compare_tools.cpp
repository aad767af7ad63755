#include "audit/compare.hpp"
#include "tools/audit.hpp"
#include "tools/page.hpp"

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

Json compare_versions(const Call& call) {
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
                   "Whether two files are identical and, if not, what changed: columns and rows of "
                   "tables, paths of documents, and a text diff.",
                   {path_argument("left_path", "The older file", Access::files),
                    path_argument("right_path", "The newer file", Access::files)},
                   compare_versions,
                   Access::files,
                   &audit_envelope});
}

} // namespace assay
