#include "pushdown/table_check.hpp"

#include "base/text.hpp"
#include "contracts/references.hpp"
#include "contracts/table_check.hpp"
#include "contracts/table_columns.hpp"
#include "pushdown/failing_rows.hpp"

#include <algorithm>
#include <deque>

namespace assay::pushdown {
namespace {

using contracts::BoundField;
using contracts::Demand;
using contracts::Placed;

// A server's tables as far as binding a schema needs them: names and columns.
class Outlines final : public tables::Provider {
public:
  explicit Outlines(const Link& link) : link_(link) {}

  const std::vector<std::string>& tables() const override { return link_.remote().tables; }
  std::vector<tables::ColumnName> columns(uint32_t table) override {
    std::vector<tables::ColumnName> columns = link_.table(table).columns;
    for (tables::ColumnName& column : columns) {
      column.masked = ServerColumn(link_.dialect(), column).is_hidden();
    }
    return columns;
  }
  std::string version() const override { return {}; }
  tables::Places scan(const tables::Scan&, const tables::BatchListener&) override {
    throw std::logic_error("an outline has no rows");
  }
  Traits traits() const override { return {}; }

private:
  const Link& link_;
};

class TableCheck {
public:
  TableCheck(const Link& link, const contracts::Binding& binding,
             const contracts::TableSchema& schema, uint32_t index)
      : link_(link), context_(link.context()), binding_(binding), schema_(schema),
        file_(std::make_unique<Outlines>(link)), open_(file_, index), table_(link, index),
        faults_(context_.max_findings(), context_.mask(), nullptr),
        bound_(bind_fields(context_, binding, schema, open_, findings_)) {
    for (const BoundField& bound : bound_) {
      fields_.push_back(compiled(table_, bound));
    }
  }

  std::vector<Placed> run(Json& facts) {
    const SuspectCounts suspects = count_suspects(link_, table_, fields_);
    rows_ = suspects.rows;
    for (size_t index = 0; index < fields_.size(); ++index) {
      check_field(index, suspects.by_field[index]);
    }
    for (const contracts::Key& key : schema_.keys) {
      check_key(key);
    }
    if (schema_.no_blank_rows) {
      check_blank_rows(*schema_.no_blank_rows);
    }
    facts = Json::object({{"table", table_.name}, {"rows", rows_}});
    facts.set("failing_rows", failing_rows(facts));
    facts.set("tests", std::move(tests_));
    for (Placed& placed : findings_) {
      placed.finding.member = table_.name;
    }
    std::ranges::move(faults_.placed(file_, std::nullopt, table_.name),
                      std::back_inserter(findings_));
    return std::move(findings_);
  }

private:
  FieldSql compiled(const ServerTable& table, const BoundField& bound) const {
    const ServerColumn& column = table.columns[bound.column];
    if (guards_masks(context_, binding_) && bound.field->tests_values()) {
      refuse_spans(table, column, *bound.field);
    }
    return {column, *bound.field};
  }

  // No SQL can find spans, so each text that a caller's schema tests has to be looked at.
  void refuse_spans(const ServerTable& table, const ServerColumn& column,
                    const contracts::SchemaField& field) const {
    constexpr uint64_t most_texts = 1'000'000;
    constexpr size_t texts_at_once = 256;
    if (column.type < ServerColumn::Type::text ||
        column.outline->mask.extent != ColumnMask::Extent::spans) {
      return;
    }
    uint64_t seen = 0;
    std::deque<std::string> spellings;
    std::vector<assay_cell> cells;
    const auto look = [&] {
      refuse_masked_parts(context_, cells, field, column.outline->mask);
      cells.clear();
      spellings.clear();
    };
    link_.each_row(fmt::format("SELECT DISTINCT {0} FROM {1} WHERE {0} IS NOT NULL LIMIT {2}",
                               column.value, table.sql_name, most_texts + 1),
                   [&](Row row) {
                     cells.push_back(column.cell(row[0], spellings.emplace_back()));
                     if (++seen % texts_at_once == 0) {
                       look();
                     }
                   });
    look();
    if (seen > most_texts) {
      refuse("Refused: the schema tests `{}`, which has more than {} texts that may hold masked "
             "values; give it the type `any`, or have the owner bind the schema in the policy",
             field.name, with_commas(most_texts));
    }
  }

  // The column by which an example's row can be found. Null if none may be shown.
  const ServerColumn* row_key() const {
    std::vector<const ServerColumn*> parts;
    for (const ServerColumn& column : table_.columns) {
      if (column.outline->declared.value().is_primary_key) {
        parts.push_back(&column);
      }
    }
    for (const contracts::Key& key : schema_.keys) {
      const auto own = parts_of(key);
      if (parts.size() != 1 && key.referenced.empty() && own.size() == 1) {
        parts = {fields_[own.front()].column};
      }
    }
    return binding_.shows_values && parts.size() == 1 && !parts[0]->is_hidden() &&
                   parts[0]->type != ServerColumn::Type::json
               ? parts[0]
               : nullptr;
  }

