#include "check/file_result.hpp"

#include "base/paths.hpp"
#include "os/system.hpp"

#include <array>

namespace assay {

std::string_view verdict_name(Verdict verdict) {
  constexpr std::array names{"error", "invalid", "unchecked", "skipped", "valid"};
  return names.at(static_cast<size_t>(verdict));
}

std::string without_subject(std::string_view message, std::string_view path) {
  const bool has_subject = message.starts_with(path) && message.substr(path.size(), 2) == ": ";
  return std::string(message.substr(has_subject ? path.size() + 2 : 0));
}

void FileResult::blame(std::string_view message) {
  verdict = Verdict::error;
  reason = without_subject(message, path);
}

void FileResult::set_contract(Json details, Json report) {
  const Json& counts = report["finding_counts"];
  contract = counts["error"].count() > 0       ? Contract::broken
             : counts["unchecked"].count() > 0 ? Contract::unchecked
             : counts["warning"].count() > 0   ? Contract::warned
                                               : Contract::kept;
  report.erase("valid");
  const Json valid = contract == Contract::unchecked ? Json() : Json(contract != Contract::broken);
  details.set("contract", Json::object({{"valid", valid}})).update(std::move(report));
  validation_text = details.dump_bytes();
}

Json FileResult::validation() const {
  const bool checked = verdict == Verdict::valid || verdict == Verdict::invalid;
  Json json = Json::object({{"format", format},
                            {"checked", checked},
                            {"valid", checked ? Json(verdict == Verdict::valid) : Json()},
                            {"error", nullptr}});
  if (!validation_text.empty()) {
    json.update(Json::parse_bytes(validation_text));
  }
  return json;
}

Json FileResult::inspection() const {
  if (is_server) {
    return Json::object({{"path", path}, {"format", format}, {"validation", validation()}});
  }
  return Json::object({{"path", path},
                       {"name", file_name(path)},
                       {"extension", extension_of(path)},
                       {"format", format},
                       {"size_bytes", size},
                       {"modified_time_utc", os::utc_time(modified_ns)},
                       {"sha256", sha256},
                       {"validation", validation()}});
}

Json FileResult::scan_entry() const {
  Json entry = Json::object({{"path", path}, {"size_bytes", size}});
  if (verdict == Verdict::error || verdict == Verdict::skipped) {
    entry.set("scan_status", verdict_name(verdict));
    entry.set(verdict == Verdict::error ? "error" : "status", reason);
    return entry;
  }
  entry.set("scan_status", "inspected");
  entry.set("sha256", sha256);
  entry.update(validation());
  return entry;
}

bool FileResult::needs_attention() const {
  return has_findings || verdict == Verdict::error || verdict == Verdict::skipped ||
         (contract != Contract::none && contract != Contract::kept);
}

int FileResult::rank() const {
  constexpr int verdicts = static_cast<int>(Verdict::valid) + 1;
  Verdict gravest = verdict;
  if (contract == Contract::broken || contract == Contract::unchecked) {
    gravest = std::min(verdict, fails() ? Verdict::invalid : Verdict::unchecked);
  }
  return static_cast<int>(gravest) + (needs_attention() ? 0 : verdicts);
}

} // namespace assay
