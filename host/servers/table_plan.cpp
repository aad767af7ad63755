#include "servers/table_plan.hpp"

#include "base/text.hpp"
#include "masks/names.hpp"
#include "masks/plan.hpp"
#include "servers/session.hpp"
#include "tables/column_masker.hpp"
#include "tables/names.hpp"
#include "workers/source_plan.hpp"

#include <algorithm>

namespace assay::servers {
namespace {

using Kind = sdk::DataType::Kind;
using tables::ColumnName;
using RowListener = std::function<void(const assay_batch& batch, uint64_t row)>;

// Thrown to stop a statement.
struct FoundSpan {};

// Returns how many rows there were.
uint64_t read_rows(const JobContext& context, const std::string& query, uint64_t limit,
                   const RowListener& on_row) {
  uint64_t rows = 0;
  Session::Columns columns;
  Session::of(context).run({fmt::format("{} LIMIT {}", query, limit)}, columns,
                           [&](const TypedBatch& typed) {
                             rows += typed.rows;
                             spell_as_cells(typed, [&](const assay_batch& batch) {
                               for (uint64_t row = 0; row < batch.rows; ++row) {
                                 on_row(batch, row);
                               }
                             });
                           });
  return rows;
}

// Returns whether they were within the limit.
bool read_all_rows(const JobContext& context, const std::string& query, const RowListener& on_row) {
  const uint64_t limit = context.policy()["limits.server_rows"].count();
  return read_rows(context, query, limit + 1, on_row) <= limit;
}

// Not every type of a server can be compared.
std::string values_query(const JobContext& context, const std::string& from,
                         const ColumnName& column) {
  const bool can_differ = !column.declared->is_spelled &&
                          column.stored_type.value_or(sdk::DataType{}).kind != Kind::json;
  return fmt::format("SELECT {0}{1} FROM {2} WHERE {1} IS NOT NULL", can_differ ? "DISTINCT " : "",
                     dialect_of(context).selected(column.declared->name, column.stored_type), from);
}

// Most columns are full after a few rows, and are not fetched again.
void take_samples(const JobContext& context, const std::string& from, const Session::Columns& given,
                  std::vector<detect::ColumnSample>& samples) {
  const SqlDialect dialect = dialect_of(context);
  for (const uint64_t limit : {uint64_t{detect::sample_size}, most_sampled_rows}) {
    std::vector<detect::ColumnSample*> open;
    std::vector<std::string> names;
    for (size_t index = 0; index < samples.size(); ++index) {
      if (detect::ColumnSample& sample = samples[index];
          sample.values.size() < detect::sample_size) {
        sample.values.clear();
        open.push_back(&sample);
        // As text, since a decimal may be NaN.
        const sdk::DataType& type = given[index].field.type;
        const std::string value = dialect.selected(sample.name, type);
        names.push_back(type.kind == Kind::decimal ? dialect.write("text", {value}) : value);
      }
    }
    const auto take = [&](const assay_batch& batch, uint64_t row) {
      for (size_t slot = 0; slot < open.size(); ++slot) {
        add_to_sample(*open[slot], text_at(batch, slot, row));
      }
    };
    if (open.empty() ||
        read_rows(context, fmt::format("SELECT {} FROM {}", join(names, ", "), from), limit, take) <
            limit) {
      return;
    }
  }
}

// In a table of labels and values, one row's label may make the whole column of values personal.
void read_pairs(const JobContext& context, const Mask& mask, const std::string& from,
                const ColumnName& labels, ColumnName& values) {
  if (!labels.stored_type || labels.stored_type->kind != Kind::text) {
    return;
  }
  std::set<std::string> hiding;
  bool is_complete = read_all_rows(context, values_query(context, from, labels),
                                   [&](const assay_batch& batch, uint64_t row) {
                                     if (const std::string_view label = text_at(batch, 0, row);
                                         label.size() <= longest_label && mask.hides(label)) {
                                       hiding.insert(quoted_text(label));
                                     }
                                   });
  if (is_complete && !hiding.empty()) {
    const std::string label = quoted_name(labels.declared->name);
    const std::string only =
        labels.declared->is_spelled
            ? ""
            : fmt::format(" WHERE {} IN ({})", label, join({hiding.begin(), hiding.end()}, ", "));
    is_complete = read_all_rows(
        context,
        fmt::format("SELECT {}, {} FROM {}{}", label,
                    dialect_of(context).selected(values.declared->name, values.stored_type), from,
                    only),
        [&](const assay_batch& batch, uint64_t row) {
          hide_if_labelled(mask, text_at(batch, 0, row), text_at(batch, 1, row), values.mask);
        });
  }
  if (!is_complete) {
    values.mask = {.name = values.mask.name,
                   .extent = ColumnMask::Extent::whole,
                   .reason = "another column labels its values, and there are too many to search"};
  }
  values.masked = values.mask.is_whole();
}

void declare(const sdk::ServerColumn& given, ColumnName& column) {
  const auto has = [&](uint32_t flag) { return (given.flags & flag) != 0; };
  column.declared = {.type = given.declared_type,
                     .not_null = has(ASSAY_COLUMN_NOT_NULL),
                     .is_primary_key = has(ASSAY_COLUMN_IS_PRIMARY_KEY),
                     .name = given.field.name,
                     .is_spelled = has(ASSAY_COLUMN_IS_SPELLED),
                     .is_unchanged = has(ASSAY_COLUMN_IS_UNCHANGED)};
  if (!has(ASSAY_COLUMN_IS_NUMBER)) {
    column.stored_type = given.field.type;
  }
}

} // namespace

SqlDialect dialect_of(const JobContext& context) {
  return {context.catalog(), context.connection()};
}

Mask mask_of(const JobContext& context) {
  return context.mask().for_file(context.connection().name);
}

std::vector<ColumnName> plan_columns(const JobContext& context, const std::string& table) {
  const ServerConnection& connection = context.connection();
  if (!connection.grants(table)) {
    refuse("Refused: the connection {} does not grant the table `{}`; the owner can add it to "
           "`tables`",
           connection.name, table);
  }
  const Session::Columns given = Session::of(context).columns(table);
  const std::string from = dialect_of(context).table(table);
  const Mask mask = mask_of(context);
  std::vector<detect::ColumnSample> samples;
  for (const sdk::ServerColumn& column : given) {
    samples.push_back({column.field.name, {}});
  }
  if (mask.detector() != nullptr) {
    take_samples(context, from, given, samples);
  }
  std::vector<ColumnName> columns = tables::name_columns(plan_table(mask, samples, table));
  for (size_t index = 0; index < given.size(); ++index) {
    declare(given[index], columns[index]);
  }
  for (ColumnName& column : columns) {
    if (column.mask.label_column) {
      read_pairs(context, mask, from, columns[*column.mask.label_column], column);
    }
  }
  return columns;
}

bool may_hold_spans(const ColumnName& column) {
  return column.mask.extent == ColumnMask::Extent::spans && column.stored_type &&
         column.stored_type->width == 0;
}

Spans search_for_spans(const JobContext& context, const std::string& table,
                       const ColumnName& column) {
  CellMasker masker(mask_of(context), column.mask);
  std::string hidden;
  const auto search = [&](const assay_batch& batch, uint64_t row) {
    if (tables::may_hold_spans(batch.columns[0][row]) &&
        masker.hide(text_at(batch, 0, row), hidden)) {
      throw FoundSpan{};
    }
  };
  std::string query = values_query(context, dialect_of(context).table(table), column);
  // With no detector, only a key within JSON can be masked.
  if (mask_of(context).detector() == nullptr && column.stored_type.value().kind == Kind::text) {
    query += fmt::format(" AND ({0} LIKE '%{{%' OR {0} LIKE '%[%')",
                         dialect_of(context).write("text", {quoted_name(column.declared->name)}));
  }
  try {
    return read_all_rows(context, query, search) ? Spans::none : Spans::too_many_values;
  } catch (const FoundSpan&) {
    return Spans::found;
  }
}

} // namespace assay::servers
