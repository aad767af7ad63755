// SARIF 2.1.0, for code-scanning views in CI.
#include "base/text.hpp"
#include "report/report.hpp"
#include "version.hpp"

#include <fmt/core.h>

#include <set>

namespace assay::report {
namespace {

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain = std::isalnum(code) != 0 || std::string_view("/-._~").find(byte) < 5;
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return uri;
}

// In a SARIF message, braces make a placeholder and "](" makes a link.
Json message_of(std::string_view text) {
  std::string plain;
  for (const char letter : printable(text)) {
    plain.append(letter == '(' && plain.ends_with(']') ? 1 : 0, ' ');
    plain.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return Json::object({{"text", plain}});
}

Json result_of(const Entry& entry, const Json& finding) {
  Json place = Json::object({{"artifactLocation", Json::object({{"uri", uri_of(entry.path)}})}});
  std::string text = finding["message"].text();
  if (finding.has("member") || finding.has("page")) {
    text = fmt::format("{}: {}", place_of("", finding).substr(1), text);
  } else if (finding.has("line")) {
    Json& region = place.set("region", Json::object({{"startLine", finding["line"]}}));
    if (finding.has("column")) {
      region.set("startColumn", finding["column"]);
    }
  }
  if (finding.has("value")) {
    text += fmt::format(" ({})", finding["value"].text());
  }
  if (finding.has("help")) {
    text += "; " + finding["help"].text();
  }
  const std::string& severity = finding["severity"].text();
  Json result = Json::object(
      {{"ruleId", finding["code"]},
       {"level", severity == "unchecked" ? "warning" : severity},
       {"message", message_of(text)},
       {"locations", Json::array({Json::object({{"physicalLocation", std::move(place)}})})}});
  if (finding.has("count")) {
    result.set("occurrenceCount", finding["count"]);
  }
  if (finding.has("rule")) {
    result.slot("properties").set("policyRule", finding["rule"]);
  }
  return result;
}

} // namespace

void write_sarif(const Report& report, const Write& write) {
  Json notifications = Json::array();
  const auto notify = [&](std::string_view text) {
    notifications.push(Json::object({{"level", "warning"}, {"message", message_of(text)}}));
  };
  for (const std::string& note : report.notes) {
    notify(note);
  }

  write(R"({"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/)"
        R"(sarif-schema-2.1.0.json",)");
  write(R"("version":"2.1.0","runs":[{"columnKind":"unicodeCodePoints","results":[)");
  std::set<std::string> codes;
  bool had_errors = false;
  for (size_t index = 0; index < report.size; ++index) {
    const Entry entry = report.entry(index);
    had_errors = had_errors || entry.outcome == Outcome::error;
    for (const Json& finding : entry.findings) {
      write((codes.empty() ? "\n" : ",\n") + result_of(entry, finding).dump());
      codes.insert(finding["code"].text());
    }
    if (entry.more_findings > 0) {
      notify(fmt::format("{}: {} not listed", entry.path,
                         counted(entry.more_findings, "more finding")));
    }
  }

  Json driver =
      Json::object({{"name", "Assay"}, {"version", assay_version}, {"rules", Json::array()}});
  for (const std::string& code : codes) {
    driver.slot("rules").push(Json::object({{"id", code}}));
  }
  const Json invocation =
      Json::object({{"executionSuccessful", !had_errors && !report.is_cut_short},
                    {"toolExecutionNotifications", std::move(notifications)}});
  write(fmt::format("\n],\"tool\":{{\"driver\":{}}},\"invocations\":[{}]}}]}}\n", driver.dump(),
                    invocation.dump()));
}

} // namespace assay::report
