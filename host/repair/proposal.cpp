#include "repair/proposal.hpp"

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "check/inspection.hpp"
#include "contracts/report.hpp"
#include "loader/edits.hpp"
#include "loader/format_options.hpp"
#include "os/parallel.hpp"
#include "os/writing.hpp"
#include "policy/reading.hpp"
#include "repair/edit_list.hpp"
#include "schema/file_check.hpp"
#include "schema/service.hpp"
#include "schema/store.hpp"
#include "workers/host.hpp"

#include <assay/plugin.hpp>

namespace assay {
namespace {

constexpr size_t block_size = size_t{1} << 20U;

struct RepairRequest {
  std::string path;
  std::string strategy;    // empty for the usual one
  std::string schema_path; // empty for none
  Json reading;            // the caller's options
  os::Descriptor output;
};

bool converts(const Offering& strategy) { return strategy.details["converts"].is_true(); }

bool mends(const Offering& strategy, const Offering& format) {
  return converts(strategy) ? format.details["text"].is_true()
                            : contains(strategy.details["formats"].strings(), format.name);
}

bool is_in_other_encoding(const Json& reading) {
  return reading.has("encoding") && ascii_lower(reading["encoding"].text()) != "utf-8";
}

// Converting twice, or reading the result in the old encoding, would garble it without a fault.
void require_fit_encoding(const JobContext& context, const Offering& strategy, const Input& input,
                          const Json& reading) {
  const std::string& encoding = reading["encoding"].text();
  if (!converts(strategy)) {
    if (is_in_other_encoding(reading)) {
      refuse("{}: repairs work on UTF-8, and this file is read as {}; convert it first, with the "
             "strategy to_utf8",
             input.name(), encoding);
    }
    return;
  }
  if (!is_in_other_encoding(reading)) {
    fail("the {} repair needs the encoding that the file has now, which is never guessed; name it "
         "(--encoding, or the encoding argument)",
         strategy.name);
  }
  if (is_in_other_encoding(ReadingRules(context.policy(), {}).for_file(input.name()))) {
    refuse("{}: a [[files]] rule names its encoding, and would misread it once it is converted; "
           "take `encoding` out of the rule, and give it to this repair",
           input.name());
  }
  const std::string_view bytes = input.bytes();
  if (!is_ascii(bytes) && bytes.find('\0') == std::string_view::npos && is_utf8(bytes)) {
    refuse("{}: it is UTF-8 already, and converting it from {} would garble it; leave it as it is",
           input.name(), encoding);
  }
}

// With none named: the one that converts if an encoding is named, the one that takes a schema if
// there is one, a lossless one for a valid file, and otherwise one that mends.
const Offering& choose_strategy(const JobContext& context, const Offering& format,
                                const Input& input, const RepairRequest& request,
                                const Json& reading) {
  const std::string& named = request.strategy;
  const bool has_schema = !request.schema_path.empty();
  const bool is_valid =
      named.empty() && inspect(context, input, {.hash = false}, reading).verdict == Verdict::valid;
  std::vector<std::string> names;
  const Offering* chosen = nullptr;
  for (const Offering& strategy : context.catalog().repairs()) {
    if (!mends(strategy, format)) {
      continue;
    }
    names.push_back(strategy.name);
    const bool suits = converts(strategy) == is_in_other_encoding(reading) &&
                       strategy.details["needs_schema"].is_true() == has_schema &&
                       (chosen == nullptr || strategy.details["lossless"].is_true() == is_valid);
    if (named.empty() ? suits : strategy.name == named) {
      chosen = &strategy;
    }
  }
  if (chosen == nullptr) {
    const std::string wanted = !named.empty() ? fmt::format("named `{}` ", named)
                               : has_schema   ? "by a schema "
                                              : "";
    fail("{}: no repair {}applies to {} files{}{}", input.name(), wanted, format.name,
         names.empty() ? "" : "; the strategies are ", join(names, ", "));
  }
  if (chosen->details["needs_schema"].is_true() != has_schema) {
    fail("the {} repair {}", chosen->name,
         has_schema ? "takes no schema; leave it out"
                    : "needs a schema (--schema, or schema_path)");
  }
  return *chosen;
}

// Gathers small pieces into blocks.
class Spool {
public:
  explicit Spool(const os::Descriptor& file) : file_(file) {}

  uint64_t size() const { return written_ + block_.size(); }
  void add(std::string_view piece) {
    if (block_.size() + piece.size() > block_size) {
      flush();
    }
    if (piece.size() > block_size) {
      write(piece);
    } else {
      block_ += piece;
    }
  }
  void flush() {
    write(block_);
    block_.clear();
  }

private:
  void write(std::string_view bytes) {
    os::write_at(file_, written_, bytes, "the repaired text, in the temporary folder");
    written_ += bytes.size();
  }

