#include "contracts/table_check.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "contracts/references.hpp"
#include "contracts/report.hpp"
#include "contracts/table_columns.hpp"
#include "policy/reading.hpp"

#include <algorithm>
#include <list>
#include <set>

namespace assay::contracts {
namespace {

std::string resources_help(const Key& key) {
  return fmt::format(R"(a rule can name its files: resources = {{ "{}" = "{}-*.csv" }})",
                     key.resource, before_first_dot(key.resource));
}

class TableCheck {
public:
  TableCheck(const JobContext& context, const Binding& binding, const TableSchema& schema,
             TableFile& file, RowLog* log)
      : context_(context), binding_(binding), schema_(schema), file_(file),
        faults_(context.max_findings(), context.mask(), log),
        guards_masks_(guards_masks(context, binding)) {}

  std::vector<Placed> run(const std::string& wanted, Json& facts) {
    const std::vector<std::string> names = file_.tables();
    const auto index = wanted.empty() && names.size() == 1 ? 0 : find_name(names, wanted);
    if (!index) {
      report(missing_table(wanted, names));
      return std::move(findings_);
    }
    const OpenTable table(file_, *index);
    const std::string& name = names[*index];
    const std::vector<BoundField> fields =
        bind_fields(context_, binding_, schema_, table, findings_);
    bind_keys(fields);

    std::atomic<uint64_t> rows = 0;
    const auto places = scan(table, fields, [&](const RowJudge& judge, const assay_batch& batch) {
      rows += batch.rows;
      faults_.add_rows({batch.places, batch.rows});
      judge.check_cells(batch, fields, faults_);
      if (schema_.no_blank_rows) {
        judge.check_blank_rows(batch, *schema_.no_blank_rows, faults_);
      }
      for (BoundKey& key : keys_) {
        judge.add_keys(batch, key.fields, key.values);
      }
    });
    for (Placed& placed : findings_) {
      placed.finding.member = places == TableFile::Places::offsets ? "" : name;
    }
    add_reading_warnings();
    for (BoundKey& key : keys_) {
      if (key.key.referenced.empty()) {
        check_unique(table, key);
      } else {
        check_foreign(table, key);
      }
    }
    Json tests = settle(fields, rows);
    for (Placed& placed : faults_.placed(file_, places, name)) {
      findings_.push_back(std::move(placed));
    }
    facts = Json::object(
        {{"table", name}, {"rows", rows.load()}, {"failing_rows", faults_.count_failing_rows()}});
    facts.set("tests", std::move(tests));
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
    bool is_tested = false;
  };

