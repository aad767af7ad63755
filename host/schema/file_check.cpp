#include "schema/file_check.hpp"

#include "base/text.hpp"
#include "masks/pseudonymizer.hpp"
#include "schema/advice.hpp"
#include "schema/effect.hpp"
#include "schema/stream.hpp"
#include "schema/uri.hpp"
#include "workers/documents.hpp"

namespace assay::schema {
namespace {

constexpr size_t longest_name = 200;

// Keys within a masked value are part of it. Keys of any length may come from the input.
void make_fit_to_show(Violation& violation, const Mask& mask) {
  std::string path;
  bool inside = false;

  const std::vector<std::string> steps = split(violation.path, '/');
  for (size_t at = 1; at < steps.size(); ++at) {
    path.append("/").append(inside ? Mask::placeholder
                                   : cut_to_bytes(without_spans(mask, steps[at]), longest_name));
    inside = inside || mask.rule_for(pointer_key(steps[at])) == Mask::Rule::hide;
  }
  violation.path = std::move(path);
  violation.name =
      std::string(inside && violation.names_member()
                      ? Mask::placeholder
                      : cut_to_bytes(without_spans(mask, violation.name), longest_name));
}

// "schema.min-length" for minLength.
std::string code_of(std::string_view keyword) {
  std::string code = "schema.";
  for (const char letter : keyword.substr(0, keyword.find(' '))) {
    code += letter < 'a' ? '-' + ascii_lower({&letter, 1}) : std::string(1, letter);
  }
  return code;
}

Finding finding_for(Violation violation, const Mask& mask) {
  make_fit_to_show(violation, mask);
  const Json error = violation.to_json();
  std::string message = fmt::format("{}: {}", error["path"].text(), error["message"].text());
  if (violation.names_member()) {
    message += fmt::format(" ('{}')", violation.name);
  } else if (violation.keyword == "type") {
    message += fmt::format(", found {}", kind_name(violation.found));
  }
  if (!violation.choice.empty()) {
    message += fmt::format(", in the closest alternative of {}", violation.choice);
  }
  return {.code = code_of(violation.keyword),
          .message = std::move(message),
          .help = fmt::format("{} (schema: {})", suggestion_for(error), violation.schema_path()),
          .offset = violation.offset};
}

Judgement judge_documents(const JobContext& context, Reading& reading, const Schema& schema,
                          const DocumentMask* mask) {
  const Evaluator evaluator(schema, {.limit = context.max_findings(), .closest_only = true});
  try {
    Judgement judgement = judge(reading, evaluator, schema.root(), {mask});
    // An empty file must not pass for one that has all that the schema requires.
    if (judgement.documents == 0 && !reading.has_records()) {
      const Json nothing;
      judgement.account = evaluator.account(schema.root(), flatten(nothing).front());
    }
    return judgement;
  } catch (const MaskedValueTested& tested) {
    tested.explain(context.mask());
  }
}

} // namespace

Json check_file(const JobContext& context, const Offering& format, PluginCall& validated,
                Json reading, const std::string& schema_path, bool formats, Author author) {
  // The policy's own schema may test masked values, but its findings name keys.
  const DocumentMask mask(context, format, validated.input(), reading);
  const Schema schema = file_schema(context, schema_path, formats, author);
  Json facts = Json::object({{"path", schema_path}, {"draft", schema.draft()}, {"documents", 0}});
  Findings& findings = validated.findings();
  for (const std::string& warning : schema.warnings()) {
    findings.add({.severity = Severity::warning, .code = "schema.no-effect", .message = warning});
  }

  reading.erase("encoding");
  Reading documents(context, format, validated.input(), reading);
  const bool is_sound = findings.total(Severity::error) == 0;
  const Judgement judgement = is_sound
                                  ? judge_documents(context, documents, schema,
                                                    masked_keys(context, author) ? &mask : nullptr)
                                  : Judgement{};
  for (Finding& finding : documents.call().findings().located(validated.input())) {
    findings.add(std::move(finding));
  }
  if (!is_sound || documents.is_damaged()) {
    findings.add({.severity = Severity::unchecked,
                  .code = "schema.not-applied",
                  .message = "the schema was not applied, as the file cannot be read in full",
                  .help = "mend the other findings, and check again"});
    return facts;
  }

  report_idle_schema(schema.root(), judgement.kinds, format.details, findings);
  const Account& account = judgement.account;
  for (const Violation& violation : account.kept) {
    Finding finding = finding_for(violation, context.mask());
    if (documents.has_records() && violation.path.empty() && violation.keyword == "type") {
      finding.help += "; the schema applies to each record, not to the whole file";
    }
    findings.add(std::move(finding));
  }
  // With no place, this comes after as many findings as are ever kept.
  if (account.total > account.kept.size()) {
    findings.add({.code = std::string(further_faults_code),
                  .message = "there are more faults than limits.max_findings lets be told apart",
                  .count = account.total - account.kept.size()});
  }
  facts.set("documents", judgement.documents);
  return facts;
}

} // namespace assay::schema
