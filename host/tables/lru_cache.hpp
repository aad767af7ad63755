// What the cache holds, and when it lets go.
#pragma once

#include "os/file_version.hpp"
#include "tables/cache.hpp"

#include <condition_variable>
#include <list>
#include <map>
#include <set>

namespace assay::tables {

// What is known of one file or table, read in one way.
struct Item {
  void clear() { *this = {key, file, state}; }

  std::string key;
  TableFile file;
  std::string state;

  std::optional<std::vector<TableOutline>> outline{};
  std::string version{};             // that the pieces were asked for with
  std::vector<LoadedTable> pieces{}; // one for each load, without its columns
  // By index and strictness. Each `block` is the number of a piece.
  std::map<std::pair<uint32_t, bool>, ColumnInfo> columns{};
  std::optional<LoadedTable::Spot> places{};
};

// Any thread may use it.
class LruCache {
public:
  explicit LruCache(uint64_t budget) : budget_(budget) {}

  // The sole right to one item, so that two calls never load the same columns.
  class Lease {
  public:
    // Waits for its turn. The item is blank unless it is of this state of the file.
    Lease(LruCache& cache, const std::string& key, const TableFile& file,
          const os::FileVersion& state, const Control& control);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Item& item() { return held_.front(); }

  private:
    LruCache& cache_;
    bool keeps_;
    std::list<Item> held_;
  };

private:
  void drop_least_recent();

  uint64_t budget_;
  std::mutex mutex_; // guards what follows
  std::condition_variable returned_;
  std::list<Item> items_; // the most recently used first
  std::set<std::string> leased_;
};

} // namespace assay::tables
