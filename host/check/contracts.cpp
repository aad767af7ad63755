#include "check/contracts.hpp"

#include "base/text.hpp"
#include "check/contract_jobs.hpp"
#include "check/unmasked.hpp"
#include "contracts/codes.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "contracts/sql_check.hpp"
#include "os/parallel.hpp"
#include "policy/reading.hpp"
#include "pushdown/table_check.hpp"
#include "sources/server_sources.hpp"
#include "sql/sql_text.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

namespace assay {
namespace {

using contracts::report_of;
using RuleList = std::vector<const Json*>;
// By the rule, and the query or the number of the schema's table.
using Tallies = std::map<std::pair<const Json*, std::string>, contracts::RowTally>;

// Of the rules whose files are the parts of one table.
struct Parts {
  std::map<const Json*, std::vector<std::string>> paths; // in order
  Tallies tallies;                                       // if the rule has `max_failing`
};

constexpr std::string_view typing_kind = "Typing";
constexpr std::string_view schema_failure = "schema.not-applied";

// A caller's schema is a rule with no origin.
Json callers_rule(const Json& arguments) {
  const Json& path = arguments["schema_path"];
  Json rule;
  if (path.is_string()) {
    rule.set("schema", path);
    rule.set("real_path", path);
    rule.set("table", arguments["table"]);
    rule.set("formats", arguments["formats"]);
  } else if (arguments["table"].is_string()) {
    fail("`table` has no effect without `schema_path`; add that, or leave it out");
  }
  return rule;
}

contracts::SchemaUse schema_use(const Host& host, const Json& rule) {
  const bool is_owners = rule.has("origin") || !host.serves_client();
  contracts::SchemaUse use{.path = rule["real_path"].text(),
                           .author = is_owners ? schema::Author::owner : schema::Author::caller,
                           .table = rule["table"].text(),
                           .formats = rule["formats"] != Json(false),
                           .resources = {}};
  for (const auto& [resource, pattern] : rule["resources"].members()) {
    use.resources.emplace(resource, pattern.text());
  }
  return use;
}

Json not_applied(std::string_view code, std::string message, std::string help = "") {
  return report_of(findings_as_json({{.severity = Severity::unchecked,
                                      .code = std::string(code),
                                      .message = std::move(message),
                                      .help = std::move(help)}}));
}

bool is_among(const Json& findings, const Json& finding) {
  return std::ranges::any_of(findings.items(), [&](const Json& known) {
    return std::ranges::all_of(std::array{"code", "message", "line", "value"},
                               [&](const char* key) { return known[key] == finding[key]; });
  });
}

// Whether a rule can ask more of a file than its validator tells.
bool may_bind(const Json& rule) {
  return contracts::binds(rule) || rule.has("severity") || rule["required"].is_true();
}

// The contract of one file.
class FileContract {
public:
  FileContract(Host& host, Control& control, FileResult& file, const InspectOptions& options,
               RuleList rules, const Parts& parts)
      : host_(host), control_(control), file_(file), options_(options), rules_(std::move(rules)),
        parts_(parts), format_(find_named(host.catalog().formats(), file.format)),
        server_(file.is_server ? server_source(host, file.path) : std::nullopt),
        details_(file.validation_text.empty() ? Json() : Json::parse_bytes(file.validation_text)) {}

  // Returns false if the deadline came first.
  bool run() {
    for (const Json* rule : rules_) {
      if (rule->has("schema")) {
        add_schema(*rule);
      }
      if (const auto queries = contracts::queries_of(*rule); !queries.empty()) {
        const contracts::Binding binding = binding_for(*rule);
        const std::string& table = binding.schema.table;
        // In a file of records, `table` can only name one of the contract's.
        const bool is_only =
            table.empty() || (format_ != nullptr && format_->details["records"].is_true());
        add_queries(*rule, queries, {binding, table, is_only});
      }
    }
    for (const Json* rule : rules_) {
      if (format_ != nullptr && !contracts::table_codes_of(*rule, *format_).empty()) {
        add(*rule, "contract.not-applied", [&] { return check_typing(*rule); });
      }
    }
    check_presence();
    if (file_.verdict != Verdict::error && is_bound_) {
      conclude();
    }
    return in_time_;
  }

