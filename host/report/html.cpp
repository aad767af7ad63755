// One self-contained page. All that comes from files travels as JSON, and page.js shows it as text.
#include "base/text.hpp"
#include "os/system.hpp"
#include "report/report.hpp"
#include "report_script.hpp"
#include "report_style.hpp"
#include "version.hpp"

#include <fmt/core.h>

namespace assay::report {
namespace {

// With no "<" in it, JSON cannot end its script element.
std::string inert(const Json& value) {
  std::string text;
  for (const char letter : value.dump()) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

Json row_of(Entry entry) {
  Json row = Json::array({printable(entry.path), outcome_name(entry.outcome), entry.status,
                          entry.format, entry.size, entry.sha256});
  for (Json& finding : entry.findings) {
    finding.set("place", place_of("", finding));
  }
  if (!entry.findings.empty() || !entry.checks.empty()) {
    row.push(std::move(entry.findings));
    row.push(entry.more_findings);
    row.push(std::move(entry.checks));
    row.push(std::move(entry.drift));
  }
  return row;
}

// A browser would round a long number.
Json with_numbers_as_text(Json value) {
  for (Json& item : value.items()) {
    item = with_numbers_as_text(std::move(item));
  }
  for (Json::Member& member : value.members()) {
    member.value = with_numbers_as_text(std::move(member.value));
  }
  return value.is_number() ? Json(value.text()) : value;
}

} // namespace

void write_html(const Report& report, const Write& write) {
  Json heading = Json::object(
      {{"title", report.title},
       {"subject", printable(report.subject)},
       {"made", fmt::format("Assay {}, {}", assay_version, os::utc_time(os::now_ns()))},
       {"notes", report.notes},
       {"cutShort", report.is_cut_short},
       {"figures", Json::array()},
       {"profiles", Json::array()}});
  for (const Json& profile : report.profiles) {
    heading.slot("profiles")
        .push(with_numbers_as_text(Json::object({{"table", profile["table"]},
                                                 {"row_count", profile["row_count"]},
                                                 {"columns", profile["columns"]}})));
  }
  for (const auto& [count, label, outcome] : report.figures) {
    heading.slot("figures").push(
        Json::object({{"count", count}, {"label", label}, {"outcome", outcome_name(outcome)}}));
  }
  write(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Assay</title>
<style>{}</style>
<body>
<noscript>This report needs JavaScript. Save it and open it in a browser.</noscript>
<script type="application/json" id="heading">{}</script>
<script type="application/json" id="entries">[)",
                    report_style, inert(heading)));
  for (size_t index = 0; index < report.size; ++index) {
    write((index == 0 ? "\n" : ",\n") + inert(row_of(report.entry(index))));
  }
  write(fmt::format("]</script>\n<script type=\"module\">{}</script>\n</html>\n", report_script));
}

} // namespace assay::report