  // Places in `fields_`. None if it lacks a column, as that is reported.
  std::vector<size_t> parts_of(const contracts::Key& key) const {
    std::vector<size_t> parts;
    for (const size_t index : key.fields) {
      parts.push_back(std::ranges::find(bound_, &schema_.fields[index], &BoundField::field) -
                      bound_.begin());
    }
    return std::ranges::count(parts, bound_.size()) == 0 ? parts : std::vector<size_t>();
  }

  // Returns whether rows count as failing it.
  bool settle(const Demand& demand) {
    tests_.push(faults_.settle(demand, rows_));
    return faults_.fails_rows(demand);
  }

  void check_field(size_t index, uint64_t suspect_count) {
    const FieldSql& field = fields_[index];
    const ServerColumn* key = row_key();
    std::map<std::vector<const Demand*>, uint64_t> rows_by_failures;
    const auto judge = [&](const Suspects& suspects) {
      const std::vector<const Demand*> failed = failures_of(*field.field, suspects.cell);
      rows_by_failures[failed] += suspects.rows;
      for (const Demand* demand : failed) {
        contracts::RowViolation example{.value =
                                            std::string(shown_text(bound_[index], suspects.cell))};
        if (suspects.row_key && suspects.row_key->find_first_of("{[") == std::string::npos) {
          example.row = fmt::format("{} {}", key->outline->name, *suspects.row_key);
        }
        faults_.add_unplaced(*demand, suspects.rows, std::move(example));
      }
    };
    if (suspect_count > 0) {
      for_each_suspect(link_, table_, field, suspect_count, key, judge);
    }
    for (const Demand* demand : field.field->demands()) {
      settle(*demand);
    }
    uint64_t failing = 0;
    for (const auto& [failed, rows] : rows_by_failures) {
      const auto counts = [&](const Demand* demand) { return faults_.fails_rows(*demand); };
      failing += std::ranges::any_of(failed, counts) ? rows : 0;
    }
    if (failing > 0) {
      found_.fields.push_back(&field);
      failing_counts_.push_back(failing);
    }
  }

  void report(const contracts::Key& key, Finding finding) {
    findings_.push_back({std::move(finding), Json::object({{"field", key.demand.field}})});
  }

  void report_lack(const contracts::Key& key, const std::string& what) {
    report(key,
           {.code = "table.missing-reference",
            .message = fmt::format("`{}` refers to {}, which is missing", key.demand.field, what),
            .help = "a resource is one of the tables that the policy grants on this connection"});
  }

  // Nothing after reporting what is missing. Only granted tables can be found.
  std::optional<KeyColumns> referenced_by(const contracts::Key& key, const KeyColumns& own) {
    const auto renamed = binding_.schema.resources.find(key.resource);
    const std::string& name =
        renamed != binding_.schema.resources.end() ? renamed->second : key.resource;
    auto index = name.empty() ? open_.index : table_among(file_.tables(), binding_, name);
    index =
        index ? index : table_among(file_.tables(), binding_, contracts::before_first_dot(name));
    if (!index) {
      report_lack(key, name);
      return std::nullopt;
    }
    const contracts::OpenTable open(file_, *index);
    KeyColumns columns{&others_.emplace_back(link_, *index)};
    for (const std::string& wanted : key.referenced) {
      const auto column = contracts::find_name(open.names, wanted);
      if (!column) {
        report_lack(key, fmt::format("the column `{}` of {}", wanted, columns.table->name));
        return std::nullopt;
      }
      const contracts::SchemaField& field = *own.parts[columns.parts.size()].field;
      columns.parts.push_back(
          compiled(*columns.table, bind_field(context_, binding_, open, field, *column)));
    }
    return columns;
  }

  std::string shown_key(const std::vector<size_t>& parts, Row values) const {
    std::vector<std::string> texts;
    std::string spelling;
    for (size_t part = 0; part < values.size(); ++part) {
      texts.emplace_back(shown_text(bound_[parts[part]],
                                    fields_[parts[part]].column->cell(values[part], spelling)));
    }
    return contains(texts, "") ? "" : join(texts, ", ");
  }

