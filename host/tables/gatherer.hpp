// The first half of a load: a source's batches become one code for each cell.
#pragma once

#include "loader/typed_batch.hpp"
#include "tables/interner.hpp"
#include "tables/plain_numbers.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace assay::tables {

// Rows that arrived together, counted in the order of arrival.
struct Run {
  uint64_t part;
  uint32_t first;
  uint32_t size;
};

// A code for each row, in the order of arrival, and in as few bytes as the codes need.
class RowCodes {
public:
  explicit RowCodes(Workspace& workspace) : workspace_(&workspace), bytes_(workspace) {}

  // Every code so far is below `code_count`.
  void set(size_t first, std::span<const uint32_t> codes, uint32_t code_count);

  // Calls `use` with a pointer to the codes: of uint8_t, uint16_t or uint32_t.
  template <typename Use> void with(Use&& use) const {
    if (width_ == 1) {
      use(bytes_.begin());
    } else if (width_ == 2) {
      use(reinterpret_cast<uint16_t*>(bytes_.begin()));
    } else {
      use(reinterpret_cast<uint32_t*>(bytes_.begin()));
    }
  }

private:
  Workspace* workspace_;
  Buffer<uint8_t> bytes_;
  size_t width_ = 1;
};

struct GatheredColumn {
  explicit GatheredColumn(Workspace& workspace) : cells(workspace), codes(workspace) {}

  // Turns `numbers` into `cells` and `codes`.
  void intern_numbers();

  Interner cells;
  RowCodes codes;
  std::optional<PlainNumbers> numbers;      // in place of both, as long as all cells fit
  std::optional<sdk::DataType> stored_type; // see stored.hpp
};

class Gatherer {
public:
  using Types = std::vector<std::optional<sdk::DataType>>;

  // With `stored_types`, one for each column, it takes typed batches. In those, a column that has
  // no type holds numbers as text.
  Gatherer(Workspace& workspace, size_t column_count, const Types& stored_types = {});

  // Before any batch. The column may then be gathered as numbers, or with repeats among its cells.
  void allow_plain(size_t slot);
  // Any number of threads at once.
  void add(const assay_batch& batch);
  void add(const TypedBatch& batch);
  // Puts the runs in the table's order, and drops the rows after the first `row_limit`.
  void finish(uint64_t row_limit);

  uint64_t rows() const { return rows_; }
  bool is_truncated() const { return rows_ < arrived_; }
  const std::vector<Run>& runs() const { return runs_; }
  // How many distinct cells each column has.
  std::vector<uint32_t> cell_counts() const;
  // Hands the column over.
  GatheredColumn take(size_t slot) { return std::move(columns_[slot].gathered); }
  // About how many bytes the typed columns will need.
  uint64_t expected_size() const;

  uint64_t place(uint32_t arrival) const;
  bool places_are_offsets() const { return place_kind_ == ASSAY_PLACES_ARE_OFFSETS; }

private:
  // The codes of the entries that rows have had so far, in the dictionary of one part.
  struct Dictionary {
    uint64_t part = 0;
    std::vector<uint32_t> codes;
  };

  struct alignas(64) Guarded {
    explicit Guarded(Workspace& workspace) : gathered(workspace) {}

    std::mutex mutex;
    GatheredColumn gathered;
    std::map<std::thread::id, Dictionary> dictionaries; // a thread has one part at a time
  };

  uint32_t start_run(uint64_t part, uint64_t rows);
  uint32_t add_run(const assay_batch& batch);
  uint32_t add_run(const TypedBatch& batch);
  // `add_numbers(numbers, slot)` tries to do without codes. `code(column, slot, codes)` gives each
  // row its code.
  template <typename AddNumbers, typename Code>
  void fill_columns(uint32_t first, size_t rows, AddNumbers add_numbers, Code code);

  Workspace& workspace_;
  std::deque<Guarded> columns_;
  uint64_t rows_ = 0;

  std::mutex mutex_; // guards what follows
  std::vector<Run> runs_;
  uint32_t arrived_ = 0;
  // A place is the latest base plus its entry here or, in typed batches, plus the rows since then.
  Buffer<uint32_t> places_;
  std::vector<std::pair<uint32_t, uint64_t>> bases_; // {arrival, base}, where it changes
  uint32_t place_kind_ = ASSAY_PLACES_ARE_ROWS;
};

} // namespace assay::tables