  void report(Finding finding, const std::string& field = "") {
    Placed& placed = findings_.emplace_back(Placed{std::move(finding)});
    if (!field.empty()) {
      placed.more.set("field", field);
    }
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

  TableFile::Places
  scan(const OpenTable& table, const std::vector<BoundField>& fields,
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
          refuse_masked_parts(context_, {judge.cells(batch, bound), batch.rows}, *bound.field,
                              table.columns[bound.column].mask);
        }
      }
      accept(judge, batch);
      context_.progress();
    });
  }

  void add_reading_warnings() {
    const Json warnings = file_.warnings();
    for (const Json& warning : warnings.items()) {
      report(finding_of_warning(warning));
    }
    if (const uint64_t lines = file_.receipt().empty_rows; lines > 0 && schema_.no_blank_rows) {
      report({.code = schema_.no_blank_rows->code,
              .message = fmt::format("the table has {}, which a package may not",
                                     counted(lines, "empty line")),
              .help = "remove them"});
    }
  }

  // Each demand that was tested, with the number of rows that fail it.
  Json settle(const std::vector<BoundField>& fields, uint64_t rows) {
    Json tests = Json::array();
    const auto add = [&](const Demand& demand) { tests.push(faults_.settle(demand, rows)); };
    for (const BoundField& bound : fields) {
      for (const Demand* demand : bound.field->demands()) {
        add(*demand);
      }
    }
    for (const BoundKey& key : keys_) {
      if (key.is_tested) {
        add(key.demand);
      }
    }
    if (schema_.no_blank_rows) {
      add(*schema_.no_blank_rows);
    }
    return tests;
  }

  void add_fault(const BoundKey& bound, const KeyEntry& entry, RowViolation fault = {}) {
    fault.place = entry.place;
    fault.shift = entry.shift;
    faults_.add(bound.demand, std::move(fault));
    if (bound.demand.is_strict()) {
      faults_.add_failing_rows({&entry.place, 1});
    }
  }

  void check_unique(const OpenTable& table, BoundKey& bound) {
    const std::vector<std::string>& parts = binding_.parts;
    const size_t own = std::ranges::find(parts, binding_.path) - parts.begin();
    std::vector<std::string> columns;
    for (const BoundField& field : bound.fields) {
      columns.push_back(table.names[field.column]);
    }
    const SharedKeys all = own > 0 ? keys_in(own_parts(table), bound, columns) : nullptr;
    const auto earlier_part = [&](const KeyEntry& entry) {
      const size_t part = all ? all->first_set_with(entry) : 0;
      return part > 0 && part <= own ? &parts[part - 1] : nullptr;
    };
    bound.is_tested = true;
    bound.values.find_repeats([&](const KeyEntry& entry, const KeyEntry& first) {
      if (earlier_part(entry) == nullptr) {
        add_fault(bound, entry, {.first = first.place});
      }
    });
    if (all) {
      bound.values.for_each([&](const KeyEntry& entry) {
        if (const std::string* part = earlier_part(entry)) {
          add_fault(bound, entry, {.first_file = file_name(*part)});
        }
      });
    }
  }

  void check_foreign(const OpenTable& table, BoundKey& bound) {
    if (const SharedKeys referenced = referenced_keys(table, bound)) {
      bound.is_tested = true;
      bound.values.for_each([&](const KeyEntry& entry) {
        if (referenced->first_set_with(entry) == 0) {
          add_fault(bound, entry);
        }
      });
    }
  }

  Resource own_parts(const OpenTable& table) const {
    return {binding_.parts, "", file_.tables()[table.index], binding_.reading};
  }

  // Null after reporting what is missing.
  SharedKeys referenced_keys(const OpenTable& own, BoundKey& bound) {
    const Key& key = bound.key;
    if (key.resource.empty() && !binding_.parts.empty()) {
      return keys_in(own_parts(own), bound, key.referenced);
    }
    const auto index =
        key.resource.empty() ? own.index : table_among(file_.tables(), binding_, key.resource);
    if (index && !binding_.schema.resources.contains(key.resource)) {
      std::deque<KeySet> values(1);
      return add_referenced(OpenTable(file_, *index), bound, key.referenced, values.front())
                 ? std::make_shared<KeyIndex>(values)
                 : nullptr;
    }
    const Resource resource = find_resource(context_, binding_, key.resource);
    if (resource.paths.empty()) {
      report_lack(key, key.resource);
      return nullptr;
    }
    name_resource(resource, bound);
    return keys_in(resource, bound, key.referenced);
  }

  SharedKeys keys_in(const Resource& resource, const BoundKey& bound,
                     const std::vector<std::string>& columns) {
    // All that decides which cells are read, and how.
    Json spelling =
        Json::array({bound.key.resource, resource.table, resource.reading, columns, guards_masks_});
    for (const BoundField& each : bound.fields) {
      spelling.push(Json::array({each.field->spelling, each.field->missing_values}));
    }
    return kept_keys(resource.paths, spelling.dump_bytes(),
                     [&] { return read_keys(resource, bound, columns); });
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

  SharedKeys read_keys(const Resource& resource, const BoundKey& bound,
                       const std::vector<std::string>& columns) {
    const std::string wanted =
        resource.table.empty() ? before_first_dot(bound.key.resource) : resource.table;
    const ReadingRules reading(context_.policy(), resource.reading);
    std::deque<KeySet> values;
    for (const std::string& path : resource.paths) {
      const auto file = TableFile::open(context_, path, reading.for_file(path));
      const auto index =
          file->tables().size() == 1 ? 0 : table_among(file->tables(), binding_, wanted);
      if (!index) {
        report_lack(bound.key, fmt::format("the table {} of {}", wanted, file_name(path)));
      }
      if (!index ||
          !add_referenced(OpenTable(*file, *index), bound, columns, values.emplace_back())) {
        return nullptr;
      }
    }
    return std::make_shared<KeyIndex>(values);
  }

  // The other table has no schema here, so its cells are read by the types of the referring fields.
  bool add_referenced(const OpenTable& table, const BoundKey& bound,
                      const std::vector<std::string>& columns, KeySet& values) {
    std::vector<BoundField> fields;
    for (const std::string& name : columns) {
      const auto column = find_name(table.names, name);
      if (!column) {
        report_lack(bound.key,
                    fmt::format("the column `{}` of {}", name, table.file.tables()[table.index]));
        return false;
      }
      fields.push_back(
          bind_field(context_, binding_, table, *bound.fields[fields.size()].field, *column));
    }
    scan(table, fields, [&](const RowJudge& judge, const assay_batch& batch) {
      judge.add_keys(batch, fields, values);
    });
    return true;
  }

  const JobContext& context_;
  const Binding& binding_;
  const TableSchema& schema_;
  TableFile& file_;
  RowViolations faults_;
  bool guards_masks_;
  std::list<BoundKey> keys_;
  std::vector<Placed> findings_;
  Json references_; // the paths of each resource
};

} // namespace

Json check_table(const JobContext& context, const Binding& binding, TableFile& file,
                 const Subject& subject, const Presenter& present, RowLog* log) {
  Json facts;
  const std::vector<Placed> placed =
      TableCheck(context, binding, subject.contract->schema, file, log).run(subject.table, facts);
  return report_of_table(placed, std::move(facts), file.input(), present);
}

Finding missing_table(const std::string& wanted, const std::vector<std::string>& names) {
  return {.code = "table.missing",
          .message = fmt::format("there is no table `{}`", wanted),
          .help = "its tables are: " + (names.empty() ? "none" : join(names, ", "))};
}

Json report_of_table(const std::vector<Placed>& placed, Json facts, const Input* input,
                     const Presenter& present) {
  std::vector<Finding> findings;
  for (const Placed& each : placed) {
    findings.push_back(each.finding);
  }
  Json listed = present(input, findings);
  for (size_t index = 0; index < placed.size(); ++index) {
    listed.items()[index].update(placed[index].more);
  }
  Json report = report_of(std::move(listed));
  report.set("facts", std::move(facts));
  return report;
}

} // namespace assay::contracts
