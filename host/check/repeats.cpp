#include "check/repeats.hpp"

#include "check/matching.hpp"
#include "tables/workspace.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <bit>

namespace assay {
namespace {

using tables::Buffer;
using tables::Column;

struct RepeatsJob {
  tables::LoadedTable table;
  std::optional<uint32_t> key;
  SharedDescriptor scratch;
};

bool tells_rows_apart(const tables::ColumnInfo& column, uint64_t rows) {
  return column.distinct_count + (column.null_count > 0 ? 1 : 0) == rows;
}

// The rows met so far. Hashes find a row, and its cells' codes decide.
class RowSet {
public:
  RowSet(const JobContext& context, const tables::Table& table, tables::Workspace& workspace)
      : table_(table), hashes_(workspace, table.rows()),
        slots_(workspace, std::bit_ceil(2 * table.rows())) {
    for (const Column& column : table.columns()) {
      column.with_codes([&](auto codes) {
        for (uint64_t row = 0; row < codes.size(); ++row) {
          hashes_[row] = chain_hash(hashes_[row], codes[row]);
        }
      });
      context.progress();
    }
  }

  // The first row that equals this one, which may be itself.
  uint32_t add(uint32_t row) {
    const uint64_t last = slots_.size() - 1;
    uint64_t slot = hashes_[row] & last;
    for (; slots_[slot] != 0; slot = (slot + 1) & last) {
      if (are_equal(slots_[slot] - 1, row)) {
        return slots_[slot] - 1;
      }
    }
    slots_[slot] = row + 1;
    return row;
  }

private:
  bool are_equal(uint32_t one, uint32_t other) const {
    return hashes_[one] == hashes_[other] &&
           std::ranges::all_of(table_.columns(), [&](const Column& column) {
             return column.code(one) == column.code(other);
           });
  }

  const tables::Table& table_;
  Buffer<uint64_t> hashes_;
  Buffer<uint32_t> slots_; // rows, from 1
};

TableRepeats count_repeats(JobContext& context, const RepeatsJob& job) {
  tables::Workspace workspace(context.policy(), job.scratch.get());
  const tables::Table table(job.table);
  std::optional<RowSet> rows;
  if (std::ranges::none_of(job.table.columns, [&](const tables::ColumnInfo& column) {
        return tells_rows_apart(column, table.rows());
      })) {
    rows.emplace(context, table, workspace);
  }
  const Column* key = job.key ? &table.columns().at(*job.key) : nullptr;
  const Buffer<uint32_t> first_with_key(workspace, key != nullptr ? key->entry_count() : 0);
  TableRepeats found;
  for (uint32_t row = 0; row < table.rows(); ++row) {
    const auto note = [&](Repeats& repeats, uint32_t earlier) {
      if (repeats.count++ == 0) {
        repeats.line = table.places()[row];
        repeats.earlier_line = table.places()[earlier];
      }
    };
    const uint32_t code = key != nullptr ? key->code(row) : 0;
    if (const uint32_t first = rows ? rows->add(row) : row; first != row) {
      note(found.rows, first);
    } else if (code != 0 && first_with_key[code] != 0) {
      note(found.keys, first_with_key[code] - 1);
    } else if (code != 0) {
      first_with_key[code] = row + 1;
    }
    if (row % tables::steps_between_beats == 0) {
      context.progress();
    }
  }
  return found;
}

const Job repeats_job{"table repeats", count_repeats};

} // namespace

TableRepeats find_repeats(Host& host, Control& control, const tables::LoadedTable& table,
                          std::optional<uint32_t> key) {
  return host.workers().run(repeats_job, {table, key, tables::try_scratch_file()}, control);
}

} // namespace assay
