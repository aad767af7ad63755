#include "contracts/schema_check.hpp"

#include "base/reads.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "contracts/table_check.hpp"
#include "contracts/table_file.hpp"
#include "contracts/translation.hpp"
#include "loader/library.hpp"
#include "os/file_version.hpp"
#include "schema/effect.hpp"
#include "schema/file_check.hpp"
#include "workers/masked_text.hpp"

#include <assay/validator.h>

#include <algorithm>
#include <map>

namespace assay::contracts {
namespace {

using schema::Author;

// With neither, it is a JSON Schema.
struct SchemaFile {
  bool is_current() const {
    return version.still_holds_for(path) &&
           (!table || std::ranges::all_of(table->other_files, [](const auto& file) {
             return file.second.still_holds_for(file.first);
           }));
  }

  std::string path;
  os::FileVersion version;
  const Offering* own_format = nullptr;
  std::optional<TableContracts> table{};
};

SchemaFile read_schema_file(const JobContext& context, const SchemaUse& use) {
  const std::string& path = use.path;
  SchemaFile file{path, os::current_version(path)};
  try {
    const Offering* format = identify(context.catalog(), context.open(path)).format;
    if (format != nullptr && format->details.has("schema_language")) {
      file.own_format = format;
    } else {
      file.table = read_table_contracts(context, path, use.author);
    }
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    const bool named = std::string_view(error.what()).starts_with(path);
    throw Error(error.kind(),
                fmt::format("cannot use the schema {}{}", named ? "" : path + ": ", error.what()));
  }
  return file;
}

// A worker runs one job at a time, and the result lasts until the next call.
const SchemaFile& schema_file(const JobContext& context, const SchemaUse& use) {
  constexpr size_t most_kept = 64;
  static std::map<std::pair<std::string, Author>, SchemaFile> kept;
  if (const auto known = kept.find({use.path, use.author});
      known != kept.end() && known->second.is_current()) {
    job_reads().add(use.path);
    return known->second;
  }
  if (kept.size() >= most_kept) {
    kept.clear();
  }
  return kept.insert_or_assign({use.path, use.author}, read_schema_file(context, use))
      .first->second;
}

// Lets a plugin read what a schema may refer to.
class SchemaEnvironment final : public PluginEnvironment {
public:
  SchemaEnvironment(const JobContext& context, std::string schema_path, Author author)
      : context_(context), schema_path_(std::move(schema_path)), author_(author) {}

  const Catalog& catalog() const override { return context_.catalog(); }
  const Json& settings(std::string_view plugin) const override { return context_.settings(plugin); }
  size_t max_findings() const override { return context_.max_findings(); }
  bool advance(uint64_t bytes) const override { return context_.advance(bytes); }
  bool may_read(const std::string& path) const override {
    return path == schema_path_ || may_refer_to(context_, author_, path);
  }

private:
  const JobContext& context_;
  std::string schema_path_;
  Author author_;
};

// A format's validator, run with a schema in that format's own language.
struct OwnCheck {
  OwnCheck(const JobContext& context, const Offering& format, const Input& input, Json options,
           const std::string& schema_path, Author author)
      : environment(context, schema_path, author), reading(std::move(options)),
        call(environment, format, input, reading) {
    reading.set("schema", schema_path);
    call.finish(load_table<assay_validator>(context.catalog(), format, ASSAY_VALIDATOR_ID)
                    .validate(call.abi()));
  }

