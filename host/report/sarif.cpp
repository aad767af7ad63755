// SARIF 2.1.0, for code-scanning views in CI.
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "report/report.hpp"
#include "version.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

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

// What stays the same when lines or items are added above a finding. It holds no value of the file.
std::string fingerprint_of(const Entry& entry, const Json& finding) {
  constexpr size_t digits = 32;
  std::string message = finding["message"].text();
  std::erase_if(message, [](char byte) { return byte >= '0' && byte <= '9'; });
  return sha256_hex(
             join({entry.path, finding["member"].text(), finding["code"].text(), message}, "\n"))
      .substr(0, digits);
}

Json rule_of(const Json& finding) {
  static const std::map<std::string, const char*> families{
      {"baseline", "A file differs from its record in the baseline."},
      {"contract", "A rule of the policy is not met, or could not be applied."},
      {"file", "A file could not be checked in full."},
      {"package", "A Data Package and its files disagree."},
      {"privacy", "A file holds personal data, or could not be searched for it."},
      {"schema", "A document does not match its schema, or the schema could not be applied."},
      {"table", "A table's columns or values are not what its contract, or their type, demands."}};
  const std::string& code = finding["code"].text();
  const size_t dot = code.find('.');
  const std::string family = code.substr(0, dot);
  const std::string title =
      fmt::format("{}: {}", family, join(split(code.substr(dot + 1), '-'), " "));
  const auto known = families.find(family);
  const std::string description =
      known != families.end()
          ? known->second
          : fmt::format("The {} check found a fault, or a doubt, in a file's structure.", family);
  // Only a format's help is the same for all findings of a code.
  const bool has_help = known == families.end() && finding.has("help");
  return Json::object({{"id", code},
                       {"shortDescription", message_of(title)},
                       {"fullDescription", message_of(description)},
                       {"help", message_of(has_help ? finding["help"].text() : description)}});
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
  std::map<std::string, Json> rules;
  bool had_errors = false;
  for (size_t index = 0; index < report.size; ++index) {
    const Entry entry = report.entry(index);
    had_errors = had_errors || entry.outcome == Outcome::error;
    std::map<std::string, uint64_t> occurrences;
    for (const Json& finding : entry.findings) {
      Json result = result_of(entry, finding);
      const std::string fingerprint = fingerprint_of(entry, finding);
      result.slot("partialFingerprints")
          .set("assayFinding/v1", fmt::format("{}:{}", fingerprint, ++occurrences[fingerprint]));
      write((rules.empty() ? "\n" : ",\n") + result.dump());
      if (Json& rule = rules[finding["code"].text()]; rule.is_null()) {
        rule = rule_of(finding);
      }
    }
    if (entry.more_findings > 0) {
      notify(fmt::format("{}: {} not listed", entry.path,
                         counted(entry.more_findings, "more finding")));
    }
  }

  Json driver =
      Json::object({{"name", "Assay"}, {"version", assay_version}, {"rules", Json::array()}});
  for (const auto& [code, rule] : rules) {
    driver.slot("rules").push(rule);
  }
  const Json invocation =
      Json::object({{"executionSuccessful", !had_errors && !report.is_cut_short},
                    {"toolExecutionNotifications", std::move(notifications)}});
  write(fmt::format("\n],\"tool\":{{\"driver\":{}}},\"invocations\":[{}]}}]}}\n", driver.dump(),
                    invocation.dump()));
}

} // namespace assay::report
