#include "pushdown/key_check.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::pushdown {
namespace {

constexpr uint64_t most_kept_keys = 500'000;

} // namespace

KeyCheck::KeyCheck(const Link& link, KeyColumns own, std::optional<KeyColumns> referenced)
    : link_(&link), own_(std::move(own)), referenced_(std::move(referenced)) {}

void KeyCheck::run(const Listener& on_failing) {
  if (choose_keys()) {
    run_on_server(on_failing);
    return;
  }
  own_keys_.clear();
  rewind();
  for_each_value(own_, is_unique(), [&](Row values, uint64_t rows) {
    if (const uint64_t failing = failing_among(values, rows); failing > 0) {
      on_failing(values, failing);
    }
  });
  known_ = {};
}

bool KeyCheck::choose_keys() {
  for (size_t index = 0; index < own_.parts.size(); ++index) {
    const FieldSql& own = own_.parts[index];
    const FieldSql& other = referenced_ ? referenced_->parts[index] : own;
    const auto common =
        std::ranges::find_first_of(own.keys, other.keys, {}, &KeySql::form, &KeySql::form);
    if (common == own.keys.end()) {
      return false;
    }
    KeySql key = *common;
    KeySql other_key = *std::ranges::find(other.keys, key.form, &KeySql::form);
    if (!settle_doubts(*own_.table, own, key) ||
        (referenced_ && !settle_doubts(*referenced_->table, other, other_key))) {
      return false;
    }
    own_keys_.push_back(key.value);
    referenced_keys_.push_back(other_key.value);
  }
  return true;
}

// Whether `key` can be made right for all that the column holds.
bool KeyCheck::settle_doubts(const ServerTable& table, const FieldSql& part, KeySql& key) const {
  if (key.is_doubtful == never) {
    return true;
  }
  const ServerColumn& column = *part.column;
  uint64_t seen = 0;
  uint64_t with_key = 0;
  link_->each_row(
      fmt::format("SELECT min({0}) FROM {1} WHERE {0} IS NOT NULL AND {2} GROUP BY {3} LIMIT {4}",
                  column.value, table.sql_name, key.is_doubtful, column.identity(),
                  most_kept_keys + 1),
      [&](Row row) {
        ++seen;
        with_key += hash_of({&table, {part}}, row) ? 1 : 0;
      });
  if (with_key > 0) {
    key.value = with_key == seen ? key.value_if_all_fit : "";
  }
  return seen <= most_kept_keys && !key.value.empty();
}

std::string KeyCheck::join_to(const std::string& alias,
                              const std::vector<std::string>& keys) const {
  std::vector<std::string> selected;
  std::vector<std::string> equal;
  for (size_t part = 0; part < keys.size(); ++part) {
    selected.push_back(fmt::format("{} AS k{}", referenced_keys_[part], part));
    equal.push_back(fmt::format("{}.k{} = {}", alias, part, keys[part]));
  }
  return fmt::format(" LEFT JOIN (SELECT DISTINCT {} FROM {}) {} ON {}", join(selected, ", "),
                     referenced_.value().table->sql_name, alias, all_of(equal));
}

void KeyCheck::run_on_server(const Listener& on_failing) const {
  std::vector<std::string> selected;
  std::vector<std::string> keys;
  std::vector<std::string> conditions;
  std::vector<std::string> examples;
  for (size_t part = 0; part < own_keys_.size(); ++part) {
    const std::string& value = own_.parts[part].column->value;
    selected.push_back(fmt::format("{1} AS k{0}, {2} AS v{0}", part, own_keys_[part], value));
    keys.push_back(fmt::format("s.k{}", part));
    conditions.push_back(keys.back() + " IS NOT NULL");
    examples.push_back(own_keys_[part] == value ? keys.back() : fmt::format("min(s.v{})", part));
  }
  if (referenced_) {
    conditions.emplace_back("p.k0 IS NULL");
  }
  const char* failing = referenced_ ? "count(*)" : "count(*) - 1";
  const std::string sql = fmt::format(
      "SELECT sum({0}) OVER (), {0}, {1} FROM (SELECT {2} FROM {3}) s{4} WHERE {5} GROUP BY {6} "
      "HAVING {0} > 0 LIMIT {7}",
      failing, join(examples, ", "), join(selected, ", "), own_.table->sql_name,
      referenced_ ? join_to("p", keys) : "", all_of(conditions), join(keys, ", "),
      link_->context().max_findings());
  uint64_t total = 0;
  uint64_t listed = 0;
  link_->each_row(sql, [&](Row row) {
    total = count_in(row[0]);
    listed += count_in(row[1]);
    on_failing(row.subspan(2), count_in(row[1]));
  });
  if (total > listed) {
    on_failing({}, total - listed);
  }
}

void KeyCheck::for_each_value(const KeyColumns& columns, bool is_kept,
                              const Listener& visit) const {
  std::vector<std::string> values;
  std::vector<std::string> identities;
  for (const FieldSql& part : columns.parts) {
    values.push_back(fmt::format("min({})", part.column->value));
    identities.push_back(part.column->identity());
  }
  uint64_t seen = 0;
  link_->each_row(fmt::format("SELECT count(*), {} FROM {} GROUP BY {}{}", join(values, ", "),
                              columns.table->sql_name, join(identities, ", "),
                              is_kept ? fmt::format(" LIMIT {}", most_kept_keys + 1) : ""),
                  [&](Row row) {
                    ++seen;
                    visit(row.subspan(1), count_in(row[0]));
                  });
  if (is_kept && seen > most_kept_keys) {
    throw StatementError(
        Error::Kind::failed,
        fmt::format("the server cannot tell which of its values are the same, as they are spelled "
                    "or typed in several ways, and {} has more than {} of them; store them in one "
                    "type",
                    columns.table->name, with_commas(most_kept_keys)));
  }
}

std::optional<KeyCheck::Hash> KeyCheck::hash_of(const KeyColumns& columns, Row values) {
  std::string key;
  std::string spelling;
  contracts::Meaning meaning;
  for (size_t index = 0; index < columns.parts.size(); ++index) {
    const FieldSql& part = columns.parts[index];
    if (!append_key(*part.field, part.column->cell(values[index], spelling), false, meaning, key)) {
      return std::nullopt;
    }
  }
  const contracts::KeyEntry entry(key, 0, 0);
  return Hash(entry.high, entry.low);
}

void KeyCheck::rewind() {
  known_.clear();
  if (referenced_) {
    for_each_value(*referenced_, true, [&, &columns = *referenced_](Row values, uint64_t) {
      if (const auto hash = hash_of(columns, values)) {
        known_.insert(*hash);
      }
    });
  }
}

uint64_t KeyCheck::failing_among(Row values, uint64_t rows) {
  const auto hash = hash_of(own_, values);
  if (!hash) {
    return 0;
  }
  if (referenced_) {
    return known_.contains(*hash) ? 0 : rows;
  }
  return known_.insert(*hash).second ? rows - 1 : rows;
}

} // namespace assay::pushdown
