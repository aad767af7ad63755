#include "schema/inline_jobs.hpp"

#include "base/text.hpp"
#include "loader/edits.hpp"
#include "loader/library.hpp"
#include "schema/service.hpp"
#include "schema/store.hpp"
#include "schema/stream.hpp"

#include <assay/plugin.hpp>
#include <assay/validator.h>

namespace assay::schema {
namespace {

// No error takes fewer bytes of a result.
constexpr size_t smallest_error = 80;
constexpr size_t max_notes = 50;

Json failure(std::string_view code, std::string_view message, Json details) {
  return Json::object(
      {{"error",
        Json::object({{"code", code}, {"message", message}, {"details", std::move(details)}})}});
}

template <Json (*Work)(const JobContext&, const Schema&, const Json& instance)>
Json answer(JobContext& context, const InlineRequest& request) {
  try {
    const Schema schema = inline_schema(context, request.schema, request.formats);
    Json data = Work(context, schema, request.instance);
    for (const std::string& warning : schema.warnings()) {
      data.slot("warnings").push(warning);
    }
    return data;
  } catch (const BadSchema& error) {
    return failure("INVALID_INPUT", error.what(), Json::object({{"schemaError", true}}));
  }
}

// Some clients send an object as its JSON text.
bool holds_container(const Json& instance) {
  const std::string_view text = trim(instance.text());
  if (!text.starts_with('{') && !text.starts_with('[')) {
    return false;
  }
  try {
    return !Json::parse(text).is_null();
  } catch (const Error&) {
    return false;
  }
}

Json validate(const JobContext& context, const Schema& schema, const Json& instance) {
  const size_t limit = context.policy()["limits.result_bytes"].count() / smallest_error;
  const Account account =
      Evaluator(schema, {.limit = limit}).account(schema.root(), flatten(instance).front());
  Json data = Json::object({{"valid", account.total == 0}, {"error_count", account.total}});
  Json& errors = data.set("errors", Json::array());
  for (const Violation& violation : account.kept) {
    errors.push(violation.to_json());
  }
  if (holds_container(instance)) {
    data.slot("warnings")
        .push("`instance` is a string that holds a JSON object or array, and was judged as a "
              "string; send the value itself, without quotes");
  }
  return data;
}

std::string placed(uint64_t line, uint64_t column, std::string_view text) {
  return line == 0 ? std::string(text) : fmt::format("line {}, column {}: {}", line, column, text);
}

std::vector<std::string> findings_of(PluginCall& call) {
  std::vector<std::string> texts;
  for (const Finding& finding : call.findings().located(call.input())) {
    texts.push_back(placed(finding.line, finding.column,
                           finding.message + (finding.help.empty() ? "" : "; " + finding.help)));
  }
  return texts;
}

// One strategy run on a text, with all of its edits applied.
class TextRepair {
public:
  TextRepair(const JobContext& context, std::string_view strategy, std::string_view text)
      : context_(context), strategy_(strategy_named(context.catalog(), strategy)),
        input_(Input::from_bytes(text, "instance.json")), lines_(input_),
        call_(context, strategy_, input_, no_options_) {}

  PluginCall& call() { return call_; }

  // Nothing if the text is beyond repair; the call's findings say why.
  std::optional<std::string> run() {
    std::string text;
    if (!apply_edits(
            context_.catalog(), strategy_, call_, [&](std::string_view piece) { text += piece; },
            [&](const assay_edit& edit) { note_edit(edit); })) {
      return std::nullopt;
    }
    return text;
  }

  // The first few of all edits, and of those whose meaning is not certain.
  struct Notes {
    void add(std::string note) {
      if (count++ < max_notes) {
        first.push_back(std::move(note));
      }
    }
    std::vector<std::string> listed() const {
      std::vector<std::string> texts = first;
      if (count > first.size()) {
        texts.push_back(fmt::format("and {} more", with_commas(count - first.size())));
      }
      return texts;
    }

    std::vector<std::string> first;
    uint64_t count = 0;
  } notes, doubts;

private:
  static const Offering& strategy_named(const Catalog& catalog, std::string_view name) {
    const Offering* strategy = find_named(catalog.repairs(), name);
    if (strategy == nullptr) {
      fail("no plugin offers the {} repair; reinstall Assay's bundled plugins", name);
    }
    return *strategy;
  }

  void note_edit(const assay_edit& edit) {
    lines_.advance_to(edit.begin);
    std::string note = placed(lines_.line(), lines_.column(), sdk::view(edit.reason));
    if (edit.kind != ASSAY_EDIT_SYNTAX) {
      doubts.add((edit.kind == ASSAY_EDIT_GUESS ? "a guess at " : "a loss at ") + note);
    }
    notes.add(std::move(note));
  }

  const JobContext& context_;
  const Offering& strategy_;
  const Json no_options_;
  Input input_;
  LineCounter lines_;
  PluginCall call_;
};

Json parse_failure(const std::vector<std::string>& reasons) {
  return failure("PARSE_ERROR", "the text cannot be made into JSON: " + reasons.at(0),
                 Json::object({{"parseErrors", reasons}}));
}

// Adds the validator's warnings, such as of a repeated key, to `warnings`.
Json read_repaired(const JobContext& context, std::string_view text, Json& warnings) {
  const Offering& format = json_format(context.catalog());
  const Input input = Input::from_bytes(text, "the repaired text");
  const Json no_options;
  Reading reading(context, format, input, no_options);
  Json repaired = read_document(reading);
  reading.call().finish(load_table<assay_validator>(context.catalog(), format, ASSAY_VALIDATOR_ID)
                            .validate(reading.call().abi()));
  for (const Finding& finding : reading.call().findings().located(input)) {
    if (!contains(warnings.strings(), finding.message)) {
      warnings.push(finding.message);
    }
  }
  return repaired;
}

Json repair(const JobContext& context, const Schema& schema, const Json& instance) {
  TextRepair syntax(context, "json_syntax",
                    instance.is_string() ? instance.text() : instance.dump_bytes());
  const auto parsable = syntax.run();
  if (!parsable) {
    return parse_failure(findings_of(syntax.call()));
  }
  Json::Array changes;
  TextRepair shape(context, "json_schema", *parsable);
  Service service(context, shape.call(), schema);
  service.list_changes_in(changes);
  service.ask_for_optional_defaults();
  const auto mended = shape.run();
  if (!mended) {
    return parse_failure(findings_of(shape.call()));
  }

  Json warnings = syntax.doubts.listed();
  Json repaired = read_repaired(context, *mended, warnings);
  if (!is_utf8(repaired.dump_bytes())) {
    return parse_failure({"a string holds half of a surrogate pair, which a result cannot carry; "
                          "complete or remove that \\u escape"});
  }
  const Account account = Evaluator(schema, {.limit = 1, .closest_only = true})
                              .account(schema.root(), flatten(repaired).front());
  if (account.total > 0) {
    const Json first = account.kept.front().to_json();
    warnings.push(fmt::format("the result still fails validation, with {} that no safe repair "
                              "mends; the first: {} {}. validate_json lists them all",
                              counted(account.total, "error"), first["path"].text(),
                              first["message"].text()));
  }
  Json data;
  data.set("repaired", std::move(repaired));
  data.set("valid", account.total == 0);
  data.set("changes", std::move(changes));
  if (syntax.notes.count > 0) {
    data.set("parseErrors", syntax.notes.listed());
  }
  data.set("warnings", std::move(warnings));
  return data;
}

} // namespace

const InlineJob validate_job{"validate_json", answer<validate>};
const InlineJob repair_job{"repair_json", answer<repair>};

} // namespace assay::schema
