#include "cli/scan_output.hpp"

#include "base/text.hpp"
#include "cli/diagnostics.hpp"

#include <algorithm>

namespace assay {
namespace {

constexpr size_t screenful = 40;
constexpr size_t shown_hash_digits = 12;

Grid::Cell verdict_cell(const FileResult& file) {
  if (file.verdict != Verdict::invalid && file.contract == Contract::broken) {
    return {"contract", Style::red};
  }
  if (file.verdict == Verdict::valid && file.contract == Contract::unchecked) {
    return {"unchecked", Style::yellow};
  }
  if (file.verdict == Verdict::valid) {
    return file.needs_attention() ? Grid::Cell{"warning", Style::yellow}
                                  : Grid::Cell{"valid", Style::green};
  }
  const bool is_bad = file.verdict == Verdict::error || file.verdict == Verdict::invalid;
  return {std::string(verdict_name(file.verdict)), is_bad ? Style::red : Style::yellow};
}

std::string remark(const FileResult& file) {
  if (!file.needs_attention() || !file.reason.empty()) {
    return file.reason;
  }
  const Json validation = file.validation();
  if (validation["error"].is_string()) {
    return validation["error"].text();
  }
  const Json& contract = validation["contract"];
  if (contract["findings"].items().empty()) {
    return validation["findings"].items().front()["message"].text();
  }
  const Json& first = contract["findings"].items().front();
  const uint64_t errors = contract["finding_counts"]["error"].count();
  return fmt::format(
      "{}{}{}",
      first.has("line")
          ? fmt::format("{} {}: ", first.has("member") ? "row" : "line", first["line"].text())
          : "",
      first["message"].text(),
      errors > 1 ? fmt::format(" (1 of {} errors)", with_commas(errors)) : "");
}

// "3 valid", for each count that is not zero.
std::string tally(std::initializer_list<std::pair<uint64_t, const char*>> counts) {
  std::vector<std::string> parts;
  for (const auto& [count, label] : counts) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", with_commas(count), label));
    }
  }
  return join(parts, ", ");
}

} // namespace

void write_json_list(Terminal& terminal, const Json& heading, std::string_view key, size_t size,
                     const std::function<Json(size_t)>& item) {
  std::string text = heading.dump_pretty();
  text.erase(text.rfind('\n'));
  terminal.write(fmt::format("{},\n  \"{}\": [", text, key));
  for (size_t index = 0; index < size; ++index) {
    terminal.write(fmt::format("{}\n    {}", index == 0 ? "" : ",", item(index).dump()));
  }
  terminal.write("\n  ]\n}\n");
}

void write_scan_table(Terminal& terminal, const Scan& scan, const ShownPaths& shown) {
  constexpr size_t rows_at_once = 4096;
  const bool lists_all = !terminal.is_interactive() || scan.files.size() <= screenful;
  Grid grid;
  for (const auto& [path, error] : scan.coverage.problems) {
    grid.add({{"error", Style::red}, {"folder"}, {}, {}, {shown(path)}, {error}});
  }
  size_t listed = 0;
  for (const FileResult& file : scan.files) {
    if (!lists_all && !file.needs_attention()) {
      break;
    }
    grid.add({verdict_cell(file),
              {file.format},
              {human_size(file.size), Style::plain, true},
              {file.sha256.substr(0, shown_hash_digits), Style::faint},
              {shown(file.path)},
              {remark(file)}});
    if (++listed % rows_at_once == 0) {
      std::exchange(grid, {}).write(terminal);
    }
  }
  grid.write(terminal);
  if (listed < scan.files.size()) {
    terminal.line("({} with no findings; pipe the output to list all)",
                  counted(scan.files.size() - listed, "file"));
  }
}

void write_scan_summary(Terminal& terminal, const Scan& scan) {
  for (Json finding : scan.findings.items()) {
    const std::string rule = finding["rule"].text();
    finding.erase("rule");
    write_finding(terminal, rule, finding);
  }
  const Json summary = scan.summary();
  const auto count = [&](const char* name) { return summary[name].count(); };
  const std::string verdicts = tally({{count("invalid"), "invalid"},
                                      {count("errors"), "could not be read"},
                                      {count("valid") - count("valid_with_warnings"), "valid"},
                                      {count("valid_with_warnings"), "valid with warnings"},
                                      {count("unchecked"), "unchecked"},
                                      {scan.count(Verdict::skipped), "skipped for a limit"}});
  terminal.line("{}, {}: {}", counted(scan.files.size(), "file"),
                human_size(count("bytes_observed")),
                verdicts.empty() ? "nothing was checked" : verdicts);
  const Json& contracts = summary["contracts"];
  if (const std::string kept = tally({{contracts["invalid"].count(), "broken"},
                                      {contracts["unchecked"].count(), "unchecked"},
                                      {contracts["valid"].count(), "kept"},
                                      {contracts["unmet_rules"].count(), "required but missing"}});
      !kept.empty()) {
    terminal.line("Contracts: {}", kept);
  }
  write_coverage(terminal, scan.coverage);
}

std::vector<std::string> coverage_notes(const Coverage& coverage) {
  std::vector<std::string> notes;
  if (const std::string skipped = tally({{coverage.hidden, "with a dot name"},
                                         {coverage.links, "linked"},
                                         {coverage.special, "special"},
                                         {coverage.withheld, "withheld by the policy"}});
      !skipped.empty()) {
    notes.push_back("Not opened: " + skipped);
  }
  if (!coverage.truncation_reasons.empty()) {
    notes.push_back("Cut short: " + join(coverage.truncation_reasons, ", "));
  }
  return notes;
}

void write_coverage(Terminal& terminal, const Coverage& coverage) {
  for (const std::string& note : coverage_notes(coverage)) {
    terminal.line("{}", terminal.paint(note, Style::yellow));
  }
}

Exit exit_for(const Scan& scan) {
  if (scan.count(Verdict::invalid) + scan.count(Contract::broken) + scan.unmet_rules() > 0) {
    return Exit::findings;
  }
  const bool left_unjudged =
      std::any_of(scan.files.begin(), scan.files.end(), [](const FileResult& file) {
        return file.contract == Contract::unchecked ||
               (file.verdict != Verdict::valid && file.needs_attention());
      });
  const bool left_rule = std::ranges::any_of(scan.findings.items(), [](const Json& finding) {
    return finding["severity"].text() == "unchecked";
  });
  const bool is_whole = scan.coverage.truncation_reasons.empty() && !left_unjudged && !left_rule;
  return is_whole && scan.count(Verdict::valid) > 0 ? Exit::clean : Exit::incomplete;
}

} // namespace assay
