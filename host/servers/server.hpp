// One of the policy's connections, for the length of a call. Host side.
//
// Its tables come from `tables_of`, as a file's do: the outline has each column's declaration,
// stored type and mask, and the TableCache loads typed, masked rows. `TableFile::selection` says
// which rows, and `TableRequest::row_limit` how many.
#pragma once

#include "servers/dialect.hpp"
#include "servers/guard.hpp"
#include "tables/outline.hpp"
#include "tables/value.hpp"

#include <assay/server.hpp>

#include <functional>
#include <span>

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::servers {

// The row lasts until it returns. A boolean is 1 or 0, a date or time ISO text, and a number that
// is not of an integer or floating-point type a `decimal`.
using RowListener = std::function<void(std::span<const tables::Value> row)>;
using ColumnListener = std::function<void(const std::vector<sdk::ServerColumn>& columns)>;

class Server {
public:
  struct Limits {
    uint64_t rows = UINT64_MAX;
    uint64_t bytes = UINT64_MAX; // no row is begun once the rows so far have this many
    int64_t time_ms = 0;         // 0 for the policy's
    bool is_open = false;        // it reads nothing masked, so an error may quote the server
  };

  // `connection` is the `path` of a Source or TableFile that `is_server`. Connects when first
  // needed.
  Server(Host& host, Control& control, std::string connection);

  const SqlDialect& dialect() const { return dialect_; }
  // Those that the connection grants, by name.
  std::vector<sdk::ServerTable> tables();
  // Takes the name and kind of one of them, and adds its columns and their masks.
  tables::TableOutline outline(const tables::TableOutline& listed);
  // A statement that the host did not write must pass this before it runs. See guard.hpp.
  Examined examine(const std::string& sql);

  // Runs a statement that the host wrote, read-only and within the call's time. No plan is checked
  // and NO VALUE IS MASKED: show only counts, and figures of columns that are not masked. Throws
  // Error, which quotes no value, unless every row has arrived.
  void run(const std::string& sql, const RowListener& on_row);
  // The columns come before any row. Returns whether the limits left rows out.
  bool run(const std::string& sql, const Limits& limits, const ColumnListener& on_columns,
           const RowListener& on_row);

private:
  Host& host_;
  Control& control_;
  std::string connection_;
  SqlDialect dialect_;
};

} // namespace assay::servers
