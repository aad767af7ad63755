#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/privacy.hpp"
#include "cli/reports.hpp"
#include "cli/scan_output.hpp"
#include "cli/source_operands.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace assay {
namespace {

using report::Outcome;
using Status = SearchedFile::Status;

constexpr std::array<std::string_view, 4> action_names{"tokens", "hidden", "spans replaced",
                                                       "shown"};
constexpr std::array<std::string_view, 3> status_names{"searched", "not_data", "unsearched"};

std::string action_of(const PersonalField& field) {
  return std::string(action_names.at(static_cast<size_t>(field.action)));
}

std::vector<std::string> kinds_of(const PersonalField& field) {
  std::vector<std::string> names;
  for (const std::string_view name : detect::kind_names) {
    if (field.kinds.has(*detect::kind_named(name))) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::string percent(double share) {
  return share > 0 && share < 0.01 ? "<1%" : fmt::format("{:.0f}%", share * 100);
}

std::vector<std::string> unacknowledged(const SearchedFile& file) {
  std::vector<std::string> names;
  for (const PersonalField& field : file.fields) {
    if (!field.is_acknowledged) {
      names.push_back(field.name);
    }
  }
  return names;
}

struct Summary {
  explicit Summary(const PrivacySearch& search) {
    for (const SearchedFile& file : search.files) {
      ++files.at(static_cast<size_t>(file.status));
      with_fields += file.fields.empty() ? 0 : 1;
      fields += file.fields.size();
      new_fields += unacknowledged(file).size();
    }
    is_whole = count(Status::unsearched) == 0 && count(Status::searched) > 0 &&
               search.coverage.truncation_reasons.empty();
  }
  uint64_t count(Status status) const { return files.at(static_cast<size_t>(status)); }

  std::array<uint64_t, status_names.size()> files{};
  uint64_t with_fields = 0;
  uint64_t fields = 0;
  uint64_t new_fields = 0;
  bool is_whole = false;
};

// A pattern that matches this file wherever its project is checked out.
std::string pattern_for(const std::string& path) {
  std::string pattern = from_here(path);
  if (pattern.starts_with('/')) {
    pattern.erase(0, pattern.rfind('/') + 1);
  }
  std::ranges::replace_if(
      pattern,
      [](char byte) { return std::string_view("*[]{}\\").find(byte) != std::string_view::npos; },
      '?');
  return pattern;
}

// Pasting it changes no mask.
std::string policy_snippet(const PrivacySearch& search) {
  std::string snippet;
  for (const SearchedFile& file : search.files) {
    std::vector<std::string> names = unacknowledged(file);
    for (std::string& name : names) {
      name = Json(name).dump();
    }
    if (!names.empty()) {
      snippet += fmt::format("{}[[files]]\nmatch = {}\nmask = {{ known = [{}] }}\n",
                             snippet.empty() ? "" : "\n", Json(pattern_for(file.path)).dump(),
                             join(names, ", "));
    }
  }
  return snippet;
}

void write_file(Terminal& terminal, const SearchedFile& file, const std::string& path) {
  terminal.line("{}", terminal.paint(printable(path), Style::bold));
  Grid grid;
  for (const PersonalField& field : file.fields) {
    grid.add({{field.is_acknowledged ? "  known" : "  new",
               field.is_acknowledged ? Style::faint : Style::yellow},
              {field.name},
              {field.kinds.bits == 0 ? "-" : join(kinds_of(field), ", ")},
              {percent(field.share), Style::plain, true},
              {action_of(field)},
              {field.reason, Style::faint}});
  }
  grid.write(terminal);
  if (!file.problem.empty()) {
    terminal.line("  {} {}", terminal.paint("not searched:", Style::red), printable(file.problem));
  }
  terminal.write("\n");
}

void write_text(Terminal& terminal, const PrivacySearch& search, const ShownPaths& shown) {
  for (const SearchedFile& file : search.files) {
    if (!file.fields.empty() || !file.problem.empty()) {
      write_file(terminal, file, shown(file.path));
    }
  }
  const Summary summary(search);
  terminal.line("{} searched: {}", counted(summary.count(Status::searched), "file"),
                summary.fields == 0
                    ? "no personal data found"
                    : fmt::format("{} in {}, {} new", counted(summary.fields, "personal field"),
                                  counted(summary.with_fields, "file"),
                                  with_commas(summary.new_fields)));
  if (const uint64_t count = summary.count(Status::unsearched); count > 0) {
    terminal.line("Not searched in full: {}", counted(count, "file"));
  }
  if (const uint64_t count = summary.count(Status::not_data); count > 0) {
    terminal.line("Neither data nor text: {}", counted(count, "file"));
  }
  write_coverage(terminal, search.coverage);
  if (summary.new_fields > 0) {
    terminal.write("\n# For the policy. Move a name to `show` to lift its mask, or to `hide` to "
                   "mask it whole.\n");
    for (const std::string& line : split(trim(policy_snippet(search)), '\n')) {
      terminal.line("{}", printable(line));
    }
  }
}

Json file_json(const SearchedFile& file, const ShownPaths& shown) {
  Json fields = Json::array({});
  for (const PersonalField& field : file.fields) {
    fields.push(Json::object({{"name", field.name},
                              {"kinds", kinds_of(field)},
                              {"share", std::round(field.share * 10000) / 10000},
                              {"reason", field.reason},
                              {"action", join(split(action_of(field), ' '), "_")},
                              {"acknowledged", field.is_acknowledged}}));
  }
  Json json =
      Json::object({{"path", shown(file.path)},
                    {"status", std::string(status_names.at(static_cast<size_t>(file.status)))},
                    {"fields", std::move(fields)}});
  if (!file.problem.empty()) {
    json.set("problem", file.problem);
  }
  return json;
}

void write_json(Terminal& terminal, const PrivacySearch& search, const ShownPaths& shown) {
  const Summary summary(search);
  const Json heading = Json::object(
      {{"summary", Json::object({{"files_searched", summary.count(Status::searched)},
                                 {"files_unsearched", summary.count(Status::unsearched)},
                                 {"fields", summary.fields},
                                 {"unacknowledged", summary.new_fields},
                                 {"complete", summary.is_whole},
                                 {"notes", coverage_notes(search.coverage)}})},
       {"policy", policy_snippet(search)}});
  write_json_list(terminal, heading, "files", search.files.size(),
                  [&](size_t index) { return file_json(search.files[index], shown); });
}

report::Entry entry_for(const SearchedFile& file, const ShownPaths& shown, bool is_check) {
  report::Entry entry{shown(file.path), Outcome::passed,
                      file.fields.empty() ? "none found" : "known"};
  for (const PersonalField& field : file.fields) {
    const std::vector<std::string> kinds = kinds_of(field);
    Json finding = Json::object(
        {{"severity", is_check && !field.is_acknowledged ? "error" : "warning"},
         {"code", field.is_acknowledged ? "privacy.known" : "privacy.new"},
         {"message", fmt::format("`{}` holds {} ({}, {}): {}", field.name,
                                 kinds.empty() ? "personal data" : join(kinds, ", "),
                                 percent(field.share), action_of(field), field.reason)}});
    if (!field.is_acknowledged) {
      finding.set("help", "remove the data, or list its name under `known`, `hide` or `show` in "
                          "the `mask` of a [[files]] rule");
      entry.outcome = is_check ? Outcome::failed : Outcome::warned;
      entry.status = "new";
    }
    entry.findings.push_back(std::move(finding));
  }
  if (file.status == Status::unsearched) {
    entry.findings.push_back(Json::object(
        {{"severity", "unchecked"}, {"code", "privacy.unsearched"}, {"message", file.problem}}));
  }
  if (file.status != Status::searched && entry.outcome == Outcome::passed) {
    entry.outcome = Outcome::unjudged;
    entry.status = "not searched";
  }
  return entry;
}

// The result refers to `search` and `shown`.
report::Report privacy_report(const PrivacySearch& search, const ShownPaths& shown,
                              std::string subject, bool is_check) {
  report::Report made{"Personal data", std::move(subject)};
  made.figures = {{0, "with new personal data", is_check ? Outcome::failed : Outcome::warned},
                  {0, "not searched", Outcome::unjudged},
                  {0, "with none, or only known", Outcome::passed}};
  made.size = search.files.size();
  made.entry = [&search, &shown, is_check](size_t index) {
    return entry_for(search.files[index], shown, is_check);
  };
  for (size_t index = 0; index < made.size; ++index) {
    ++std::ranges::find(made.figures, made.entry(index).outcome, &report::Figure::outcome)->count;
  }
  made.notes = coverage_notes(search.coverage);
  made.is_cut_short = !Summary(search).is_whole;
  return made;
}

Exit privacy(Invocation& invocation) {
  ShownPaths shown;
  std::vector<std::string> paths;
  std::vector<Source> servers;
  for (const std::string& typed : invocation["paths"].strings()) {
    if (typed == "-") {
      fail("standard input cannot be searched; save it as a file, and name that");
    }
    if (std::optional<Source> server = server_operand(invocation, typed)) {
      servers.push_back(std::move(*server));
    } else {
      shown.add(paths.emplace_back(invocation.resolve(typed, Access::files)), typed);
    }
  }
  const PrivacySearch search =
      search_for_personal_data(invocation.host, invocation.control, paths, servers);
  const bool is_check = invocation["check"].is_true();
  if (is_report_format(invocation.format)) {
    write_report(invocation, privacy_report(search, shown,
                                            join(invocation["paths"].strings(), ", "), is_check));
  } else if (invocation.format == "json") {
    write_json(invocation.terminal, search, shown);
  } else {
    write_text(invocation.terminal, search, shown);
  }
  const Summary summary(search);
  if (is_check && summary.new_fields > 0) {
    return Exit::findings;
  }
  return summary.is_whole ? Exit::clean : Exit::incomplete;
}

} // namespace

void add_privacy_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "privacy",
       .summary = "List the columns and keys that hold personal data, and never a value",
       .examples = "  assay privacy exports\n"
                   "  assay privacy exports --policy policy.toml --check --format sarif",
       .operands = {{{.name = "paths", .type = Field::Type::strings, .required = true},
                     {Access::files, Access::tables}}},
       .flags = {{{.name = "check",
                   .type = Field::Type::boolean,
                   .description = "Fail on personal data that the policy does not acknowledge"}}},
       .run = privacy,
       .formats = formats_with_reports(),
       .audience = Audience::reader});
}

} // namespace assay
