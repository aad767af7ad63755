#include "diff/row_pairs.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "check/matching.hpp"
#include "os/parallel.hpp"
#include "sql/query.hpp"
#include "tables/native.hpp"
#include "tables/workspace.hpp"

#include <algorithm>

namespace assay {
namespace {

using tables::Column;
using tables::ColumnType;
using tables::Value;

constexpr uint32_t no_row = UINT32_MAX;

// The types whose values have more than one spelling as entries.
int sort_of_moment(ColumnType type) {
  return type == ColumnType::date || type == ColumnType::datetime   ? 1
         : type == ColumnType::time || type == ColumnType::duration ? 2
                                                                    : 0;
}

// A column with a hash for each entry, equal to that of the same value in its counterpart.
class Hashes {
public:
  Hashes(const Column& column, const Column& counterpart)
      : column_(column), counterpart_(counterpart) {}

  void fill(const JobContext& context) {
    const tables::ColumnInfo moments{
        .name = "",
        .type = sort_of_moment(column_.type()) == 1 ? ColumnType::datetime : column_.type()};
    const bool by_moment =
        sort_of_moment(column_.type()) != 0 &&
        sort_of_moment(column_.type()) == sort_of_moment(counterpart_.type()) &&
        (column_.type() != ColumnType::date || counterpart_.type() != ColumnType::date);
    const bool meets_text =
        column_.type() == ColumnType::text || counterpart_.type() == ColumnType::text;
    // 12 % is not 12 €.
    const uint64_t number_seed = quick_hash(meets_text ? "" : column_.info().unit);
    const bool are_integers =
        column_.type() == ColumnType::integer && counterpart_.type() == ColumnType::integer;
    hashes_.resize(column_.entry_count());
    for (uint32_t code = 1; code < hashes_.size(); ++code) {
      const Value value = column_.entry(code);
      const auto moment = by_moment ? tables::native(value, moments) : std::nullopt;
      hashes_[code] = moment ? chain_hash(1, static_cast<uint64_t>(*moment))
                      : are_integers && value.kind == Value::Kind::integer
                          ? chain_hash(number_seed, static_cast<uint64_t>(value.integer))
                      : value.is_number() ? quick_hash(tables::canonical_text(value), number_seed)
                                          : quick_hash(value.text, quick_hash(""));
      if (code % tables::steps_between_beats == 0) {
        context.progress();
      }
    }
  }

  uint64_t at(uint32_t row) const { return hashes_[column_.code(row)]; }

  Json shown(uint32_t row) const {
    const Value value = column_.at(row);
    if (value.is_number() && column_.info().unit != counterpart_.info().unit &&
        !column_.info().unit.empty()) {
      return tables::canonical_text(value) + ' ' + column_.info().unit;
    }
    return sql::cell_json(value, {column_.type()});
  }

private:
  const Column& column_;
  const Column& counterpart_;
  std::vector<uint64_t> hashes_;
};

// One version of the table.
class Version {
public:
  explicit Version(const PairingJob::Side& side) : side_(side), table_(side.table) {}

  void meet(const Version& other) {
    for (size_t slot = 0; slot < side_.key.size(); ++slot) {
      columns_.emplace_back(*table_.column(side_.key[slot]),
                            *other.table_.column(other.side_.key[slot]));
    }
    for (size_t slot = 0; slot < side_.compared.size(); ++slot) {
      columns_.emplace_back(*table_.column(side_.compared[slot]),
                            *other.table_.column(other.side_.compared[slot]));
    }
  }

  std::vector<Hashes>& columns() { return columns_; }
  uint32_t rows() const { return table_.rows(); }
  const Hashes& compared(size_t slot) const { return columns_[side_.key.size() + slot]; }
  uint64_t key_hash(uint32_t row) const { return keys_[row]; }

  // Throws Error if two rows have one key.
  void index(const JobContext& context) {
    keys_.resize(rows());
    for (size_t slot = 0; slot < side_.key.size(); ++slot) {
      for (uint32_t row = 0; row < rows(); ++row) {
        keys_[row] = chain_hash(keys_[row], columns_[slot].at(row));
      }
    }
    slots_.assign(std::bit_ceil(size_t{2} * rows() + 1), no_row);
    for (uint32_t row = 0; row < rows(); ++row) {
      constexpr uint32_t ahead = 16;
      __builtin_prefetch(&slots_[keys_[std::min(row + ahead, rows() - 1)] & (slots_.size() - 1)]);
      uint32_t& slot = slots_[slot_of(keys_[row])];
      if (slot != no_row) {
        fail("{}: the key is not unique, as rows {} and {} of the table both have {}; add a column "
             "to the key",
             side_.name, with_commas(slot + 1), with_commas(row + 1),
             cut_to_bytes(Json(key(row)).dump(), 200));
      }
      slot = row;
      if (row % tables::steps_between_beats == 0) {
        context.progress();
      }
    }
  }

