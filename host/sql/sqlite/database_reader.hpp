// Reading a database's tables whole, with the masks applied. Worker side.
#pragma once

#include "tables/value.hpp"
#include "workers/job.hpp"

#include <functional>
#include <span>

namespace assay {

// The values last until the next row.
using SqlRowListener = std::function<void(std::span<const tables::Value>)>;

class DatabaseReader {
public:
  struct Column {
    std::string name;
    std::string type; // as declared
    bool masked = false;
  };

  // Throws Error that says whether the file is locked, damaged, encrypted or empty.
  DatabaseReader(const JobContext& context, const std::string& path);
  ~DatabaseReader();

  // The user's tables and views.
  std::vector<std::string> tables() const;
  // `table` must be one of `tables()`. Both throw Error if it cannot or may not be read.
  std::vector<Column> columns(const std::string& table);
  // Yields every row, with all columns. In a masked column NULL stays NULL, and any other value is
  // a text that is equal where the values are: a token or, in `refuse` mode, a stand-in that is
  // good for counting and must not be shown. Masked keys inside JSON text are already hidden.
  void scan(const std::string& table, const SqlRowListener& on_row);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace assay
