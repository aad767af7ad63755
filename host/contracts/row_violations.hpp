// Counts the rows that fail each demand, and keeps the first of them.
#pragma once

#include "contracts/table_file.hpp"
#include "contracts/table_schema.hpp"
#include "policy/mask.hpp"

#include <map>
#include <span>

namespace assay::contracts {

struct RowViolation {
  uint64_t place = 0;
  uint32_t shift = 0;              // from the row's offset to the cell's
  std::optional<uint64_t> first{}; // the place of the row that it repeats
  std::string_view first_file{};   // or the earlier part of the table that has that row
  std::string value{};             // empty unless it may be shown
  std::string row{};               // of a server's table: its key, if that may be shown
};

// A finding, and what its JSON has besides.
struct Placed {
  Finding finding;
  Json more = Json::object();
};

// Where each row of a table starts, and why some of them break the contract.
struct RowLog {
  std::vector<uint64_t> places;
  std::vector<std::string> reasons;
  std::vector<std::pair<uint64_t, size_t>> failures; // a place, and one of `reasons`
};

// Any thread may add.
class RowViolations {
public:
  RowViolations(size_t limit, Mask mask, RowLog* log)
      : limit_(limit), mask_(std::move(mask)), log_(log) {}

  void add(const Demand& demand, RowViolation fault, std::string_view value = {});
  // For rows that have no place, as a server's have none: so many, of which `example` is one.
  void add_unplaced(const Demand& demand, uint64_t rows, RowViolation example);
  // Of those that fail a strict demand.
  void add_failing_rows(std::span<const uint64_t> places);
  // Only a log keeps them.
  void add_rows(std::span<const uint64_t> places);

  // Once all are added, for each demand that `rows` were held to. Returns its entry in `tests`.
  Json settle(const Demand& demand, uint64_t rows);
  // Whether a settled demand has rows that count as failing.
  bool fails_rows(const Demand& demand) const;
  uint64_t count_failing_rows();
  // In the order of the file. The demands share the limit, so that one bad column hides no other,
  // and the last finding of each has the `count` of itself and the rest.
  std::vector<Placed> placed(const TableFile& file, std::optional<TableFile::Places> places,
                             const std::string& table);

private:
  struct Tally {
    uint64_t count = 0;
    std::vector<RowViolation> kept; // a heap with the last on top
    std::vector<uint64_t> places;   // of all, if there is a log or the demand is not strict
    bool is_within_bound = false;
    std::string extent; // how the count stands to the bound, if there is one
  };

  size_t limit_;
  Mask mask_;
  RowLog* log_;      // may be null
  std::mutex mutex_; // guards what follows
  std::map<const Demand*, Tally> tallies_;
  std::vector<uint64_t> failing_rows_;
  std::vector<Placed> shortfalls_; // where a bound asks for more failures than there are
};

} // namespace assay::contracts