  // The row after `last` is the likeliest.
  uint32_t find(uint64_t key, uint32_t last) const {
    return last + 1 < rows() && keys_[last + 1] == key ? last + 1 : slots_[slot_of(key)];
  }

  Json::Array key(uint32_t row) const {
    Json::Array values;
    for (size_t slot = 0; slot < side_.key.size(); ++slot) {
      values.push_back(columns_[slot].shown(row));
    }
    return values;
  }

private:
  size_t slot_of(uint64_t key) const {
    size_t slot = key & (slots_.size() - 1);
    while (slots_[slot] != no_row && keys_[slots_[slot]] != key) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  const PairingJob::Side& side_;
  tables::Table table_;
  std::vector<Hashes> columns_; // the key's, and then those compared
  std::vector<uint64_t> keys_;  // by row
  std::vector<uint32_t> slots_; // rows, by the hash of their key
};

class Pairing {
public:
  Pairing(const JobContext& context, const PairingJob& job)
      : context_(context), before_(job.before), after_(job.after),
        width_(job.after.compared.size()), room_(job.most_changes) {
    before_.meet(after_);
    after_.meet(before_);
    const size_t count = after_.columns().size();
    const uint32_t lanes = tables::lanes_for(uint64_t{after_.rows()} * count);
    parallel_for(
        2 * count, [&](uint64_t task, uint32_t) { side(task).columns()[task / 2].fill(context); },
        lanes);
    parallel_for(
        2, [&](uint64_t task, uint32_t) { side(task).index(context); }, lanes);
  }

  RowCounts run() {
    RowCounts counts;
    std::vector<bool> is_paired(before_.rows());
    uint32_t last = no_row;
    for (uint32_t row = 0; row < after_.rows(); ++row) {
      const uint32_t old_row = before_.find(after_.key_hash(row), last);
      if (old_row == no_row) {
        ++counts.added;
        report(RowChange::Kind::added, no_row, row);
        continue;
      }
      is_paired[last = old_row] = true;
      if (differ(old_row, row)) {
        ++counts.changed;
        report(RowChange::Kind::changed, old_row, row);
      }
      if (row % tables::steps_between_beats == 0) {
        context_.progress();
      }
    }
    for (uint32_t row = 0; row < before_.rows(); ++row) {
      if (!is_paired[row]) {
        ++counts.removed;
        report(RowChange::Kind::removed, row, no_row);
      }
    }
    context_.send_part(waiting_);
    return counts;
  }

private:
  Version& side(uint64_t task) { return task % 2 == 0 ? before_ : after_; }

  bool differ(uint32_t old_row, uint32_t new_row) const {
    uint64_t bits = 0;
    for (size_t slot = 0; slot < width_; ++slot) {
      bits |= before_.compared(slot).at(old_row) ^ after_.compared(slot).at(new_row);
    }
    return bits != 0;
  }

  void report(RowChange::Kind kind, uint32_t old_row, uint32_t new_row) {
    constexpr size_t changes_in_a_part = 1024;
    if (room_ == 0) {
      return;
    }
    --room_;
    RowChange change{kind, new_row == no_row ? before_.key(old_row) : after_.key(new_row)};
    for (uint32_t slot = 0; slot < width_; ++slot) {
      const Hashes& olds = before_.compared(slot);
      const Hashes& news = after_.compared(slot);
      if ((old_row == no_row ? 0 : olds.at(old_row)) !=
          (new_row == no_row ? 0 : news.at(new_row))) {
        change.cells.push_back({slot, old_row == no_row ? Json() : olds.shown(old_row),
                                new_row == no_row ? Json() : news.shown(new_row)});
      }
    }
    waiting_.push_back(std::move(change));
    if (waiting_.size() == changes_in_a_part) {
      context_.send_part(std::exchange(waiting_, {}));
    }
  }

  const JobContext& context_;
  Version before_;
  Version after_;
  size_t width_;
  uint64_t room_;
  std::vector<RowChange> waiting_;
};

RowCounts pair_rows(JobContext& context, const PairingJob& job) {
  return Pairing(context, job).run();
}

} // namespace

const Job<PairingJob, RowCounts, std::vector<RowChange>> pairing_job{"rows by key", pair_rows};

} // namespace assay