  const os::Descriptor& file_;
  uint64_t written_ = 0;
  std::string block_;
};

EditList write_repaired(const JobContext& context, const Offering& strategy, const Input& input,
                        const RepairRequest& request, const Json& reading) {
  PluginCall call(context, strategy, input, reading);
  std::optional<schema::Service> service;
  if (!request.schema_path.empty()) {
    service.emplace(context, call, schema::file_schema(context, request.schema_path, true),
                    schema::masked_keys(context, schema::Author::caller));
  }
  Spool spool(request.output);
  EditList edits(context.max_findings());
  if (!apply_edits(
          context.catalog(), strategy, call, [&](std::string_view piece) { spool.add(piece); },
          [&](const assay_edit& edit) { edits.add(edit, spool.size()); })) {
    const Finding first = call.findings().located(call.input()).front();
    refuse("{}: {} cannot mend it: {}{}{}", input.name(), strategy.name, first.summary(),
           first.help.empty() ? "" : "; ", first.help);
  }
  spool.flush();
  return edits;
}

// A hash of all that the format's reader finds in the input, apart from where.
std::string meaning_of(const JobContext& context, const Offering& format, const Input& input,
                       const Json& reading) {
  PluginCall call(context, format, input, reading);
  Sha256 hash;
  std::string batch;
  read_events(context.catalog(), format, call, [&](std::span<const assay_event> events) {
    batch.clear();
    for (const assay_event& event : events) {
      // 0xFF is in no UTF-8 text.
      (batch += static_cast<char>(event.kind)) += sdk::view(event.key);
      ((batch += '\xFF') += sdk::view(event.text)) += '\xFF';
    }
    hash.add(batch);
  });
  return call.findings().has_faults() ? "" : hash.hex();
}

void require_same_meaning(const JobContext& context, const Offering& format,
                          const Offering& strategy, std::array<const Input*, 2> inputs,
                          const Json& reading) {
  std::array<std::string, 2> meanings;
  parallel_for(2, [&](uint64_t side, uint32_t) {
    meanings.at(side) = meaning_of(context, format, *inputs.at(side), reading);
  });
  if (meanings[0].empty() || meanings[0] != meanings[1]) {
    refuse("{}: after {} its values would not read back the same, so it is left as it is",
           inputs[0]->name(), strategy.name);
  }
}

// A repair by a schema mends what it safely can, so its result may still break the schema.
Json contract_of(const JobContext& context, const Offering& format, const Input& repaired,
                 const Json& reading, const std::string& schema_path) {
  PluginCall call(context, format, repaired, reading);
  schema::check_file(context, format, call, reading, schema_path, true, schema::Author::caller);
  Json report =
      contracts::report_of(findings_as_json(call.findings().located(repaired)), call.findings());
  report.set("valid", !call.findings().has_faults());
  return report;
}

RepairSummary propose(JobContext& context, const RepairRequest& request) {
  const Input input = context.open(request.path, request.reading["as"].text());
  Json reading = ReadingRules(context.policy(), request.reading).for_file(input.name());
  if (input.is_unpacked()) {
    refuse("{}: repairs do not work on a compressed file; unpack it first", input.name());
  }
  const Offering* format = identify(context.catalog(), input).format;
  if (format == nullptr) {
    fail("{}: its format is unknown, so no repair applies; give it the extension of what it holds",
         input.name());
  }
  require_options_taken({format}, request.reading, input.name());
  const Offering& strategy = choose_strategy(context, *format, input, request, reading);
  require_fit_encoding(context, strategy, input, reading);
  const EditList edits = write_repaired(context, strategy, input, request, reading);

  Input repaired = Input::from_descriptor(request.output.duplicate(), input.name());
  repaired.set_format(input.format());
  reading.erase("encoding");
  const FileResult result = inspect(context, repaired, {.facts = true}, reading);
  // Other repairs can only follow a conversion, so it may leave faults for them.
  if (result.verdict != Verdict::valid && !converts(strategy)) {
    refuse("{}: after {} it would still not be valid ({}), so it is left as it is", input.name(),
           strategy.name, result.validation()["error"].text());
  }
  const std::string original_sha256 = sha256_of(context, input);
  if (result.sha256 != original_sha256 && strategy.details["lossless"].is_true()) {
    require_same_meaning(context, *format, strategy, {&input, &repaired}, reading);
  }
  RepairSummary summary{.path = input.name(),
                        .strategy = strategy.name,
                        .original_sha256 = original_sha256,
                        .final_sha256 = result.sha256,
                        .edit_counts = edits.counts(),
                        .validation = result.validation(),
                        .edits = edits.shown(context, *format, reading, input, repaired)};
  if (!request.schema_path.empty()) {
    summary.validation.set("contract",
                           contract_of(context, *format, repaired, reading, request.schema_path));
  }
  input.require_unchanged();
  return summary;
}

const Job propose_job{"propose_repair", propose};

} // namespace

Json RepairSummary::to_json() const {
  Json counts;
  for (size_t kind = 0; kind < edit_kinds.size(); ++kind) {
    counts.set(edit_kinds.at(kind), edit_counts.at(kind));
  }
  return Json::object({{"path", path},
                       {"strategy", strategy},
                       {"changed", changes_file()},
                       {"original_sha256", original_sha256},
                       {"final_sha256", final_sha256},
                       {"validation", validation},
                       {"edit_counts", counts},
                       {"edits", edits}});
}

bool leaves_faults(const Json& summary) {
  return summary["validation"]["valid"] == Json(false) ||
         summary["validation"]["contract"]["valid"] == Json(false);
}

Proposal propose_repair(Host& host, Control& control, const std::string& path,
                        const Json& arguments) {
  RepairRequest request{path, arguments["strategy"].text(), arguments["schema_path"].text(),
                        reading_arguments(arguments), os::scratch_file()};
  RepairSummary summary = host.workers().run(propose_job, request, control);
  return {std::move(summary), std::move(request.output)};
}

} // namespace assay