  const Tallies& tallies() const { return tallies_; }

private:
  Json reading() const {
    return ReadingRules(host_.policy(), options_.arguments).for_file(file_.path);
  }

  contracts::Binding binding_for(const Json& rule) const {
    if (server_) {
      contracts::SchemaUse use = schema_use(host_, rule);
      use.table = use.table.empty() ? server_->table : use.table;
      return {.path = server_->path,
              .reading = Json::object(),
              .schema = std::move(use),
              .shows_values = options_.excerpts,
              .is_sound = true,
              .is_server = true};
    }
    const auto parts = parts_.paths.find(&rule);
    return {.path = file_.path,
            .reading = reading(),
            .schema = schema_use(host_, rule),
            .shows_values = options_.excerpts,
            .is_sound = file_.verdict != Verdict::invalid,
            .parts = parts != parts_.paths.end() ? parts->second : std::vector<std::string>()};
  }

  void add_schema(const Json& rule) {
    std::vector<contracts::SchemaOutcome> outcomes;
    add(rule, schema_failure, [&] {
      outcomes = server_ ? pushdown::check_schema(host_, control_, *server_, binding_for(rule))
                         : host_.workers().run(check_schema_job,
                                               {binding_for(rule), file_.size, file_.modified_ns},
                                               control_);
      return excused(outcomes.at(0).report, rule, "0");
    });
    for (const contracts::SchemaOutcome& outcome : outcomes) {
      if (&outcome != outcomes.data()) {
        add(rule, schema_failure, [&] {
          return excused(outcome.report, rule, std::to_string(&outcome - outcomes.data()));
        });
      }
      add_queries(rule, outcome.queries, outcome.target);
    }
  }

  void add_queries(const Json& rule, const std::vector<contracts::QueryCheck>& queries,
                   const contracts::QueryTarget& target) {
    const std::vector<std::string>& parts = target.binding.parts;
    for (const contracts::QueryCheck& query : queries) {
      // A measure is of all parts together, and is told of the first.
      if (query.kind != contracts::QueryCheck::Kind::rows && !parts.empty() &&
          parts.front() != file_.path) {
        continue;
      }
      add(rule, "contract.not-applied", [&] {
        Json report = contracts::check_query(host_, control_, query, target);
        contracts::set_severities(report, rules_, nullptr);
        return excused(std::move(report), rule, query.sql);
      });
    }
  }

  // Applies `max_failing`. `check` tells the rule's checks apart.
  Json excused(Json report, const Json& rule, const std::string& check) {
    tallies_[{&rule, check}].add(report);
    const auto whole = parts_.tallies.find({&rule, check});
    contracts::allow_failing_rows(report, rule,
                                  whole != parts_.tallies.end() ? &whole->second : nullptr);
    return report;
  }

  // That a required file is there says little if nothing could judge it, or it holds no data.
  void check_presence() {
    const auto required = std::ranges::find_if(
        rules_, [](const Json* rule) { return (*rule)["required"].is_true(); });
    if (required == rules_.end()) {
      return;
    }
    if (file_.verdict == Verdict::unchecked && !is_bound_) {
      Json report = not_applied("contract.not-applied", "the file is required, and was not judged",
                                "give it the extension of what it holds, or mend what stops its "
                                "check");
      contracts::set_severities(report, rules_, nullptr);
      record(report, **required);
    } else if (file_.verdict == Verdict::valid && lacks_rows()) {
      Json report = report_of(findings_as_json({contracts::no_rows()}));
      report.slot("facts").set("kind", "Required");
      contracts::set_severities(report, rules_, nullptr);
      drop_repeats(report);
      record(report, **required);
    }
  }

  bool lacks_rows() {
    // A larger file holds more than a header.
    constexpr uint64_t largest_without_rows = uint64_t{256} << 10U;
    if (file_.size > largest_without_rows || format_ == nullptr || !format_->offers("source")) {
      return false;
    }
    try {
      return host_.workers().run(lacks_rows_job, {file_.path, reading()}, control_);
    } catch (const WorkerFailure& failure) {
      file_.blame(failure.what());
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::timeout) {
        throw;
      }
      in_time_ = false;
    }
    return false;
  }

