// The tools that audit a folder.
#include "base/digest.hpp"
#include "check/deep_scan.hpp"
#include "check/duplicates.hpp"
#include "check/selection.hpp"
#include "os/system.hpp"
#include "policy/reading.hpp"
#include "tools/audit.hpp"
#include "tools/last_result.hpp"
#include "tools/page.hpp"
#include "workers/host.hpp"

#include <array>

namespace assay {
namespace {

constexpr size_t listed_errors = 100;
constexpr size_t findings_per_file = 3;
// No other tool gives these.
constexpr size_t deep_findings_per_file = 12;

std::vector<std::string> folder_of(const Call& call) {
  const std::string& path = call["path"].text();
  if (os::status_of(path).value_or(os::FileStatus{}).kind != os::FileKind::directory) {
    fail("{}: this is not a folder; for one file use inspect_file", path);
  }
  return {path};
}

Json brief_entry(const FileResult& file) {
  Json entry = file.scan_entry();
  const size_t most = entry.has("tables_examined") ? deep_findings_per_file : findings_per_file;
  for (Json* report : {entry.find("contract"), &entry}) {
    if (Json* findings = report != nullptr ? report->find("findings") : nullptr;
        findings != nullptr && findings->items().size() > most) {
      findings->items().resize(most);
      report->set("findings_truncated", true);
    }
  }
  return entry;
}

// They get at most a quarter of the room. The summary counts them all.
void add_errors(const Call& call, const Scan& scan, Json& result) {
  Json errors = scan.errors(listed_errors);
  const size_t room = bytes_left(call.host, result) / 4;
  while (errors.dump().size() > room && !errors.items().empty()) {
    errors.items().pop_back();
  }
  result.set("errors", std::move(errors));
}

Json scan_with(const Call& call, Json additions) {
  Walk walk = walk_for_scan(call.host, call.control, folder_of(call), call.arguments);
  const Json reading = reading_arguments(call.arguments);
  const bool is_deep = call["deep"].is_true();
  const std::string walked = walk.digest() + reading.dump() + (is_deep ? "deep" : "");
  const auto scan = call.host.state<LastResult<Scan>>().get(call, walked, [&] {
    Scan made = scan_files(call.host, call.control, std::move(walk),
                           {.contracts = true, .arguments = reading});
    if (is_deep) {
      examine_tables(call.host, call.control, made, reading);
    }
    return made;
  });
  // The summary tells apart two scans of the same files that the deadline cut at different places.
  Json result = scan->heading(call["path"].text());
  const std::string digest = Digest().add(walked).add(result["summary"].dump()).hex();
  result.update(std::move(additions));

  add_errors(call, *scan, result);
  add_page(call,
           {"files", scan->files.size(), digest,
            [&](size_t index) { return brief_entry(scan->files[index]); }},
           result);
  return result;
}

Json scan_data(const Call& call) { return scan_with(call, {}); }

Json generate_report(const Call& call) {
  return scan_with(
      call, Json::object({{"report_type", "datadoctor-scan-report"},
                          {"generated_at_utc", os::utc_time(os::now_ns())},
                          {"integrity_note",
                           "A hash records the bytes as they are now; only a trusted earlier hash "
                           "shows that they are unchanged. `valid` is about structure, not values, "
                           "and unchecked files were not judged."}}));
}

// {group, first path, count}. A group too large for one page comes in several parts.
std::vector<std::array<size_t, 3>> parts_of(const std::vector<DuplicateGroup>& groups,
                                            size_t room) {
  std::vector<std::array<size_t, 3>> parts;
  for (size_t index = 0; index < groups.size(); ++index) {
    size_t position = 0;
    size_t used = room;
    for (const std::vector<std::string>& paths : groups[index].copies) {
      for (const std::string& path : paths) {
        const size_t size = Json(path).dump().size() + 1;
        const size_t link_size =
            &path == &paths.front() ? 0 : size + Json(paths.front()).dump().size();
        if (used + size + link_size > room) {
          parts.push_back({index, position, 0});
          used = 0;
        }
        used += size + link_size;
        ++parts.back()[2];
        ++position;
      }
    }
  }
  return parts;
}

Json find_duplicates_tool(const Call& call) {
  Walk walk = walk_folders(call.host, call.control, folder_of(call), call.arguments);
  const std::string walked = walk.digest();
  const auto found = call.host.state<LastResult<Duplicates>>().get(
      call, walked, [&] { return find_duplicates(call.control, std::move(walk)); });
  Json result = found->heading(call["path"].text());
  const std::string digest = Digest().add(walked).add(result.dump()).hex();
  add_errors(call, found->scan, result);
  const auto parts = parts_of(found->groups, bytes_left(call.host, result) * 3 / 4);
  add_page(call,
           {"groups", parts.size(), digest,
            [&](size_t index) {
              const auto [group, first, count] = parts[index];
              return found->groups[group].to_json(first, count);
            }},
           result);
  return result;
}

Tool folder_tool(std::string name, std::string description, Json (*run)(const Call&),
                 const std::vector<Argument>& more = {}) {
  std::vector<Argument> arguments{path_argument("path", "A folder", Access::files)};
  for (Field& limit : scan_limits()) {
    arguments.push_back({std::move(limit)});
  }
  arguments.push_back(cursor_argument());
  arguments.insert(arguments.end(), more.begin(), more.end());
  return {std::move(name), std::move(description), std::move(arguments), run,
          Access::files,   &audit_envelope};
}

} // namespace

void add_folder_tools(std::vector<Tool>& tools) {
  tools.push_back(folder_tool(
      "scan_data",
      "Audits a folder: each file's format, hash and verdict, problems first. The summary covers "
      "all files; pass `cursor` only for more of the list. For one file use inspect_file.",
      scan_data, with_reading_options({Argument{deep_option()}})));
  tools.push_back(folder_tool("generate_report",
                              "scan_data plus a time stamp, for a record to keep. Writes no file.",
                              generate_report, with_reading_options({})));
  tools.push_back(folder_tool("find_duplicates",
                              "Finds files in a folder with the same bytes, telling hard links "
                              "from copies. Judges no file.",
                              find_duplicates_tool));
}

} // namespace assay
