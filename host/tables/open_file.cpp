#include "tables/open_file.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "masks/lower_header.hpp"
#include "tables/names.hpp"
#include "tables/workspace.hpp"
#include "workers/documents.hpp"
#include "workers/reading_guard.hpp"
#include "workers/shapes.hpp"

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

std::string stem_of(std::string_view path) {
  const std::string_view name = file_name(without_backup_suffix(path));
  return std::string(name.substr(0, name.size() - extension_of(name).size()));
}

} // namespace

OpenFile::OpenFile(const JobContext& context, Input input, ReadingOptions reading)
    : input_(std::move(input)), reading_(std::move(reading)),
      source_(context, source_format(context, input_), input_, reading_.to_json()),
      has_offsets_(source_.is_text()) {
  list_tables(context.mask());
  opening_warnings_ = take_warnings();
}

OpenFile::~OpenFile() = default;

// Where a format is read as a document too, a table's name is the path of keys that leads to it.
void OpenFile::list_tables(const Mask& mask) {
  const std::vector<std::string> listed = source_.tables();
  for (uint32_t index = 0; index < listed.size(); ++index) {
    std::vector<std::string> keys = split(listed[index], '.');
    const auto masked = std::ranges::find_if(keys, [&](const std::string& key) {
      return source_.format().offers("reader") && mask.hides(key);
    });
    if (masked == keys.end()) {
      tables_.push_back(listed[index].empty() ? stem_of(input_.name()) : listed[index]);
      origins_.push_back({index, ""});
      continue;
    }
    keys.erase(masked + 1, keys.end());
    if (const std::string name = join(keys, "."); !contains(tables_, name)) {
      tables_.push_back(name);
      origins_.push_back({index, keys.back()});
    }
  }
}

const TableShape& OpenFile::shape(uint32_t table) {
  if (table >= tables_.size()) {
    fail("{}: it has {}", input_.name(), counted(tables_.size(), "table"));
  }
  if (!shapes_.contains(table)) {
    const uint32_t index = origins_[table].index;
    auto shape = std::make_unique<TableShape>(shape_of(source_, index));
    // One table's damage must not be laid to the next.
    if (tables_.size() > 1) {
      source_.require_sound();
    }
    require_masks_hold(source_.context(), source_.format(), input_.name(), source_.reading(),
                       shape.get(), index);
    for (size_t column = 0; column < shape->names.size(); ++column) {
      if (shape->columns[column].name_is_value) {
        shape->names[column].clear();
      }
    }
    header_warnings_[table] = take_warnings();
    shapes_.emplace(table, std::move(shape));
  }
  return *shapes_.at(table);
}

std::vector<ColumnName> OpenFile::columns(uint32_t table) {
  return name_columns(source_.context(), *this, table);
}

std::vector<std::string> OpenFile::repeated_names(uint32_t table) {
  return tables::repeated_names(shape(table).names);
}

std::string OpenFile::version() const {
  return input_.name().starts_with('/') ? input_.status().identity() : input_.name();
}

Provider::Traits OpenFile::traits() const {
  return {.is_untyped = source_.format().details["untyped"].is_true(),
          .is_workbook = is_grid(source_.format()) && !source_.is_text()};
}

Places OpenFile::scan(const Scan& scan, const BatchListener& accept) {
  // In a short row, a masked value may have slipped into a column on its left.
  if (!scan.unmasked &&
      !std::ranges::is_partitioned(columns(scan.table), std::mem_fn(&ColumnName::masked))) {
    source_.reading().set("whole_rows", true);
  }
  const bool is_limited = scan.row_limit < UINT64_MAX;
  Scan ordered = scan;
  ordered.in_order = scan.in_order || is_limited;
  uint64_t rows = 0;
  try {
    scan_watched(ordered, [&](const assay_batch& batch) {
      has_offsets_ = batch.place_kind == ASSAY_PLACES_ARE_OFFSETS;
      accept(batch);
      if (is_limited && (rows += batch.rows) > scan.row_limit) {
        throw EnoughRows{};
      }
    });
  } catch (const EnoughRows&) {
    source_.require_sound();
    input_.require_unchanged();
  }
  source_.reading().erase("whole_rows");
  return has_offsets_ ? Places::offsets : Places::rows;
}

void OpenFile::scan_watched(const Scan& scan, const BatchListener& accept) {
  const uint32_t table = scan.table;
  const std::vector<uint32_t>& columns = scan.columns;
  const bool in_order = scan.in_order;
  const TableShape& found = shape(table);
  if (!found.is_grid || columns.empty()) {
    source_.scan(origins_[table].index, columns, accept, in_order);
    return;
  }
  std::vector<uint32_t> watched;
  std::ranges::set_union(columns, found.witnesses, std::back_inserter(watched));
  BatchHeaderWatch watch(found, watched, input_.name());
  const auto pass_on = [&](assay_batch batch) {
    watch.add(batch);
    std::vector<const assay_cell*> asked;
    for (size_t slot = 0; asked.size() < columns.size(); ++slot) {
      if (watched[slot] == columns[asked.size()]) {
        asked.push_back(batch.columns[slot]);
      }
    }
    batch.columns = asked.data();
    accept(batch);
  };
  try {
    source_.scan(origins_[table].index, watched, pass_on, in_order);
  } catch (const EnoughRows&) {
    watch.finish();
    throw;
  }
  watch.finish();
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
  std::vector<std::string> lowered = shape(table).names;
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
