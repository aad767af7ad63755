#include "check/restating.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

bool counts(const Json& report, const char* severity) {
  return report["finding_counts"][severity].count() > 0;
}

Contract contract_after(Contract before, const Json& report) {
  if (counts(report, "error")) {
    return Contract::broken;
  }
  if (counts(report, "unchecked")) {
    return Contract::unchecked;
  }
  if (!report["findings"].items().empty()) {
    return Contract::warned;
  }
  return before == Contract::warned || before == Contract::kept ? Contract::kept : Contract::none;
}

} // namespace

void keep_findings(Json& report, Json::Array kept) {
  for (size_t index = 0; index < kept.size(); ++index) {
    if (const Json& finding = report["findings"].items().at(index); kept[index].is_null()) {
      const uint64_t count = std::max<uint64_t>(finding["count"].count(), 1);
      Json& total = report.slot("finding_counts").slot(finding["severity"].text());
      total = total.count() - std::min(total.count(), count);
    }
  }
  std::erase(kept, Json());
  report.set("findings", std::move(kept));
}

void restate(FileResult& file, Json details) {
  file.has_findings = !details["findings"].items().empty();
  if (file.verdict != Verdict::valid && !counts(details, "error")) {
    file.verdict = Verdict::unchecked;
    for (const char* key : {"error", "line", "column", "position"}) {
      details.erase(key);
    }
  }
  file.contract = contract_after(file.contract, details["contract"]);
  if (file.contract == Contract::none) {
    details.erase("contract");
  } else {
    details.slot("contract")
        .set("valid", file.contract == Contract::unchecked
                          ? Json()
                          : Json(file.contract != Contract::broken));
  }
  file.validation_text = details.dump_bytes();
}

void warn_of_schemas_once(std::vector<FileResult>& files) {
  constexpr std::string_view code = "schema.no-effect";
  std::set<std::string> given;
  for (FileResult& file : files) {
    if (file.validation_text.find(code) == std::string::npos) {
      continue;
    }
    Json details = Json::parse_bytes(file.validation_text);
    const Json& checks = details["contract"]["checks"];
    Json::Array kept = details["contract"]["findings"].items();
    for (Json& finding : kept) {
      const auto check = std::ranges::find_if(checks.items(), [&](const Json& each) {
        return each.has("path") && (!each.has("rule") || each["rule"] == finding["rule"]);
      });
      if (finding["code"].text() == code && finding["severity"].text() == "warning" &&
          check != checks.items().end() &&
          !given.insert((*check)["path"].text() + '\n' + finding["message"].text()).second) {
        finding = Json();
      }
    }
    if (std::ranges::any_of(kept, &Json::is_null)) {
      keep_findings(details.slot("contract"), std::move(kept));
      restate(file, std::move(details));
    }
  }
}

} // namespace assay
