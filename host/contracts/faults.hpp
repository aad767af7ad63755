// Counts the rows that fail each demand, and keeps the first of them.
#pragma once

#include "contracts/table_file.hpp"
#include "contracts/table_schema.hpp"
#include "policy/mask.hpp"

#include <map>
#include <span>

namespace assay::contracts {

struct Fault {
  uint64_t place;
  uint32_t shift = 0;              // from the row's offset to the cell's
  std::optional<uint64_t> first{}; // the place of the row that it repeats
  std::string value{};             // empty unless it may be shown
};

// A finding, and what its JSON has besides.
struct Placed {
  Finding finding;
  Json more = Json::object();
};

// Any thread may add.
class Faults {
public:
  Faults(size_t limit, Mask mask) : limit_(limit), mask_(std::move(mask)) {}

  void add(const Demand& demand, Fault fault, std::string_view value = {});
  void add_failing_rows(std::span<const uint64_t> places);

  uint64_t count_failing_rows();
  // In the order of the file. The demands share the limit, so that one bad column hides no other,
  // and the last finding of each has the `count` of itself and the rest.
  std::vector<Placed> placed(const TableFile& file, TableFile::Places places,
                             const std::string& table);

private:
  struct Tally {
    uint64_t count = 0;
    std::vector<Fault> kept; // a heap with the last on top
  };

  size_t limit_;
  Mask mask_;
  std::mutex mutex_; // guards what follows
  std::map<const Demand*, Tally> tallies_;
  std::vector<uint64_t> failing_rows_;
};

} // namespace assay::contracts