  void check_key(const contracts::Key& key) {
    const std::vector<size_t> parts = parts_of(key);
    KeyColumns own{&table_};
    for (const size_t part : parts) {
      own.parts.push_back(fields_[part]);
    }
    try {
      auto referenced =
          parts.empty() || key.referenced.empty() ? std::nullopt : referenced_by(key, own);
      if (parts.empty() || referenced.has_value() == key.referenced.empty()) {
        return;
      }
      KeyCheck& check = keys_.emplace_back(link_, std::move(own), std::move(referenced));
      uint64_t failing = 0;
      std::vector<std::string> examples;
      check.run([&](Row values, uint64_t rows) {
        failing += rows;
        if (!values.empty() && examples.size() < context_.max_findings()) {
          examples.push_back(shown_key(parts, values));
        }
      });
      // The last example stands for the rest.
      for (size_t index = 0; index < examples.size(); ++index) {
        faults_.add_unplaced(key.demand, index + 1 < examples.size() ? 1 : failing - index,
                             {.value = examples[index]});
      }
      if (settle(key.demand)) {
        found_.keys.push_back(&check);
        failing_counts_.push_back(failing);
      }
    } catch (const StatementError& error) {
      report(key, {.severity = Severity::unchecked,
                   .code = "contract.not-applied",
                   .message = fmt::format("the key `{}` was not checked: {}", key.demand.field,
                                          error.what())});
    }
  }

  void check_blank_rows(const Demand& demand) {
    std::vector<std::string> conditions{fields_.empty() ? never : always};
    for (const FieldSql& field : fields_) {
      const std::string& value = field.column->value;
      conditions.push_back(
          any_of({value + " IS NULL", field.column->is_text() ? value + " = ''" : never}));
    }
    const uint64_t blank =
        count_in(aggregate(link_, table_.sql_name, {count_if(all_of(conditions))}).front());
    if (blank > 0) {
      faults_.add_unplaced(demand, blank, {});
    }
    if (settle(demand)) {
      found_.condition = all_of(conditions);
      failing_counts_.push_back(blank);
    }
  }

  uint64_t failing_rows(Json& facts) {
    if (failing_counts_.size() <= 1) {
      return failing_counts_.empty() ? 0 : failing_counts_.front();
    }
    // A table has no order, to say which of the rows with one key is no repeat.
    if (std::ranges::any_of(found_.keys, &KeyCheck::is_unique)) {
      facts.set("approximate", Json::array({"failing_rows"}));
    }
    return count_failing_rows(link_, table_, found_, faults_);
  }

  const Link& link_;
  const JobContext& context_;
  const contracts::Binding& binding_;
  const contracts::TableSchema& schema_;
  contracts::TableFile file_;
  contracts::OpenTable open_;
  ServerTable table_;
  contracts::RowViolations faults_;
  std::vector<Placed> findings_;
  std::vector<BoundField> bound_;
  std::vector<FieldSql> fields_; // one for each of `bound_`
  std::deque<ServerTable> others_;
  std::deque<KeyCheck> keys_;
  uint64_t rows_ = 0;
  Json tests_ = Json::array();
  Faults found_;
  std::vector<uint64_t> failing_counts_; // one for each of `found_`
};

std::vector<contracts::SchemaOutcome> check_tables(JobContext& context,
                                                   const Linked<contracts::Binding>& job) {
  const contracts::Binding& binding = job.request;
  const contracts::TableContracts* all = table_contracts(context, binding.schema);
  if (all == nullptr) {
    fail("a server's tables need a Table Schema, Data Package, ODCS or dbt file, and {} is none",
         binding.schema.path);
  }
  const Link link(context, job.remote);
  const std::vector<std::string>& names = job.remote.tables;
  std::vector<contracts::SchemaOutcome> outcomes;
  for (const contracts::Subject& subject : all->subjects(binding, names)) {
    const contracts::TableContract& contract = *subject.contract;
    contracts::Binding whole = all->completed(binding, contract);
    const auto index =
        subject.table.empty() && names.size() == 1 ? 0 : contracts::find_name(names, subject.table);
    Json facts;
    const std::vector<Placed> placed =
        index ? TableCheck(link, whole, contract.schema, *index).run(facts)
              : std::vector<Placed>{{contracts::missing_table(subject.table, names)}};
    const auto present = [](const Input*, const std::vector<Finding>& findings) {
      return findings_as_json(findings);
    };
    Json report = contracts::report_of_table(placed, std::move(facts), nullptr, present);
    report.slot("facts").set("path", binding.schema.path);
    outcomes.push_back(outcome_of(context, *all, contract, std::move(whole), std::move(report)));
  }
  return outcomes;
}

const LinkedJob<contracts::Binding, std::vector<contracts::SchemaOutcome>> check_job{
    "server schema check", check_tables};

} // namespace

std::vector<contracts::SchemaOutcome> check_schema(Host& host, Control& control,
                                                   const Source& server,
                                                   const contracts::Binding& binding) {
  Connection connection(host, control, server);
  connection.require_one_table(binding.schema.table);
  return connection.run(check_job, binding);
}

} // namespace assay::pushdown
