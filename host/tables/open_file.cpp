#include "tables/open_file.hpp"

#include "base/reads.hpp"
#include "base/text.hpp"
#include "masks/pseudonymizer.hpp"
#include "tables/names.hpp"
#include "tables/stored_hints.hpp"
#include "tables/workspace.hpp"
#include "workers/documents.hpp"
#include "workers/opening.hpp"
#include "workers/reading_guard.hpp"
#include "workers/source_plan.hpp"

#include <algorithm>

namespace assay::tables {
namespace {

const Offering& source_format(const JobContext& context, const Input& input) {
  if (const uint64_t limit = context.policy()["limits.max_file_bytes"].count();
      limit > 0 && input.bytes().size() > limit) {
    refuse("{}: it is larger than the policy's limits.max_file_bytes of {}", input.name(), limit);
  }
  const auto [format, mismatch] = identify(context.catalog(), input);
  if (format == nullptr || !format->offers("source")) {
    fail("{}: no plugin reads this kind of file as a table; see assay plugins list", input.name());
  }
  if (mismatch != nullptr) {
    fail("{}: the name says {}, and the first bytes say {}; give the file the extension of what it "
         "holds, or export it again",
         input.name(), format->name, mismatch->name);
  }
  return *format;
}

// Thrown to stop a scan.
struct EnoughRows {};

} // namespace

OpenFile::OpenFile(const JobContext& context, Input input, ReadingOptions reading)
    : input_(std::move(input)), reading_(std::move(reading)),
      source_(context, source_format(context, input_), input_, reading_.to_json()),
      mask_(context.mask().for_file(input_.name())), has_offsets_(source_.is_text()) {
  list_tables();
  opening_warnings_ = take_warnings();
}

OpenFile::~OpenFile() = default;

// Where a format is read as a document too, a table's name is the path of keys that leads to it.
void OpenFile::list_tables() {
  const std::vector<std::string> listed = source_.tables();
  for (uint32_t index = 0; index < listed.size(); ++index) {
    std::vector<std::string> keys = split(listed[index], '.');
    const auto masked = std::ranges::find_if(keys, [&](const std::string& key) {
      return source_.format().offers("reader") && mask_.rule_for(key) == Mask::Rule::hide;
    });
    if (masked == keys.end()) {
      std::string name = without_spans(mask_, listed[index]);
      name += name == listed[index] ? "" : fmt::format(" {}", index + 1);
      tables_.push_back(name.empty() ? stem_of(source_.context().catalog(), input_.name()) : name);
      origins_.push_back({index, listed[index], ""});
      continue;
    }
    keys.erase(masked + 1, keys.end());
    if (const std::string name = without_spans(mask_, join(keys, ".")); !contains(tables_, name)) {
      tables_.push_back(name);
      origins_.push_back({index, listed[index], keys.back()});
    }
  }
}

const std::vector<ColumnMask>& OpenFile::plan(uint32_t table) {
  if (table >= tables_.size()) {
    fail("{}: it has {}", input_.name(), counted(tables_.size(), "table"));
  }
  const Origin& origin = origins_[table];
  if (!origin.masked_key.empty()) {
    refuse("Refused: the table is the value of a masked JSON key. {}",
           mask_.explain(origin.masked_key));
  }
  if (!plans_.contains(table)) {
    std::vector<ColumnMask> made = plan_source(source_, mask_, origin.index, origin.name);
    // One table's damage must not be laid to the next.
    if (tables_.size() > 1) {
      source_.require_sound();
    }
    require_masks_hold(source_.context(), source_.format(), input_.name(), source_.reading(), &made,
                       origin.index);
    header_warnings_[table] = take_warnings();
    plans_.emplace(table, std::move(made));
  }
  return plans_.at(table);
}

std::vector<std::string> OpenFile::names(uint32_t table) {
  std::vector<std::string> all;
  for (const ColumnMask& column : plan(table)) {
    all.push_back(column.name);
  }
  return all;
}

std::vector<ColumnName> OpenFile::columns(uint32_t table) {
  std::vector<ColumnName> all = name_columns(plan(table));
  const DeclaredTable* declared = source_.declared(origins_[table].index);
  for (size_t index = 0; declared != nullptr && index < all.size(); ++index) {
    all[index].stored_type = declared->fields.at(index).type;
  }
  return all;
}

TableOutline OpenFile::outline(uint32_t table) {
  TableOutline outline = Provider::outline(table);
  outline.takes_hints = source_.is_typed();
  return outline;
}

std::optional<uint64_t> OpenFile::row_count(uint32_t table) {
  plan(table);
  const DeclaredTable* declared = source_.declared(origins_[table].index);
  return declared != nullptr ? declared->rows : std::nullopt;
}

std::vector<std::string> OpenFile::repeated_names(uint32_t table) {
  return tables::repeated_names(names(table));
}

bool OpenFile::is_part(uint32_t table) const {
  const Json& first = source_.call().facts()["first_view"];
  return first.is_number() && origins_.at(table).index >= first.count();
}

std::string OpenFile::version() const {
  return input_.name().starts_with('/') ? input_.status().identity() : input_.name();
}

Provider::Traits OpenFile::traits() const {
  return {.is_untyped = source_.format().details["untyped"].is_true(),
          .is_workbook = is_grid(source_.format()) && !source_.is_text() && !source_.is_typed()};
}

void OpenFile::scan_typed(const Scan& scan) {
  const uint32_t table = origins_.at(scan.table).index;
  StoredHints hints;
  // With these options the engine sees other values than the file has.
  for (const Hint& hint :
       reading_.text_columns || reading_.null_values ? std::span<const Hint>() : scan.hints) {
    const sdk::DataType& type = source_.declared(table)->fields.at(hint.column).type;
    const ColumnMask::Extent hidden = plan(scan.table).at(hint.column).extent;
    if (hidden == ColumnMask::Extent::none ||
        (hidden == ColumnMask::Extent::spans && type.width > 0)) {
      hints.add(hint, type);
    }
  }
  // One row more shows that the table goes on.
  const uint64_t limit =
      scan.row_limit < UINT64_MAX && hints.all().empty() ? scan.row_limit + 1 : ASSAY_NO_LIMIT;
  source_.scan_typed({table, scan.columns, scan.in_order, limit, hints.all()}, scan.accept_typed);
}

Places OpenFile::scan(const Scan& scan, const BatchListener& accept) {
  job_reads().add(input_.name(), tables().at(scan.table));
  if (scan.accept_typed) {
    scan_typed(scan);
    return Places::rows;
  }
  // In a short row, a masked value may have slipped into a column on its left.
  if (!std::ranges::is_partitioned(plan(scan.table), &ColumnMask::is_whole) && !scan.unmasked) {
    source_.reading().set("whole_rows", true);
  }
  const bool is_limited = scan.row_limit < UINT64_MAX;
  if (is_limited) {
    source_.reading().set("row_limit", scan.row_limit);
  }
  // A source that ends by itself gives all its warnings, so it may go on for a little.
  constexpr uint64_t spare_rows = 4096;
  uint64_t rows = 0;
  try {
    const auto pass_on = [&](const assay_batch& batch) {
      has_offsets_ = batch.place_kind == ASSAY_PLACES_ARE_OFFSETS;
      accept(batch);
      if (is_limited && (rows += batch.rows) > scan.row_limit + spare_rows) {
        throw EnoughRows{};
      }
    };
    source_.scan(origins_[scan.table].index, scan.columns, pass_on, scan.in_order || is_limited);
  } catch (const EnoughRows&) {
    source_.require_sound();
    input_.require_unchanged();
  }
  source_.reading().erase("whole_rows");
  source_.reading().erase("row_limit");
  return has_offsets_ ? Places::offsets : Places::rows;
}

std::vector<Warning> OpenFile::take_warnings() {
  Findings& findings = source_.call().findings();
  std::vector<Warning> all;
  // Damage stays, for the next scan to throw.
  if (findings.has_faults()) {
    return all;
  }
  for (const Finding& finding : findings.located(*text())) {
    if (std::ranges::find(all, finding.code, &Warning::code) == all.end()) {
      // Only the line: an offset within it would tell the length of a masked value.
      all.push_back({.code = finding.code,
                     .message = finding.message,
                     .help = finding.help,
                     .count = findings.total(finding.code),
                     .line = finding.line});
    }
  }
  std::destroy_at(&findings);
  std::construct_at(&findings, source_.context().max_findings());
  return all;
}

Receipt OpenFile::take_receipt(uint32_t table) {
  const Json& facts = source_.call().facts();
  Receipt receipt{.table = tables_.at(table),
                  .delimiter = facts["delimiter"].text(),
                  .encoding = source_.is_text() ? reading_.encoding.value_or("utf-8") : "",
                  .warnings = opening_warnings_,
                  .empty_rows = facts["empty_rows"].count(),
                  .repeated_names = repeated_names(table)};
  for (const std::vector<Warning>& later : {header_warnings_[table], take_warnings()}) {
    for (const Warning& warning : later) {
      std::erase_if(receipt.warnings, [&](const Warning& old) { return old.code == warning.code; });
      receipt.warnings.push_back(warning);
    }
  }
  if (facts.has("header_row")) {
    receipt.header_row = facts["header_row"].count();
  }
  // Names that differ only in letter case are one name to SQL.
  std::vector<std::string> lowered = names(table);
  std::ranges::transform(lowered, lowered.begin(), ascii_lower);
  if (!tables::repeated_names(lowered).empty()) {
    receipt.warnings.push_back({"table.repeated-name",
                                "columns share a name, so the later ones got _2, _3...",
                                "check which of them you mean"});
  }
  return receipt;
}

void OpenFile::locate(std::span<uint64_t> places) {
  if (!has_offsets_) {
    return;
  }
  LineCounter counter(*text());
  for (size_t count = 0; uint64_t & place : places) {
    counter.advance_to(place);
    place = counter.line();
    if (++count % steps_between_beats == 0) {
      source_.context().progress();
    }
  }
}

} // namespace assay::tables