  SchemaEnvironment environment;
  Json reading;
  PluginCall call;
};

Json report_of_call(PluginCall& call, const std::vector<const Json*>& rules,
                    const Presenter& present) {
  Json report =
      report_of(present(&call.input(), call.findings().located(call.input())), call.findings());
  set_severities(report, rules, &call.findings());
  // What stands for the faults past the limit is worth a line only if no error is listed.
  if (Json::Array& listed = report.slot("findings").items();
      listed.size() > 1 && listed.front()["code"].text() != schema::further_faults_code) {
    std::erase_if(listed, [](const Json& finding) {
      return finding["code"].text() == schema::further_faults_code;
    });
  }
  return report;
}

// The host cannot tell which values such a schema tests.
void refuse_masked_values(const JobContext& context, const Offering& format, const Input& input,
                          const Json& reading) {
  if (context.mask().empty()) {
    return;
  }
  const PluginCall decoding(context, format, input, reading);
  const auto text = MaskedText::of(context, &format, decoding.input(), reading);
  if (!text || text->touches_masked(0, UINT64_MAX)) {
    refuse("Refused: the file has fields that are masked as personal data, and a caller's {} could "
           "test them; the owner can bind the schema in a [[files]] rule of the policy",
           format.details["schema_language"].text());
  }
}

Json check_document(const JobContext& context, const Offering& format, const Input& input,
                    const Binding& binding, const Presenter& present) {
  const Rules rules(context.policy());
  const Offering* own_format = schema_file(context, binding.schema).own_format;
  if (own_format == nullptr) {
    PluginCall call(context, format, input, binding.reading);
    const Json facts =
        schema::check_file(context, format, call, as_written(binding.reading), binding.schema.path,
                           binding.schema.formats, binding.schema.author);
    if (facts["documents"].count() == 0 && !call.findings().has_faults() &&
        format.details["records"].is_true()) {
      call.findings().add({.severity = Severity::unchecked,
                           .code = "schema.not-applied",
                           .message = "the file has no record to check against the schema",
                           .help = "check that the export finished"});
    }
    Json report = report_of_call(call, rules.for_file(binding.path), present);
    report.set("facts", facts).set("kind", "JSON Schema");
    return report;
  }
  const std::string& language = own_format->details["schema_language"].text();
  if (own_format != &format) {
    fail("it is {}, and an {} applies only to {}", format.name, language, own_format->name);
  }
  if (binding.schema.author == Author::caller) {
    refuse_masked_values(context, format, input, binding.reading);
  }
  OwnCheck check(context, format, input, binding.reading, binding.schema.path,
                 binding.schema.author);
  Json report = report_of_call(check.call, rules.for_file(binding.path), present);
  report.slot("facts").set("kind", language);
  return report;
}

std::vector<SchemaOutcome> check_tables(const JobContext& context, Binding binding,
                                        const TableContracts& contracts, const Presenter& present) {
  binding.reading = contracts.reading_for(binding);
  const auto file =
      TableFile::open(context, binding.path, binding.reading, !binding.schema.table.empty());
  std::vector<SchemaOutcome> outcomes;
  for (const Subject& subject : contracts.subjects(binding, file->tables())) {
    const TableContract& contract = *subject.contract;
    Binding whole = contracts.completed(binding, contract);
    // Each sheet of a workbook may have its own dialect.
    whole.reading = contract.reading;
    whole.reading.update(binding.reading);
    const auto sheet = whole.reading.members().size() == binding.reading.members().size()
                           ? nullptr
                           : TableFile::open(context, binding.path, whole.reading);
    Json report = check_table(context, whole, sheet ? *sheet : *file, subject, present);
    outcomes.push_back(
        outcome_of(context, contracts, contract, std::move(whole), std::move(report)));
    outcomes.back().target.is_only_table = file->tables().size() == 1;
  }
  return outcomes;
}

} // namespace

SchemaOutcome outcome_of(const JobContext& context, const TableContracts& contracts,
                         const TableContract& contract, Binding binding, Json report) {
  std::vector<Finding> remarks = contract.remarks;
  for (const std::string& warning : contract.schema.warnings) {
    remarks.push_back(
        {.severity = Severity::warning, .code = "schema.no-effect", .message = warning});
  }
  if (report["facts"]["rows"] == Json(0)) {
    remarks.push_back(no_rows());
  }
  Json listed = Json::array();
  for (const Finding& remark : remarks) {
    listed.push(remark.to_json());
  }
  merge_into(report, report_of(std::move(listed)));
  set_severities(report, Rules(context.policy()).for_file(binding.path), nullptr);
  report.slot("facts").set("kind", contracts.kind);
  const std::string table = report["facts"]["table"].text();
  SchemaOutcome outcome{std::move(report)};
  if (!table.empty() && !contract.queries.empty()) {
    outcome.queries = contract.queries;
    outcome.target = {.binding = std::move(binding), .table = table, .names = contract.names};
  }
  return outcome;
}

const TableContracts* table_contracts(const JobContext& context, const SchemaUse& use) {
  const std::optional<TableContracts>& contracts = schema_file(context, use).table;
  return contracts ? &*contracts : nullptr;
}

void require_usable(const JobContext& context, const SchemaUse& use) {
  const SchemaFile& file = schema_file(context, use);
  if (file.own_format != nullptr) {
    const Input nothing = Input::from_bytes("", use.path);
    const OwnCheck check(context, *file.own_format, nothing, {}, use.path, use.author);
  } else if (!file.table) {
    // With its formats, as turning those off is no mistake.
    if (const auto reason = schema::why_it_tests_nothing(
            schema::file_schema(context, use.path, true, use.author))) {
      fail("cannot use the schema {}: {}", use.path, *reason);
    }
  }
  if (!file.table && !use.table.empty()) {
    fail("`table` has no effect, as {} is no Table Schema; leave it out", use.path);
  }
  if (file.table && file.table->tables.size() > 1 && !use.table.empty()) {
    file.table->require_table(use.table);
  }
  for (const auto& [resource, pattern] : use.resources) {
    if (!file.table || !file.table->refers_to(resource)) {
      fail("`resources` names `{}`, to which no foreign key of {} refers", resource, use.path);
    }
  }
}

std::vector<SchemaOutcome> check_schema(const JobContext& context, const Input& input,
                                        const Binding& binding, const Presenter& present) {
  const Offering* format = identify(context.catalog(), input).format;
  if (format == nullptr || !format->offers("validator")) {
    fail("its format is unknown, so no schema can be applied; give it the extension of what it "
         "holds, or use --as for standard input");
  }
  std::vector<SchemaOutcome> outcomes;
  if (const TableContracts* contracts = table_contracts(context, binding.schema)) {
    if (!TableFile::holds_tables(format)) {
      fail("it is {}, which holds no table for a Table Schema", format->name);
    }
    outcomes = check_tables(context, binding, *contracts, present);
  } else if (binding.is_sound) {
    outcomes.push_back({check_document(context, *format, input, binding, present)});
  } else {
    fail("the file cannot be read in full");
  }
  for (SchemaOutcome& outcome : outcomes) {
    outcome.report.slot("facts").set("path", binding.schema.path);
  }
  return outcomes;
}

} // namespace assay::contracts
