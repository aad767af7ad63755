#include "report/check_lines.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::report {
namespace {

bool agree(const Json& one, const Json& other) {
  return one.text().empty() || other.text().empty() || one == other;
}

bool is_of_check(const Json& finding, const Json& check) {
  return (!check.has("rule") || finding["rule"] == check["rule"]) &&
         agree(finding["member"], check["table"]);
}

bool is_of_test(const Json& finding, const Json& test) {
  if ((test["passed"].is_true() && test["failing_rows"].count() == 0) ||
      finding["code"] != test["code"] || !agree(finding["field"], test["field"])) {
    return false;
  }
  // One rule may have many queries, which only their words tell apart.
  const std::string& message = test["message"].text();
  return !contains({"contract.measure", "contract.sql"}, test["code"].text()) ||
         finding["message"].text().find(message.substr(0, message.rfind(" must be "))) !=
             std::string::npos;
}

std::string text_of(const Json& test) {
  const std::string field = '`' + test["field"].text() + '`';
  const std::string& message = test["message"].text();
  return test["field"].text().empty() || message.find(field) != std::string::npos
             ? message
             : fmt::format("{} {}", field, message);
}

class Lines {
public:
  Lines(const Json& contract, size_t first_finding, bool is_sound)
      : contract_(contract), findings_(contract["findings"].items()), is_taken_(findings_.size()),
        first_finding_(first_finding), is_sound_(is_sound) {}

  void add_test(const Json& check, const Json& test) {
    // Its findings may be past the limit of those that are listed.
    const Outcome failure = contract_["valid"] == Json(false) ? Outcome::failed : Outcome::warned;
    add(check, test, text_of(test), test["passed"].is_true() ? Outcome::passed : failure,
        [&](const Json& finding) { return is_of_test(finding, test); });
  }

  // One that does not list its tests, as a JSON Schema, takes the findings that are left.
  void add_whole(const Json& check) {
    add(check, check,
        std::string(
            trim(fmt::format("{} {}", check["kind"].text(), file_name(check["path"].text())))),
        Outcome::passed, [](const Json&) { return true; });
  }

  Json::Array take() { return std::move(lines_); }

private:
  template <typename Matches>
  void add(const Json& check, const Json& counts, const std::string& text, Outcome outcome,
           Matches matches) {
    Json examples = Json::array();
    Outcome gravest = Outcome::passed;
    for (size_t index = 0; index < findings_.size(); ++index) {
      const Json& finding = findings_[index];
      if (!is_taken_[index] && is_of_check(finding, check) && matches(finding)) {
        is_taken_[index] = true;
        examples.push(first_finding_ + index);
        gravest = std::min(gravest, outcome_of(finding));
      }
    }
    outcome = examples.items().empty() ? outcome : gravest;
    Json& line = lines_.emplace_back(Json::object(
        {{"outcome", outcome_name(is_sound_ ? outcome : std::min(outcome, Outcome::unjudged))},
         {"text", text},
         {"examples", std::move(examples)},
         {"table", check["table"].text()},
         {"rule", check["rule"].text()}}));
    if (counts.has("failing_rows")) {
      line.set("failing_rows", counts["failing_rows"]);
      line.set("rows", counts["rows"].count());
    }
  }

  const Json& contract_;
  const Json::Array& findings_;
  std::vector<bool> is_taken_;
  size_t first_finding_;
  bool is_sound_;
  Json::Array lines_;
};

} // namespace

Json::Array check_lines(const Json& contract, size_t first_finding, bool is_sound) {
  Lines lines(contract, first_finding, is_sound);
  for (const Json& check : contract["checks"].items()) {
    for (const Json& test : check["tests"].items()) {
      lines.add_test(check, test);
    }
  }
  for (const Json& check : contract["checks"].items()) {
    if (!check.has("tests")) {
      lines.add_whole(check);
    }
  }
  return lines.take();
}

} // namespace assay::report