  Json check_typing(const Json& rule) {
    Json findings = contracts::check_typing(
        host_, control_, contracts::table_codes_of(rule, *format_), file_.path, options_.arguments);
    std::erase_if(findings.items(),
                  [&](const Json& finding) { return is_among(contract_["findings"], finding); });
    Json report = report_of(std::move(findings));
    report.slot("facts").set("kind", typing_kind);
    contracts::set_severities(report, rules_, nullptr);
    return report;
  }

  void add(const Json& rule, std::string_view failure_code, const std::function<Json()>& check) {
    const bool is_damaged = file_.verdict == Verdict::invalid;
    Json report;
    Json failure;
    try {
      control_.check();
      report = check();
      if (format_ != nullptr && report["facts"]["kind"].text() != typing_kind) {
        contracts::fail_what_was_left_out(report, *format_, rules_);
      }
      drop_repeats(report);
      if (file_.verdict != Verdict::valid) {
        failure = not_applied(failure_code, "the check saw only the parts that could be read",
                              "mend the file's structure, and check again");
      }
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::cancelled) {
        throw;
      }
      const bool is_late = error.kind() == Error::Kind::timeout;
      in_time_ = in_time_ && !is_late;
      if (!rule.has("origin") && failure_code == schema_failure && !is_damaged && !is_late) {
        file_.blame(error.what());
        return;
      }
      report = report_of(Json::array());
      failure = is_damaged ? not_applied(failure_code, "the file cannot be read in full",
                                         "mend its structure, and check again")
                           : not_applied(failure_code, without_subject(error.what(), file_.path));
    }
    if (!failure.is_null()) {
      contracts::set_severities(failure, rules_, nullptr);
      contracts::merge_into(report, failure);
    }
    record(report, rule);
  }

  void record(Json& report, const Json& rule) {
    if (server_ && !server_->table.empty()) {
      // Its path names the table already.
      for (Json& finding : report.slot("findings").items()) {
        finding.erase("member");
      }
    }
    Json& facts = report.slot("facts");
    if (rule.has("origin")) {
      for (Json& finding : report.slot("findings").items()) {
        finding.set("rule", rule["origin"]);
      }
      facts.set("rule", rule["origin"]);
    }
    if (host_.serves_client()) {
      // They would crowd the findings out of its budget.
      facts.erase("tests");
    }
    if (facts.has("kind")) {
      contract_.slot("checks").push(facts);
    }
    contracts::merge_into(contract_, report);
    is_bound_ = true;
  }

  // Reading the file again repeats what its validator, or another check, has said.
  void drop_repeats(Json& report) const {
    const auto is_known = [&](const Json& finding) {
      return is_about_reading(finding) &&
             (is_among(details_["findings"], finding) || is_among(contract_["findings"], finding));
    };
    for (const Json& finding : report["findings"].items()) {
      if (is_known(finding)) {
        Json& total = report.slot("finding_counts").slot(finding["severity"].text());
        total = total.count() - std::max<uint64_t>(finding["count"].count(), 1);
      }
    }
    std::erase_if(report.slot("findings").items(), is_known);
  }

  bool is_about_reading(const Json& finding) const {
    return finding["severity"].text() == "warning" ||
           (format_ != nullptr &&
            contains(format_->details["leaves_out"].strings(), finding["code"].text()));
  }

  void conclude() {
    contracts::move_raised_warnings(details_, contract_);
    file_.has_findings = !details_["findings"].items().empty();
    file_.set_contract(std::move(details_), std::move(contract_));
  }

  Host& host_;
  Control& control_;
  FileResult& file_;
  const InspectOptions& options_;
  RuleList rules_;
  const Parts& parts_;
  const Offering* format_; // null if unknown
  std::optional<Source> server_;
  Json details_;
  Json contract_ = report_of(Json::array());
  Tallies tallies_;
  bool is_bound_ = false;
  bool in_time_ = true;
};

// Returns false if the deadline came first.
bool apply_contract(Host& host, Control& control, FileResult& file, const InspectOptions& options,
                    const RuleList& rules, const Parts& parts) {
  Host& judge = unmasked_host(host);
  if (&judge == &host) {
    return FileContract(host, control, file, options, rules, parts).run();
  }
  FileResult masked = file;
  bool in_time = FileContract(judge, control, file, options, rules, parts).run();
  if (file.verdict == Verdict::error ||
      (file.contract != Contract::none && file.contract != Contract::kept)) {
    in_time = FileContract(host, control, masked, options, rules, parts).run() && in_time;
    file = fit_to_show(std::move(file), std::move(masked));
  }
  return in_time;
}

