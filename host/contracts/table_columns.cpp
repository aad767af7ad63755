#include "contracts/table_columns.hpp"

#include "base/text.hpp"
#include "masks/cell_masker.hpp"
#include "tables/cell.hpp"
#include "workers/documents.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using Extra = TableSchema::Extra;

class ColumnCheck {
public:
  ColumnCheck(const JobContext& context, const Binding& binding, const TableSchema& schema,
              std::vector<Placed>& findings)
      : context_(context), binding_(binding), schema_(schema), findings_(findings) {}

  std::vector<BoundField> bind_fields(const OpenTable& table) {
    std::vector<BoundField> fields;
    std::vector<const SchemaField*> missing;
    std::vector<bool> is_bound(table.names.size());
    const std::vector<std::string> repeated = table.file.repeated_names(table.index);
    for (const SchemaField& field : schema_.fields) {
      const auto column = column_of(table, field);
      if (!column) {
        missing.push_back(&field);
        continue;
      }
      if (contains(repeated, table.names[*column]) || is_bound[*column]) {
        report({.code = "table.repeated-column",
                .message = fmt::format("`{}` is the name of more than one column", field.name),
                .help = "remove or rename the later ones; only the first was checked"},
               field.name);
      }
      is_bound[*column] = true;
      fields.push_back(bind_field(context_, binding_, table, field, *column));
    }
    std::vector<std::string> extra;
    for (size_t column = 0; column < table.names.size(); ++column) {
      if (!is_bound[column]) {
        extra.push_back(table.names[column]);
      }
    }
    report_missing(missing, extra);
    report_extra(extra);
    if (schema_.needs_column_order) {
      report_order(table, fields);
    }
    return fields;
  }

private:
  std::optional<uint32_t> column_of(const OpenTable& table, const SchemaField& field) const {
    if (schema_.names == TableSchema::Names::unused) {
      const auto position = static_cast<uint32_t>(&field - schema_.fields.data());
      return position < table.names.size() ? std::optional(position) : std::nullopt;
    }
    const auto column = find_name(table.names, field.name);
    if (schema_.names == TableSchema::Names::exact) {
      return column && table.names[*column] == trim(field.name) ? column : std::nullopt;
    }
    return column || field.other_name.empty() ? column : find_name(table.names, field.other_name);
  }

  void report(Finding finding, const std::string& field) {
    findings_.push_back({std::move(finding), Json::object({{"field", field}})});
  }

  void report_order(const OpenTable& table, const std::vector<BoundField>& fields) {
    const auto early = std::ranges::is_sorted_until(fields, {}, &BoundField::column);
    // The keys of a document's records have no order.
    if (early == fields.end() ||
        (!binding_.is_server &&
         identify(context_.catalog(), context_.open(binding_.path, binding_.reading["as"].text()))
             .format->offers("reader") &&
         !table.file.is_untyped)) {
      return;
    }
    report({.code = "table.column-order",
            .message = fmt::format("the column `{}` comes before `{}`, and after it in the schema",
                                   early->field->name, std::prev(early)->field->name),
            .help = "put the columns in the schema's order, or set fieldsMatch to `equal`"},
           early->field->name);
  }

  // Past the limit, the last finding stands for the rest.
  template <typename Report> void report_each(size_t count, Report&& report_one) {
    const size_t shown = std::min(count, context_.max_findings());
    for (size_t index = 0; index < shown; ++index) {
      report_one(index, index + 1 < shown ? 1 : count - index);
    }
  }

  void report_missing(std::vector<const SchemaField*> missing,
                      const std::vector<std::string>& extra) {
    std::erase_if(missing, [&](const SchemaField* field) {
      return !schema_.needs_every_column && !field->required;
    });
    report_each(missing.size(), [&](size_t index, uint64_t count) {
      const std::string& name = missing[index]->name;
      const std::vector<std::string> near = nearest_names(name, extra, 1);
      report({.code = "table.missing-column",
              .message = fmt::format("the column `{}` is missing", name),
              .help = near.empty() ? "add it, or take it out of the schema"
                                   : fmt::format("it may have been renamed to `{}`", near.front()),
              .count = count},
             name);
    });
  }

  void report_extra(const std::vector<std::string>& extra) {
    constexpr size_t longest_name = 200;
    const Extra rule = schema_.extra_columns;
    report_each(rule == Extra::allowed ? 0 : extra.size(), [&](size_t index, uint64_t count) {
      const std::string name(cut_to_bytes(extra[index], longest_name));
      report({.severity = rule == Extra::refused ? Severity::error : Severity::warning,
              .code = "table.extra-column",
              .message = fmt::format("the column `{}` is not in the schema", name),
              .help = "add it to the schema's `fields`, or take it out of the file",
              .count = count},
             name);
    });
  }

  const JobContext& context_;
  const Binding& binding_;
  const TableSchema& schema_;
  std::vector<Placed>& findings_;
};

} // namespace

bool guards_masks(const JobContext& context, const Binding& binding) {
  return binding.schema.author == schema::Author::caller && !context.mask().empty();
}

BoundField bind_field(const JobContext& context, const Binding& binding, const OpenTable& table,
                      const SchemaField& field, uint32_t column) {
  const bool is_masked = table.columns[column].masked;
  if (is_masked && guards_masks(context, binding) && field.tests_values()) {
    refuse("Refused: the schema tests the values of a masked column; give it the type `any` and "
           "no constraint but `required`, or have the owner bind the schema in the policy. {}",
           context.mask().explain(table.names[column]));
  }
  return {&field, column, binding.shows_values && !is_masked};
}

void refuse_masked_parts(const JobContext& context, std::span<const assay_cell> cells,
                         const SchemaField& field, const ColumnMask& column) {
  CellMasker masker(context.mask().without_tokens(), column);
  std::string hidden;
  for (const assay_cell& cell : cells) {
    if (masker.hide(tables::text_of(cell), hidden)) {
      refuse("Refused: the schema tests `{}`, whose cells hold masked values; give it the type "
             "`any`, or have the owner bind the schema in the policy",
             field.name);
    }
  }
}

std::vector<BoundField> bind_fields(const JobContext& context, const Binding& binding,
                                    const TableSchema& schema, const OpenTable& table,
                                    std::vector<Placed>& findings) {
  return ColumnCheck(context, binding, schema, findings).bind_fields(table);
}

} // namespace assay::contracts
