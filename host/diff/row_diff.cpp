#include "diff/row_diff.hpp"

#include "base/digest.hpp"
#include "check/matching.hpp"
#include "diff/runner.hpp"
#include "os/parallel.hpp"
#include "tables/table.hpp"
#include "tables/workspace.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <unordered_map>

namespace assay {
namespace {

using tables::Column;
using tables::Value;

constexpr std::string_view token_start = "tok_";
constexpr size_t token_digits = 32;

uint64_t hash_of(const Value& value, uint64_t seed) {
  if (value.is_null()) {
    return 0;
  }
  return value.is_number() ? quick_hash(tables::canonical_text(value), seed)
                           : quick_hash(value.text, seed);
}

// A token differs with the key, and with the value that it hides.
std::string without_tokens(std::string_view text) {
  std::string rest;
  for (size_t at = 0; (at = text.find(token_start)) != text.npos;) {
    const size_t end = at + token_start.size();
    const bool is_token = text.find_first_not_of("0123456789abcdef", end) >= end + token_digits &&
                          text.size() >= end + token_digits;
    rest.append(text.substr(0, at)).append(is_token ? Mask::placeholder : token_start);
    text.remove_prefix(end + (is_token ? token_digits : 0));
  }
  return rest.append(text);
}

// The hashes of the cells in some of a table's columns.
class Cells {
public:
  Cells(const JobContext& context, uint64_t rows, std::vector<const Column*> columns)
      : context_(context), rows_(rows), columns_(std::move(columns)), entries_(columns_.size()) {
    parallel_for(
        columns_.size(), [&](uint64_t slot, uint32_t) { hash_entries(slot); },
        tables::lanes_for(rows * columns_.size()));
  }

  uint64_t at(size_t slot, uint64_t row) const { return entries_[slot][columns_[slot]->code(row)]; }
  bool hides_keys() const { return hides_keys_; }
  bool is_key(size_t slot) const { return columns_[slot]->distinct_count() == rows_; }

  // Sums, so that the order of the columns does not matter.
  std::vector<Hashed> rows() const {
    std::vector<Hashed> rows(rows_);
    for (size_t slot = 0; slot < columns_.size(); ++slot) {
      columns_[slot]->with_codes([&](auto codes) {
        for (uint64_t row = 0; row < rows_; ++row) {
          rows[row].hash += entries_[slot][codes[row]];
        }
      });
      context_.progress();
    }
    for (uint64_t row = 0; row < rows_; ++row) {
      rows[row].position = row;
    }
    return rows;
  }

private:
  void hash_entries(size_t slot) {
    const Column& column = *columns_[slot];
    const uint64_t seed = quick_hash(column.name());
    const bool has_mask = !context_.mask().empty();
    const bool has_tokens = context_.mask().makes_tokens();
    const std::string_view stand_in = has_tokens ? token_start : Mask::placeholder;
    entries_[slot].resize(column.entry_count());
    for (uint32_t code = 0; code < column.entry_count(); ++code) {
      const Value value = column.entry(code);
      entries_[slot][code] = hash_of(value, seed);
      if (has_mask && value.text.find(stand_in) != std::string_view::npos) {
        hides_keys_ = true;
        if (has_tokens) {
          entries_[slot][code] = quick_hash(without_tokens(value.text), seed);
        }
      }
      if (code % tables::steps_between_beats == 0) {
        context_.progress();
      }
    }
  }

  const JobContext& context_;
  uint64_t rows_;
  std::vector<const Column*> columns_;
  std::vector<std::vector<uint64_t>> entries_;
  std::atomic<bool> hides_keys_ = false;
};

std::vector<const Column*> unmasked_columns(const tables::Table& table) {
  std::vector<const Column*> columns;
  for (const Column& column : table.columns()) {
    if (!column.is_masked()) {
      columns.push_back(&column);
    }
  }
  return columns;
}

Json digest(JobContext& context, const tables::LoadedTable& loaded) {
  const tables::Table table(loaded);
  const Cells cells(context, table.rows(), unmasked_columns(table));
  uint64_t in_order = 0;
  uint64_t in_any_order = 0;
  for (const Hashed& row : cells.rows()) {
    in_order = chain_hash(in_order, row.hash);
    in_any_order += chain_hash(0, row.hash);
  }
  Json digests = Json::object({{"cells", fmt::format("{:016x}", in_order)},
                               {"row_set", fmt::format("{:016x}", in_any_order)}});
  if (cells.hides_keys()) {
    digests.set("hides_keys", true);
  }
  return digests;
}

const Job digest_job{"row digest", digest};

class RowMatcher {
public:
  RowMatcher(const Cells& before, const Cells& after, const std::vector<const Column*>& columns,
             const std::vector<const Column*>& new_columns)
      : before_(before), after_(after), columns_(columns), changes_(columns.size()),
        removed_(before.rows()), added_(after.rows()) {
    for (size_t slot = 0; slot < columns.size(); ++slot) {
      has_new_unit_.push_back(columns[slot]->info().unit != new_columns[slot]->info().unit);
    }
  }