Parts parts_among(const std::vector<FileResult>& files, const contracts::Rules& rules) {
  Parts parts;
  for (const FileResult& file : files) {
    for (const Json* rule : rules.for_file(file.path)) {
      if ((*rule)["parts"].is_true()) {
        parts.paths[rule].push_back(file.path);
      }
    }
  }
  for (auto& [rule, paths] : parts.paths) {
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  }
  return parts;
}

// A rule names a connection as it would a file. If the caller names a table, the rules of others
// are left out.
RuleList rules_for(const Host& host, const contracts::Rules& rules, const FileResult& file) {
  const std::optional<Source> server =
      file.is_server ? server_source(host, file.path) : std::nullopt;
  RuleList matching = rules.for_file(server ? server->path : file.path);
  std::erase_if(matching, [&](const Json* rule) {
    return server && !server->table.empty() && rule->has("table") &&
           folded((*rule)["table"].text()) != folded(server->table);
  });
  return matching;
}

bool was_read(const FileResult& file) {
  return file.verdict != Verdict::error && file.verdict != Verdict::skipped;
}

// No part can be excused before the failing rows of all are known, so they are checked twice.
Tallies tally_parts(Host& host, Control& control, const std::vector<FileResult>& files,
                    const InspectOptions& options, const Parts& parts) {
  Tallies sums;
  std::mutex mutex;
  for (const auto& table : parts.paths) {
    if (!table.first->has("max_failing") || table.second.size() == 1) {
      continue;
    }
    parallel_for(files.size(), [&](uint64_t index, uint32_t) {
      if (!was_read(files[index]) || !std::ranges::binary_search(table.second, files[index].path)) {
        return;
      }
      FileResult part = files[index];
      FileContract trial(unmasked_host(host), control, part, options, RuleList{table.first}, parts);
      trial.run();
      const std::lock_guard lock(mutex);
      for (const auto& [check, tally] : trial.tallies()) {
        sums[check].rows += tally.rows;
        sums[check].failing += tally.failing;
      }
    });
  }
  return sums;
}

// The resources that only the rule's `sql` joins are not the schema's.
contracts::SchemaUse own_use(const Host& host, const Json& rule) {
  contracts::SchemaUse use = schema_use(host, rule);
  const sql::SqlText text(rule["sql"].text());
  std::erase_if(use.resources, [&](const auto& resource) { return text.mentions(resource.first); });
  return use;
}

} // namespace

void require_usable_contracts(Host& host, Control& control, const Json& arguments) {
  contracts::Rules(host.policy()).require_sense(host.catalog());
  for (const Json& rule : host.policy()["files"].items()) {
    try {
      if (rule.has("schema")) {
        host.workers().run(usable_schema_job, own_use(host, rule), control);
      } else if (const auto unused = own_use(host, rule).resources; !unused.empty()) {
        fail("`resources` names `{}`, which `sql` does not read", unused.begin()->first);
      }
      if (rule.has("sql")) {
        contracts::require_usable_sql(host, control, rule);
      }
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{}: {}", rule["origin"].text(), error.what()));
    }
  }
  if (const Json rule = callers_rule(arguments); !rule.is_null()) {
    host.workers().run(usable_schema_job, schema_use(host, rule), control);
  }
}

bool apply_contracts(Host& host, Control& control, std::vector<FileResult>& files,
                     const InspectOptions& options) {
  const Json own_rule = callers_rule(options.arguments);
  if (own_rule.is_null() && std::ranges::none_of(host.policy()["files"].items(), may_bind)) {
    return true;
  }
  const contracts::Rules rules(host.policy());
  Parts parts = parts_among(files, rules);
  parts.tallies = tally_parts(host, control, files, options, parts);
  std::atomic<bool> in_time = true;
  parallel_for(files.size(), [&](uint64_t index, uint32_t) {
    FileResult& file = files[index];
    RuleList matching = rules_for(host, rules, file);
    matching.push_back(&own_rule);
    if (was_read(file) &&
        std::ranges::any_of(matching, [](const Json* rule) { return may_bind(*rule); }) &&
        !apply_contract(host, control, file, options, matching, parts)) {
      in_time = false;
    }
  });
  return in_time;
}

} // namespace assay
