#include "contracts/table_check.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "contracts/references.hpp"
#include "contracts/report.hpp"
#include "contracts/row_judge.hpp"
#include "masks/cell_masker.hpp"
#include "policy/reading.hpp"
#include "tables/cell.hpp"
#include "workers/documents.hpp"

#include <algorithm>
#include <list>
#include <set>

namespace assay::contracts {
namespace {

using Extra = TableSchema::Extra;

std::string before_first_dot(std::string_view path) {
  return std::string(file_name(path).substr(0, file_name(path).find('.')));
}

std::string resources_help(const Key& key) {
  return fmt::format(R"(a rule can name its files: resources = {{ "{}" = "{}-*.csv" }})",
                     key.resource, before_first_dot(key.resource));
}

// One table of an open file.
struct Table {
  Table(TableFile& open_file, uint32_t table_index)
      : file(open_file), index(table_index), columns(file.columns(index)) {
    for (const tables::ColumnName& column : columns) {
      names.push_back(column.name);
    }
  }

  TableFile& file;
  uint32_t index;
  std::vector<tables::ColumnName> columns;
  std::vector<std::string> names;
};

class TableCheck {
public:
  TableCheck(const JobContext& context, const Binding& binding, const TableSchema& schema)
      : context_(context), binding_(binding), schema_(schema),
        file_(
            TableFile::open(context, binding.path, binding.reading, !binding.schema.table.empty())),
        faults_(context.max_findings(), context.mask()),
        guards_masks_(binding.schema.author == schema::Author::caller && !context.mask().empty()) {}

  const Input* input() const { return file_->input(); }

  std::vector<Placed> run(Json& facts) {
    const auto index = choose_table();
    if (!index) {
      return std::move(findings_);
    }
    const Table table(*file_, *index);
    const std::string name = file_->tables()[*index];
    const std::vector<BoundField> fields = bind_fields(table);
    bind_keys(fields);

    std::atomic<uint64_t> rows = 0;
    const auto places = scan(table, fields, [&](const RowJudge& judge, const assay_batch& batch) {
      rows += batch.rows;
      judge.check_cells(batch, fields, faults_);
      for (BoundKey& key : keys_) {
        judge.add_keys(batch, key.fields, key.values);
      }
    });
    for (Placed& placed : findings_) {
      placed.finding.member = places == TableFile::Places::offsets ? "" : name;
    }
    add_reading_warnings();
    for (BoundKey& key : keys_) {
      check_key(table, key);
    }
    for (Placed& placed : faults_.placed(*file_, places, name)) {
      findings_.push_back(std::move(placed));
    }
    facts = Json::object(
        {{"table", name}, {"rows", rows.load()}, {"failing_rows", faults_.count_failing_rows()}});
    if (!references_.is_null()) {
      facts.set("references", references_);
    }
    return std::move(findings_);
  }

private:
  struct BoundKey {
    BoundKey(const Key& schema_key, std::vector<BoundField> parts)
        : key(schema_key), demand(key.demand), fields(std::move(parts)) {}

    const Key& key;
    Demand demand;
    std::vector<BoundField> fields;
    KeySet values;
  };

  void report(Finding finding, const std::string& field = "") {
    Placed& placed = findings_.emplace_back(Placed{std::move(finding)});
    if (!field.empty()) {
      placed.more.set("field", field);
    }
  }

  std::optional<uint32_t> choose_table() {
    const std::vector<std::string> names = file_->tables();
    if (!binding_.schema.table.empty() || names.empty()) {
      const auto index = find_name(names, binding_.schema.table);
      if (!index) {
        report({.code = "table.missing",
                .message = fmt::format("there is no table `{}`", binding_.schema.table),
                .help = "its tables are: " + (names.empty() ? "none" : join(names, ", "))});
      }
      return index;
    }
    for (const std::string& name : {schema_.name, before_first_dot(binding_.schema.path)}) {
      if (const auto index = names.size() == 1 ? 0 : find_name(names, name)) {
        return index;
      }
    }
    fail("it has several tables, so name one with `table`: {}", join(names, ", "));
  }

