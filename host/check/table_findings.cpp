#include "check/table_findings.hpp"

#include "base/text.hpp"
#include "check/repeats.hpp"
#include "contracts/report.hpp"
#include "tables/jobs.hpp"
#include "tables/key_names.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay {
namespace {

using tables::ColumnInfo;

// In fewer rows, one value throughout may well be chance.
constexpr uint64_t fewest_constant_rows = 5;
constexpr size_t named_columns = 5;

// These say how cells were read, and leave no doubt.
bool is_plain_remark(const tables::Warning& warning, const ColumnInfo& column) {
  return (warning.code == "table.number-as-text" && column.declared_type) ||
         contains({"table.missing-marker", "table.seconds", "table.time-zones", "table.unit"},
                  warning.code);
}

// Every cell is `***`.
bool is_blanked(const ColumnInfo& column) { return column.masked && !column.mask.has_tokens; }

// `id` in any table, or `order_id` in `orders`.
bool names_own_key(const std::string& column, const std::string& table) {
  if (!tables::is_named_like_a_key(column)) {
    return false;
  }
  std::string thing = ascii_lower(column.substr(0, column.size() - 2));
  thing.erase(thing.find_last_not_of("_ ") + 1);
  return thing.empty() || contains({thing, thing + 's', thing + "es"}, ascii_lower(table));
}

class Examiner {
public:
  Examiner(Host& host, Control& control, const tables::TableRequest& wanted,
           const tables::TableOutline& outline, const tables::TableOutline& shown)
      : host_(host), control_(control), wanted_(wanted), outline_(outline), shown_(shown) {}

  std::vector<Finding> run() {
    load(true);
    if (table_.columns.empty()) {
      return {};
    }
    const std::vector<Finding> doubts = reading_doubts();
    // An odd cell, which is NULL now, must neither equal another nor count as empty.
    if (std::ranges::any_of(table_.columns, [](const ColumnInfo& column) {
          return column.odd_count > 0 && column.type != tables::ColumnType::text;
        })) {
      load(false);
    }
    if (table_.rows == 0) {
      findings_.push_back(contracts::no_rows());
    } else {
      add_repeats();
      add_flat_columns();
    }
    findings_.insert(findings_.end(), doubts.begin(), doubts.end());
    return std::move(findings_);
  }

private:
  // The cache is passed by: each table is wanted once, and a folder has more than it holds.
  void load(bool strict) {
    tables::TableRequest request = wanted_;
    request.with_places = true;
    request.strict = strict;
    table_ = {};
    table_ = host_.workers().run(tables::load_job,
                                 {request, tables::state_of(request.file), tables::Scratch::make()},
                                 control_);
  }

  std::string name_of(const ColumnInfo& column) const {
    return shown_.columns.size() == table_.width ? '`' + shown_.columns[column.index].name + '`'
                                                 : fmt::format("column {}", column.index + 1);
  }

  std::vector<Finding> reading_doubts() const {
    std::vector<Finding> doubts;
    for (const tables::Warning& warning : table_.receipt.warnings) {
      doubts.push_back(contracts::finding_of_warning(warning.to_json()));
    }
    for (const ColumnInfo& column : table_.columns) {
      for (const tables::Warning& warning : column.warnings) {
        if (!is_plain_remark(warning, column)) {
          doubts.push_back(contracts::finding_of_warning(warning.to_json()));
          doubts.back().message = fmt::format("{}: {}", name_of(column), warning.message);
        }
      }
    }
    return doubts;
  }

  // A database keeps its declared key itself.
  std::optional<uint32_t> likely_key() const {
    const std::vector<ColumnInfo>& columns = table_.columns;
    if (std::ranges::any_of(outline_.columns, [](const tables::ColumnName& column) {
          return column.declared && column.declared->is_primary_key;
        })) {
      return std::nullopt;
    }
    const auto own = std::ranges::find_if(
        columns, [&](const ColumnInfo& column) { return names_own_key(column.name, table_.name); });
    const ColumnInfo& key = own != columns.end() ? *own : columns.front();
    const bool is_named = tables::is_named_like_a_key(key.name) ||
                          contains({"code", "key", "sku", "uuid"}, ascii_lower(key.name));
    return is_named && !is_blanked(key) ? std::optional(key.index) : std::nullopt;
  }

  void add_repeats() {
    const std::optional<uint32_t> position = likely_key();
    const TableRepeats found = find_repeats(host_, control_, table_, position);
    const auto place = [&](uint64_t line) {
      return fmt::format("{} {}", table_.receipt.encoding.empty() ? "row" : "line", line);
    };
    if (found.rows.count > 0) {
      const bool is_partly_seen =
          std::ranges::any_of(table_.columns, [&](const ColumnInfo& column) {
            return is_blanked(column) || (column.span_count > 0 && !host_.mask().makes_tokens());
          });
      warn("table.duplicate-row",
           fmt::format("the row is a duplicate of {}{}", place(found.rows.earlier_line),
                       is_partly_seen ? ", but for masked values, which were not compared" : ""),
           "if it was exported twice, remove it: sums and counts include both", found.rows);
    }
    if (found.keys.count == 0) {
      return;
    }
    // Where many values repeat, the column groups rows, as `order_id` does an order's lines.
    const ColumnInfo& key = table_.columns[position.value()];
    const uint64_t keys_for_each_repeat = names_own_key(key.name, table_.name) ? 2 : 9;
    if (found.keys.count * keys_for_each_repeat <= key.distinct_count) {
      warn("table.duplicate-key",
           fmt::format("{} looks like a key, and {} has the same key with other values",
                       name_of(key), place(found.keys.earlier_line)),
           "if it is the key, keep one row of each: a join on it gives both", found.keys);
    }
  }

  void add_flat_columns() {
    std::vector<std::string> empty;
    std::vector<std::string> constant;
    for (const ColumnInfo& column : table_.columns) {
      if (column.null_count == table_.rows) {
        empty.push_back(name_of(column));
      } else if (column.distinct_count == 1 && column.null_count == 0 && column.span_count == 0 &&
                 table_.rows >= fewest_constant_rows) {
        constant.push_back(name_of(column));
      }
    }
    warn_of_columns("table.empty-column", "no row has a value in", std::move(empty));
    warn_of_columns("table.constant-column", "every row has the same value in",
                    std::move(constant));
  }

  void warn_of_columns(const char* code, std::string_view fault, std::vector<std::string> names) {
    const size_t count = names.size();
    if (count > 0) {
      names.resize(std::min(count, named_columns));
      warn(code,
           fmt::format("{} {}{}", fault, join(names, ", "),
                       count > names.size() ? fmt::format(" and {} more", count - names.size())
                                            : ""),
           "check that the export filled it as it should", {.count = 1});
    }
  }

  void warn(const char* code, std::string message, const char* help, const Repeats& cases) {
    findings_.push_back({.severity = Severity::warning,
                         .code = code,
                         .message = std::move(message),
                         .help = help,
                         .line = cases.line,
                         .count = cases.count});
  }

  Host& host_;
  Control& control_;
  const tables::TableRequest& wanted_;
  const tables::TableOutline& outline_;
  const tables::TableOutline& shown_;
  tables::LoadedTable table_;
  std::vector<Finding> findings_;
};

} // namespace

std::vector<Finding> examine_table(Host& host, Control& control, const tables::TableRequest& wanted,
                                   const tables::TableOutline& outline,
                                   const tables::TableOutline& shown) {
  return Examiner(host, control, wanted, outline, shown).run();
}

} // namespace assay
