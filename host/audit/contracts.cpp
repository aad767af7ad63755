#include "audit/contracts.hpp"

#include "audit/excerpts.hpp"
#include "contracts/codes.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "contracts/schema_check.hpp"
#include "contracts/sql_check.hpp"
#include "os/parallel.hpp"
#include "policy/reading.hpp"
#include "workers/documents.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

using contracts::report_of;
using RuleList = std::vector<const Json*>;

// A caller's schema is a rule with no origin.
Json callers_rule(const Json& arguments) {
  const Json& path = arguments["schema_path"];
  Json rule;
  if (path.is_string()) {
    rule.set("schema", path);
    rule.set("real_path", path);
    rule.set("table", arguments["table"]);
    rule.set("formats", arguments["formats"]);
  }
  return rule;
}

schema::Author author_of(const Json& rule) {
  return rule.has("origin") ? schema::Author::policy : schema::Author::caller;
}

bool asserts_formats(const Json& rule) { return rule["formats"] != Json(false); }

Message usable_job(JobContext& context, Message request) {
  const Json& rule = request.body;
  contracts::require_usable(context, rule["real_path"].text(), asserts_formats(rule),
                            author_of(rule));
  return {};
}

Message schema_job(JobContext& context, Message request) {
  const Json& asked = request.body;
  const Json& rule = asked["rule"];
  const contracts::Binding binding{.path = asked["path"].text(),
                                   .reading = asked["reading"],
                                   .schema_path = rule["real_path"].text(),
                                   .author = author_of(rule),
                                   .table = rule["table"].text(),
                                   .formats = asserts_formats(rule),
                                   .shows_values = asked["excerpts"].is_true(),
                                   .is_sound = asked["is_sound"].is_true()};
  const Input input = context.open(binding.path);
  if (input.bytes().size() != asked["size"].count() ||
      input.status().modified_ns != asked["modified_ns"].integer()) {
    fail("the file changed while it was read; try again when nothing is writing to it");
  }
  const auto present = [&](const Input* text, const std::vector<Finding>& findings) {
    return binding.shows_values && text != nullptr
               ? findings_with_excerpts(context, *identify(context.catalog(), input).format, *text,
                                        binding.reading, findings)
               : findings_as_json(findings);
  };
  Json report = contracts::check_schema(context, input, binding, present);
  input.require_unchanged();
  return {std::move(report)};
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

bool asks_for_typing(const Json& rule) { return !contracts::typing_codes_of(rule).empty(); }

bool needs_typing(const Host& host, const FileResult& file, const Json& rule) {
  if (!asks_for_typing(rule)) {
    return false;
  }
  const Offering* format = find_named(host.catalog().formats(), file.format);
  return format != nullptr && format->offers("source");
}

// The contract of one file.
class Contracting {
public:
  Contracting(Host& host, Control& control, FileResult& file, const InspectOptions& options,
              RuleList rules)
      : host_(host), control_(control), file_(file), options_(options), rules_(std::move(rules)),
        details_(file.validation_text.empty() ? Json() : Json::parse_bytes(file.validation_text)) {}

  // Returns false if the deadline came first.
  bool run() {
    for (const Json* rule : rules_) {
      if (rule->has("schema")) {
        add(*rule, "schema.not-applied", [&] { return check_schema(*rule); });
      }
      if (rule->has("sql")) {
        add(*rule, "contract.not-applied", [&] { return check_sql(*rule); });
      }
    }
    for (const Json* rule : rules_) {
      if (needs_typing(host_, file_, *rule)) {
        add(*rule, "contract.not-applied", [&] { return check_typing(*rule); });
      }
    }
    if (file_.verdict != Verdict::error) {
      conclude();
    }
    return in_time_;
  }

private:
  Json check_schema(const Json& rule) {
    Json request = Json::object(
        {{"path", file_.path},
         {"size", file_.size},
         {"modified_ns", file_.modified_ns},
         {"is_sound", file_.verdict != Verdict::invalid},
         {"reading", ReadingRules(host_.policy(), options_.arguments).for_file(file_.path)},
         {"excerpts", options_.excerpts},
         {"rule", rule}});
    return host_.workers().run(schema_job, {std::move(request)}, control_).body;
  }

  Json check_sql(const Json& rule) {
    Json report = contracts::check_sql(host_, control_, rule, file_.path, options_.arguments);
    contracts::set_severities(report, rules_, nullptr);
    return report;
  }

  Json check_typing(const Json& rule) {
    Json findings = contracts::check_typing(host_, control_, contracts::typing_codes_of(rule),
                                            file_.path, options_.arguments);
    std::erase_if(findings.items(),
                  [&](const Json& finding) { return is_among(contract_["findings"], finding); });
    Json report = report_of(std::move(findings));
    report.slot("facts").set("kind", "Typing");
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
      drop_repeated_warnings(report);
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
      if (!rule.has("origin") && !is_damaged && !is_late) {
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
    attribute(report, rule);
    contracts::merge_into(contract_, report);
  }

  void attribute(Json& report, const Json& rule) {
    Json& facts = report.slot("facts");
    if (rule.has("origin")) {
      for (Json& finding : report.slot("findings").items()) {
        finding.set("rule", rule["origin"]);
      }
      facts.set("rule", rule["origin"]);
    }
    if (facts.has("kind")) {
      contract_.slot("checks").push(facts);
    }
  }

  // Reading the file again repeats what its validator, or another check, has said.
  void drop_repeated_warnings(Json& report) const {
    const auto is_known = [&](const Json& finding) {
      return finding["severity"].text() == "warning" &&
             (is_among(details_["findings"], finding) || is_among(contract_["findings"], finding));
    };
    Json& warnings = report.slot("finding_counts").slot("warning");
    for (const Json& finding : report["findings"].items()) {
      if (is_known(finding)) {
        warnings = warnings.count() - std::max<uint64_t>(finding["count"].count(), 1);
      }
    }
    std::erase_if(report.slot("findings").items(), is_known);
  }

  void conclude() {
    const Json& counts = contract_["finding_counts"];
    file_.contract = counts["error"].count() > 0       ? Contract::broken
                     : counts["unchecked"].count() > 0 ? Contract::unchecked
                     : counts["warning"].count() > 0   ? Contract::warned
                                                       : Contract::kept;
    Json& stored = details_.slot("contract");
    stored.set("valid", file_.contract == Contract::unchecked
                            ? Json()
                            : Json(file_.contract != Contract::broken));
    stored.update(contract_);
    file_.validation_text = details_.dump_bytes();
  }

  Host& host_;
  Control& control_;
  FileResult& file_;
  const InspectOptions& options_;
  RuleList rules_;
  Json details_;
  Json contract_ = report_of(Json::array());
  bool in_time_ = true;
};

} // namespace

void require_usable_contracts(Host& host, Control& control, const Json& arguments) {
  contracts::Rules(host.policy()).require_sense(host.catalog());
  for (const Json& rule : host.policy()["files"].items()) {
    try {
      if (rule.has("schema")) {
        host.workers().run(usable_job, {rule}, control);
      }
      if (rule.has("sql")) {
        contracts::require_usable_sql(host, control, rule["sql"].text());
      }
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{}: {}", rule["origin"].text(), error.what()));
    }
  }
  if (const Json rule = callers_rule(arguments); !rule.is_null()) {
    host.workers().run(usable_job, {rule}, control);
  }
}

bool apply_contracts(Host& host, Control& control, std::vector<FileResult>& files,
                     const InspectOptions& options) {
  const Json own_rule = callers_rule(options.arguments);
  if (own_rule.is_null() &&
      std::ranges::none_of(host.policy()["files"].items(), [](const Json& rule) {
        return contracts::binds(rule) || asks_for_typing(rule);
      })) {
    return true;
  }
  const contracts::Rules rules(host.policy());
  std::atomic<bool> in_time = true;
  parallel_for(files.size(), [&](uint64_t index, uint32_t) {
    FileResult& file = files[index];
    RuleList matching = rules.for_file(file.path);
    matching.push_back(&own_rule);
    const auto binds = [&](const Json* rule) {
      return contracts::binds(*rule) || needs_typing(host, file, *rule);
    };
    if (file.verdict != Verdict::error && file.verdict != Verdict::skipped &&
        std::ranges::any_of(matching, binds) &&
        !Contracting(host, control, file, options, std::move(matching)).run()) {
      in_time = false;
    }
  });
  return in_time;
}

} // namespace assay
