#include "pushdown/failing_rows.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::pushdown {
namespace {

// A statement that groups the rows by all that decides whether they fail. Each group has its size,
// whether the server knows it to fail, a class and a value for each field, and the values of the
// keys that are compared here.
class Groups {
public:
  explicit Groups(const Faults& faults) {
    fails_.push_back(faults.condition == never ? never
                                               : select(only_if(faults.condition, "1")) + " = 1");
    for (const FieldSql* field : faults.fields) {
      const std::string id = select(field->class_id);
      results_.push_back(fmt::format("{}, min({})", id, select(field->column->value)));
      groups_.insert(groups_.end(), {id, only_if(id + " < 0", select(field->column->identity()))});
      wanted_.push_back(id + " <> 0");
    }
    for (const KeyCheck* key : faults.keys) {
      key->is_on_server() ? add_server_key(*key) : add_local_key(*key);
    }
  }

  std::string statement(const ServerTable& table) const {
    const std::string rows = fmt::format(
        "SELECT s.*, CASE WHEN {} THEN 1 ELSE 0 END AS fails FROM (SELECT {}{} FROM {}) s{}",
        any_of(fails_), join(selected_, ", "), needs_order_ ? ", row_number() OVER () AS n" : "",
        table.sql_name, joins_);
    return fmt::format("SELECT {} FROM ({}) r WHERE {} GROUP BY {}{}", join(results_, ", "), rows,
                       any_of(wanted_), join(groups_, ", "), is_sorted_ ? " ORDER BY min(n)" : "");
  }

private:
  // Returns its name.
  std::string select(const std::string& expression) {
    std::string name = fmt::format("e{}", selected_.size());
    selected_.push_back(fmt::format("{} AS {}", expression, name));
    return name;
  }

  void add_server_key(const KeyCheck& key) {
    std::vector<std::string> parts;
    std::vector<std::string> conditions;
    for (const std::string& part : key.own_keys()) {
      conditions.push_back(parts.emplace_back(select(part)) + " IS NOT NULL");
    }
    if (key.is_unique()) {
      needs_order_ = true;
      conditions.push_back(
          fmt::format("row_number() OVER (PARTITION BY {} ORDER BY n) > 1", join(parts, ", ")));
    } else {
      const std::string alias = fmt::format("p{}", fails_.size());
      joins_ += key.join_to(alias, parts);
      conditions.push_back(alias + ".k0 IS NULL");
    }
    fails_.push_back(all_of(conditions));
  }

  void add_local_key(const KeyCheck& key) {
    for (const FieldSql& part : key.own().parts) {
      results_.push_back(fmt::format("min({})", select(part.column->value)));
      groups_.push_back(select(part.column->identity()));
    }
    wanted_.emplace_back(always);
    is_sorted_ = is_sorted_ || key.is_unique();
    needs_order_ = needs_order_ || is_sorted_;
  }

  std::vector<std::string> selected_;
  std::vector<std::string> fails_;
  std::vector<std::string> results_{"count(*), fails"};
  std::vector<std::string> groups_{"fails"};
  std::vector<std::string> wanted_{"fails = 1"};
  std::string joins_;
  bool needs_order_ = false;
  bool is_sorted_ = false;
};

} // namespace

uint64_t count_failing_rows(const Link& link, const ServerTable& table, const Faults& faults,
                            const contracts::RowViolations& settled) {
  std::vector<KeyCheck*> local_keys = faults.keys;
  std::erase_if(local_keys, std::mem_fn(&KeyCheck::is_on_server));
  std::ranges::for_each(local_keys, &KeyCheck::rewind);
  const auto counts = [&](const contracts::Demand* demand) { return settled.fails_rows(*demand); };
  uint64_t total = 0;
  std::string spelling;
  link.each_row(Groups(faults).statement(table), [&](Row group) {
    const uint64_t rows = count_in(group[0]);
    uint64_t failing = count_in(group[1]) * rows;
    group = group.subspan(2);
    for (const FieldSql* field : faults.fields) {
      if (group[0] != "0" &&
          std::ranges::any_of(failures_of(*field->field, field->column->cell(group[1], spelling)),
                              counts)) {
        failing = rows;
      }
      group = group.subspan(2);
    }
    for (KeyCheck* key : local_keys) {
      failing = std::max(failing, key->failing_among(group, rows));
      group = group.subspan(key->own().parts.size());
    }
    total += failing;
  });
  return total;
}

} // namespace assay::pushdown