  Json run(const JobContext& context) {
    const bool is_same = removed_ == added_;
    const bool has_new_units = std::ranges::count(has_new_unit_, true) > 0;
    take_pairs(removed_, added_, [&](uint64_t old_row, uint64_t new_row) {
      if (has_new_units) {
        count_change(old_row, new_row);
      }
    });
    context.progress();
    Json result = Json::object({{"reordered", !is_same && removed_.empty() && added_.empty()}});
    size_t key = 0;
    while (key < columns_.size() && !(before_.is_key(key) && after_.is_key(key))) {
      ++key;
    }
    const uint64_t unmatched_before = removed_.size() + changed_;
    const uint64_t unmatched_after = added_.size() + changed_;
    if (key < columns_.size()) {
      result.set("key", columns_[key]->name());
      pair_by_key(key);
    } else {
      pair_by_likeness();
    }
    result.set("added", unmatched_after - changed_);
    result.set("removed", unmatched_before - changed_);
    result.set("changed", changed_);
    Json::Object changed_columns;
    for (size_t slot = 0; slot < columns_.size(); ++slot) {
      if (changes_[slot] > 0) {
        changed_columns.push_back({columns_[slot]->name(), changes_[slot]});
      }
    }
    result.set("changed_columns", std::move(changed_columns));
    return result;
  }

private:
  void count_change(uint64_t old_row, uint64_t new_row) {
    bool differs = false;
    for (size_t slot = 0; slot < columns_.size(); ++slot) {
      const uint64_t cell = after_.at(slot, new_row);
      if (before_.at(slot, old_row) != cell || (has_new_unit_[slot] && cell != 0)) {
        ++changes_[slot];
        differs = true;
      }
    }
    changed_ += differs ? 1 : 0;
  }

  void pair_by_key(size_t key) {
    for (Hashed& row : removed_) {
      row.hash = before_.at(key, row.position);
    }
    for (Hashed& row : added_) {
      row.hash = after_.at(key, row.position);
    }
    take_pairs(removed_, added_,
               [&](uint64_t old_row, uint64_t new_row) { count_change(old_row, new_row); });
  }

  // In their order, rows that share at least half of their cells.
  void pair_by_likeness() {
    for (size_t left = 0, right = 0; left < removed_.size() && right < added_.size();) {
      size_t shared = 0;
      for (size_t slot = 0; slot < columns_.size(); ++slot) {
        shared +=
            before_.at(slot, removed_[left].position) == after_.at(slot, added_[right].position)
                ? 1
                : 0;
      }
      if (2 * shared >= columns_.size()) {
        count_change(removed_[left++].position, added_[right++].position);
      } else {
        ++(removed_.size() - left > added_.size() - right ? left : right);
      }
    }
  }

  const Cells& before_;
  const Cells& after_;
  const std::vector<const Column*>& columns_;
  std::vector<uint64_t> changes_;  // by column
  std::vector<bool> has_new_unit_; // by column; a cell's hash leaves its unit out
  std::vector<Hashed> removed_;
  std::vector<Hashed> added_;
  uint64_t changed_ = 0;
};

struct Versions {
  tables::LoadedTable before;
  tables::LoadedTable after;
};

Json compare(JobContext& context, const Versions& versions) {
  const tables::Table before(versions.before);
  const tables::Table after(versions.after);
  std::unordered_map<std::string_view, const Column*> by_name;
  for (const Column* column : unmasked_columns(after)) {
    by_name.emplace(column->name(), column);
  }
  std::vector<const Column*> old_columns;
  std::vector<const Column*> new_columns;
  for (const Column* column : unmasked_columns(before)) {
    if (const auto found = by_name.find(column->name()); found != by_name.end()) {
      old_columns.push_back(column);
      new_columns.push_back(found->second);
    }
  }
  const Cells old_cells(context, before.rows(), old_columns);
  const Cells new_cells(context, after.rows(), new_columns);
  Json result = RowMatcher(old_cells, new_cells, old_columns, new_columns).run(context);
  if (old_cells.hides_keys() || new_cells.hides_keys()) {
    result.set("hides_keys", true);
  }
  return result;
}

const Job compare_job{"row comparison", compare};

} // namespace

Json digest_rows(const Runner& runner, const tables::LoadedTable& table) {
  return runner.run(digest_job, table);
}

Json compare_rows(Host& host, Control& control, const tables::LoadedTable& before,
                  const tables::LoadedTable& after) {
  return host.workers().run(compare_job, {before, after}, control);
}

} // namespace assay