  BoundField bind(const Table& table, const SchemaField& field, uint32_t column) const {
    const bool is_masked = table.columns[column].masked;
    if (is_masked && guards_masks_ && field.tests_values()) {
      refuse("Refused: the schema tests the values of a masked column; give it the type `any` and "
             "no constraint but `required`, or have the owner bind the schema in the policy. {}",
             context_.mask().explain(table.names[column]));
    }
    return {&field, column, binding_.shows_values && !is_masked};
  }

  std::vector<BoundField> bind_fields(const Table& table) {
    std::vector<BoundField> fields;
    std::vector<const SchemaField*> missing;
    std::vector<bool> is_bound(table.names.size());
    const std::vector<std::string> repeated = file_->repeated_names(table.index);
    for (const SchemaField& field : schema_.fields) {
      const auto column = find_name(table.names, field.name);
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
      fields.push_back(bind(table, field, *column));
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
      report_order(fields);
    }
    return fields;
  }

  void report_order(const std::vector<BoundField>& fields) {
    const auto early = std::ranges::is_sorted_until(fields, {}, &BoundField::column);
    // The keys of a document's records have no order.
    if (early == fields.end() ||
        (identify(context_.catalog(), context_.open(binding_.path, binding_.reading["as"].text()))
             .format->offers("reader") &&
         !file_->is_untyped)) {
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

  // A key that lacks a column is left out, as that column is reported.
  void bind_keys(const std::vector<BoundField>& fields) {
    for (const Key& key : schema_.keys) {
      std::vector<BoundField> parts;
      for (const size_t index : key.fields) {
        const auto bound = std::ranges::find(fields, &schema_.fields[index], &BoundField::field);
        if (bound != fields.end()) {
          parts.push_back(*bound);
        }
      }
      if (parts.size() == key.fields.size()) {
        keys_.emplace_back(key, std::move(parts));
      }
    }
  }

  void refuse_masked_keys(const assay_cell* cells, uint64_t rows, const SchemaField& field,
                          const ColumnMask& column) const {
    CellMasker masker(context_.mask().without_tokens(), column);
    std::string hidden;
    for (uint64_t row = 0; row < rows; ++row) {
      if (masker.hide(tables::text_of(cells[row]), hidden)) {
        refuse("Refused: the schema tests `{}`, whose cells hold masked values; give it the type "
               "`any`, or have the owner bind the schema in the policy",
               field.name);
      }
    }
  }

  TableFile::Places
  scan(const Table& table, const std::vector<BoundField>& fields,
       const std::function<void(const RowJudge&, const assay_batch&)>& accept) const {
    std::set<uint32_t> wanted;
    for (const BoundField& bound : fields) {
      wanted.insert(bound.column);
    }
    const std::vector<uint32_t> columns(wanted.begin(), wanted.end());
    const RowJudge judge(table.file, columns);
    return table.file.scan(table.index, columns, [&](const assay_batch& batch) {
      for (const BoundField& bound : fields) {
        if (guards_masks_ && bound.field->tests_values()) {
          refuse_masked_keys(judge.cells(batch, bound), batch.rows, *bound.field,
                             table.columns[bound.column].mask);
        }
      }
      accept(judge, batch);
      context_.progress();
    });
  }

  void add_reading_warnings() {
    const Json warnings = file_->warnings();
    for (const Json& warning : warnings.items()) {
      report(finding_of_warning(warning));
    }
  }

  void check_key(const Table& table, BoundKey& bound) {
    const auto add = [&](const KeyEntry& entry, std::optional<uint64_t> first) {
      faults_.add(bound.demand, {entry.place, entry.shift, first});
      faults_.add_failing_rows({&entry.place, 1});
    };
    if (bound.key.referenced.empty()) {
      bound.values.find_repeats(
          [&](const KeyEntry& entry, const KeyEntry& first) { add(entry, first.place); });
    } else if (const SharedKeys referenced = referenced_keys(table, bound)) {
      bound.values.find_absent_from(*referenced, [&](const KeyEntry& entry) { add(entry, {}); });
    }
  }

  // Null after reporting what is missing.
  SharedKeys referenced_keys(const Table& own, BoundKey& bound) {
    const Key& key = bound.key;
    const auto index = key.resource.empty() ? own.index : find_name(file_->tables(), key.resource);
    if (index && !binding_.schema.resources.contains(key.resource)) {
      KeySet values;
      return add_referenced(Table(*file_, *index), bound, values)
                 ? std::make_shared<KeyIndex>(values)
                 : nullptr;
    }
    const Resource resource = find_resource(context_, binding_, key.resource);
    if (resource.paths.empty()) {
      report_lack(key, key.resource);
      return nullptr;
    }
    name_resource(resource, bound);
    return kept_keys(resource.paths, key.spelling + (guards_masks_ ? "guarded" : ""),
                     [&] { return read_referenced(resource.paths, bound); });
  }

  void name_resource(const Resource& resource, BoundKey& bound) {
    const Key& key = bound.key;
    references_.set(key.resource, resource.paths);
    bound.demand.help = "its values were read from " + join(resource.paths, ", ");
    if (!resource.rival.empty()) {
      report({.severity = Severity::warning,
              .code = "table.doubtful-reference",
              .message =
                  fmt::format("`{}` was looked up in {}, although {} lies beside the data",
                              key.demand.field, resource.paths.front(), file_name(resource.rival)),
              .help = resources_help(key)},
             key.demand.field);
    }
  }

  void report_lack(const Key& key, const std::string& what) {
    report({.code = "table.missing-reference",
            .message = fmt::format("`{}` refers to {}, which is missing", key.demand.field, what),
            .help = "a resource is a table of the same file, or a file beside it or the schema; " +
                    resources_help(key)},
           key.demand.field);
  }

  SharedKeys read_referenced(const std::vector<std::string>& paths, const BoundKey& bound) {
    const std::string wanted = before_first_dot(bound.key.resource);
    KeySet values;
    for (const std::string& path : paths) {
      const auto file =
          TableFile::open(context_, path, ReadingRules(context_.policy(), {}).for_file(path));
      const std::vector<std::string> names = file->tables();
      const auto index = names.size() == 1 ? 0 : find_name(names, wanted);
      if (!index) {
        report_lack(bound.key, fmt::format("the table {} of {}", wanted, file_name(path)));
      }
      if (!index || !add_referenced(Table(*file, *index), bound, values)) {
        return nullptr;
      }
    }
    return std::make_shared<KeyIndex>(values);
  }

  // The other table has no schema here, so its cells are read by the types of the referring fields.
  bool add_referenced(const Table& table, const BoundKey& bound, KeySet& values) {
    std::vector<BoundField> fields;
    for (const std::string& name : bound.key.referenced) {
      const auto column = find_name(table.names, name);
      if (!column) {
        report_lack(bound.key,
                    fmt::format("the column `{}` of {}", name, table.file.tables()[table.index]));
        return false;
      }
      fields.push_back(bind(table, *bound.fields[fields.size()].field, *column));
    }
    scan(table, fields, [&](const RowJudge& judge, const assay_batch& batch) {
      judge.add_keys(batch, fields, values);
    });
    return true;
  }

  const JobContext& context_;
  const Binding& binding_;
  const TableSchema& schema_;
  std::unique_ptr<TableFile> file_;
  Faults faults_;
  bool guards_masks_;
  std::list<BoundKey> keys_;
  std::vector<Placed> findings_;
  Json references_; // the paths of each resource
};

} // namespace

Json check_table(const JobContext& context, const Binding& binding, const TableSchema& schema,
                 const Presenter& present) {
  TableCheck check(context, binding, schema);
  Json facts;
  const std::vector<Placed> placed = check.run(facts);
  std::vector<Finding> findings;
  for (const Placed& each : placed) {
    findings.push_back(each.finding);
  }
  Json listed = present(check.input(), findings);
  for (size_t index = 0; index < placed.size(); ++index) {
    listed.items()[index].update(placed[index].more);
  }
  Json report = report_of(std::move(listed));
  report.set("facts", std::move(facts));
  return report;
}

} // namespace assay::contracts
