#include "filters/reading.hpp"

#include "base/text.hpp"
#include "masks/text_file_masker.hpp"
#include "policy/reading.hpp"
#include "report/report.hpp"
#include "workers/reading_guard.hpp"

#include <algorithm>

namespace assay::filters {
namespace {

constexpr size_t most_warnings = 10;
constexpr size_t stretch_size = size_t{1} << 20U;

// What one way of reading a file found.
struct Reading {
  std::vector<std::string> masked_fields{};
  std::vector<Finding> findings{}; // gravest first
  bool hides_values = false;

  bool is_whole() const { return findings.empty() || findings[0].severity == Severity::warning; }
};

Reading read_as(const JobContext& context, const Offering& format, const Input& input,
                const Json& options, EventMasker& masker) {
  PluginCall call(context, format, input, options);
  const DocumentMask mask(context, format, call.input(), options,
                          DocumentMask::Tokens::as_policy_says);
  mask.read(call, [&](const MarkedEvents& marked) {
    for (size_t index = 0; index < marked.events.size(); ++index) {
      masker.add(marked.events[index], marked.marks[index]);
    }
    context.progress();
  });
  return {masker.fields(), call.findings().located(call.input()), masker.hides_values()};
}

Reading look_for_fields(const JobContext& context, const Offering& format, const Input& input) {
  EventMasker masker(context.mask().for_file(input.name()).without_tokens(), nullptr);
  return read_as(context, format, input, ReadingRules(context.policy(), {}).for_file(input.name()),
                 masker);
}

void read_lines(const JobContext& context, const Input& original, const Json& options,
                EventMasker& masker) {
  require_encoding_holds(context, original.name(), options);
  bool is_whole = true;
  const std::string& encoding = options["encoding"].text();
  const auto decoded =
      encoding.empty() ? std::nullopt : std::optional(original.decoded(encoding, is_whole));
  const Input& input = decoded ? *decoded : original;
  const std::string_view bytes = input.bytes();
  const auto fail_in_line = [&](uint64_t line) {
    fail("{}:{}: this line is not {} text; name the encoding that the file has (--encoding, the "
         "encoding argument or the policy)",
         input.name(), line, encoding.empty() ? "UTF-8" : encoding);
  };
  const Mask mask = context.mask().for_file(original.name());
  TextFileMasker lines(mask, bytes);
  uint64_t line = 0;
  size_t released = 0;
  size_t next_feed = bytes.find('\n');
  for (size_t begin = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; begin < bytes.size();) {
    next_feed = next_feed < begin ? bytes.find('\n', begin) : next_feed;
    std::string_view text = bytes.substr(begin, next_feed - begin);
    text = text.substr(0, text.find('\r'));
    ++line;
    // UTF-16 can pass for UTF-8, but its spans would not be found.
    if (!is_utf8(text) || (!mask.empty() && text.find('\0') != std::string_view::npos)) {
      fail_in_line(line);
    }
    masker.add_line(text, lines.hide(text));
    begin += text.size();
    begin += bytes.substr(begin).starts_with("\r\n") ? 2 : 1;
    if (begin - released >= stretch_size) {
      input.release(released, begin);
      context.progress(begin - std::exchange(released, begin));
    }
  }
  if (!is_whole) {
    fail_in_line(line + (bytes.empty() || bytes.ends_with('\n') ? 1 : 0));
  }
}

[[noreturn]] void refuse_as_exposed(const JobContext& context, const Input& input,
                                    const Offering& format, const std::string& field) {
  refuse("{}: read that way, its masked values would be exposed; read it as {}. {}", input.name(),
         format.name, context.mask().explain(field));
}

// Another type must not show what the file's own type masks. `asked` is null for lines.
void require_type_masks_alike(const JobContext& context, const Input& input, const Offering* asked,
                              const std::vector<std::string>& masked) {
  const Offering* own = identify(context.catalog(), input).format;
  if (context.mask().for_file(input.name()).empty() ||
      (own != nullptr && (own == asked || own->details["free_text"].is_true()))) {
    return;
  }
  if (own == nullptr) {
    // The name does not say what it is, so any reader may know its fields.
    for (const Offering& format : context.catalog().formats()) {
      if (masked.empty() && &format != asked && format.offers("reader")) {
        const Reading other = look_for_fields(context, format, input);
        if (other.hides_values) {
          refuse_as_exposed(context, input, format, other.masked_fields.front());
        }
      }
    }
    return;
  }
  // The formats of one plugin agree on what a field is.
  const bool is_kin = asked != nullptr && asked->plugin == own->plugin;
  const bool has_reader = own->offers("reader");
  const Reading plain = has_reader ? look_for_fields(context, *own, input) : Reading{};
  for (const std::string& field : plain.masked_fields) {
    if (!is_kin || !contains(masked, field)) {
      refuse_as_exposed(context, input, *own, field);
    }
  }
  if (!is_kin && !(has_reader && plain.is_whole())) {
    refuse("{}: it does not read as plain {}, so which of its bytes are masked is unknown; mend "
           "it, or have the owner put its reading options in the policy or use --no-mask",
           input.name(), own->name);
  }
}

DocumentFacts read_to_tape(const JobContext& context, const ReadRequest& request,
                           TapeWriter& tape) {
  const Input input = context.open(request.document.path, request.document.options["as"].text());
  const std::string& type = request.document.type;
  const Offering* format =
      type == lines_type ? nullptr : find_named(context.catalog().formats(), type);
  Json options = ReadingRules(context.policy(), request.document.options).for_file(input.name());
  options.set("data_only", true);
  EventMasker masker(context.mask().for_file(input.name()), &tape, request.aliased);
  Reading found;
  if (format == nullptr) {
    read_lines(context, input, options, masker);
  } else {
    found = read_as(context, *format, input, options, masker);
  }
  input.require_unchanged();
  if (!found.is_whole()) {
    const Finding& first = found.findings.front();
    fail("{}: cannot be read as {}: {}; {}", report::place_of(input.name(), first.to_json()), type,
         first.message, first.help);
  }
  if (!masker.missed().empty()) {
    return {.aliased = masker.missed()};
  }
  require_type_masks_alike(context, input, format, found.masked_fields);
  tape.finish();

  return {masker.fields(), masker.span_count(), as_warnings(found.findings)};
}

DocumentFacts read_document(JobContext& context, const ReadRequest& request) {
  TapeWriter tape(request.tape.duplicate());
  try {
    return read_to_tape(context, request, tape);
  } catch (const TapeAbandoned&) {
    return {};
  }
}

} // namespace

std::string file_type_of(const Catalog& catalog, const std::string& path, const std::string& asked,
                         const std::optional<std::string>& as) {
  std::vector<std::string> types{std::string(lines_type)};
  for (const Offering& format : catalog.formats()) {
    if (format.offers("reader")) {
      types.push_back(format.name);
    }
  }
  std::string type = ascii_lower(asked);
  if (const Offering* named = as ? &catalog.format_called(*as)
                                 : catalog.format_for_name(catalog.packing().without_layer(
                                       without_backup_suffix(path)));
      type.empty() && named != nullptr) {
    type = named->details["free_text"].is_true() ? lines_type : named->name;
  }
  if (!contains(types, type)) {
    fail("{}: {}; give one of these as its file type: {}", path,
         type.empty() ? "its name does not say what it holds"
                      : fmt::format("filters cannot read `{}`", cut_to_bytes(type, 100)),
         join(types, ", "));
  }
  return type;
}

std::vector<Json> as_warnings(const std::vector<Finding>& findings) {
  std::vector<Json> warnings;
  for (const Finding& finding :
       std::span(findings).first(std::min(findings.size(), most_warnings))) {
    warnings.push_back(finding.to_json());
  }
  return warnings;
}

const Job<ReadRequest, DocumentFacts> read_document_job{"read_document", read_document};

} // namespace assay::filters
