// What the cache holds, and when it lets go.
#pragma once

#include "os/file_version.hpp"
#include "tables/cache.hpp"

#include <condition_variable>
#include <list>
#include <map>
#include <set>

namespace assay::tables {

// One load's columns.
struct Block {
  std::shared_ptr<const os::Descriptor> file;
  uint64_t size = 0;
  bool is_spilled = false;
  Json warnings{}; // the source's, which may depend on the columns read
};

// What is known of one file or table, read in one way.
struct Item {
  std::string key;
  std::string path;
  std::string version;

  Json outline{};
  Json summary{}; // of the last load
  std::vector<Block> blocks{};
  std::map<uint32_t, Json> columns{}; // layouts, each with its `block`
  Json places{};
};

// Any thread may use it.
class Shelf {
public:
  explicit Shelf(uint64_t budget) : budget_(budget) {}

  // The sole right to one item, so that two calls never load the same columns.
  class Loan {
  public:
    // Waits for its turn. The item is blank unless it is of this version.
    Loan(Shelf& shelf, const std::string& key, const std::string& path,
         const os::FileVersion& version, const Control& control);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    Item& item() { return held_.front(); }

  private:
    Shelf& shelf_;
    bool keeps_;
    std::list<Item> held_;
  };

private:
  void drop_least_recent();

  uint64_t budget_;
  std::mutex mutex_; // guards what follows
  std::condition_variable returned_;
  std::list<Item> items_; // the most recently used first
  std::set<std::string> lent_;
};

} // namespace assay::tables
