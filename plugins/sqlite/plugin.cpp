#include "sqlite/database.hpp"
#include "sqlite/header.hpp"

#include <assay/source.hpp>
#include <assay/validator.hpp>
#include <sqlite3.h>

namespace assay::sqlite {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t messages_kept = 50;
// Mapping pays only for a large file. Mapped pages stay resident, so only its start is mapped.
constexpr size_t smallest_mapped = size_t{1} << 20U;
constexpr const char* map_start = "PRAGMA mmap_size = 100000000";

// The first page that a line of SQLite's report names, or 0.
uint64_t page_named(std::string_view line) {
  constexpr std::string_view page = "age ";
  uint64_t number = 0;
  for (size_t at = line.find(page); at != npos && number == 0; at = line.find(page, at + 1)) {
    std::from_chars(line.begin() + at + page.size(), line.end(), number);
  }
  return number;
}

// A rowid is the value of an INTEGER PRIMARY KEY column.
std::string without_rowid(std::string_view line) {
  const size_t at = line.find("Rowid ");
  return at == npos ? std::string(line)
                    : std::string(line.substr(0, at)) + "a rowid is out of order";
}

// Turns the rows of quick_check into findings.
class Report {
public:
  explicit Report(const sdk::Call& call) : call_(call) {}

  void add_row(std::string_view row) {
    // One row, under a heading, lists the faults in pages; each other row is a fault in a table.
    if (row.starts_with("*** in database")) {
      for (size_t end = row.find('\n'); end != npos;) {
        row.remove_prefix(end + 1);
        end = row.find('\n');
        add_page_fault(without_rowid(row.substr(0, end)));
      }
      return;
    }
    keep(row);
    if (row != "ok") {
      add_table_fault(row);
    }
  }

  void finish() const { call_.json_fact("integrity_messages", "[" + messages_ + "]"); }

private:
  void keep(std::string_view message) {
    if (++count_ <= messages_kept) {
      messages_ += (messages_.empty() ? "" : ",") + sdk::json_string(message);
    }
  }

  void add_page_fault(const std::string& line) {
    keep(line);
    call_.error(
        {.code = "sqlite.page", .message = line, .help = restore_help, .page = page_named(line)});
  }

  void add_table_fault(std::string_view row) const {
    constexpr std::string_view place = " in ";
    const size_t at = row.find(place);
    call_.error({.code = "sqlite.constraint",
                 .message = row.starts_with("NULL")
                                ? "a NOT NULL column holds NULL"
                                : "a stored value breaks its table's definition",
                 .help = "correct the row, or restore the database from a backup",
                 .member = at == npos ? "" : row.substr(at + place.size())});
  }

  const sdk::Call& call_;
  std::string messages_;
  size_t count_ = 0;
};

void validate(const sdk::Call& call) {
  Database database(call);
  if (!database.open()) {
    return;
  }
  if (call.bytes().size() >= smallest_mapped) {
    database.run(map_start);
  }
  if (call.path().empty()) {
    // SQLite leaves them out for a read-only file, and the same bytes must get the same verdict.
    database.run("PRAGMA ignore_check_constraints = 1");
  }
  Report report(call);
  const int status = database.run("PRAGMA quick_check", [&](std::string_view row) {
    call.heartbeat();
    report.add_row(row);
  });
  if (status != SQLITE_OK) {
    database.report_failure(status);
  }
  report.finish();
  if (database.lacks_collation()) {
    call.warning({.code = "sqlite.collation",
                  .message = "the schema names a collation that only its own program has",
                  .help = "the pages were checked; queries that sort or compare by it will fail"});
  }
}

std::optional<std::string> locate(const sdk::Call& call) {
  if (call.path().empty()) {
    call.unchecked({.code = "sqlite.no-file",
                    .message = "a database can only be queried as a file",
                    .help = "unpack or save it to a file, and name that"});
    return std::nullopt;
  }
  Database database(call);
  return database.open() ? std::optional(database.uri()) : std::nullopt;
}

} // namespace
} // namespace assay::sqlite

ASSAY_MANIFEST(R"(
name = "sqlite"
description = "Checks SQLite databases and opens them for queries"
codes = ["sqlite.collation", "sqlite.companion", "sqlite.constraint", "sqlite.corrupt",
         "sqlite.empty", "sqlite.encrypted", "sqlite.header", "sqlite.hot-journal", "sqlite.locked",
         "sqlite.no-file", "sqlite.not-sqlite", "sqlite.page", "sqlite.schema",
         "sqlite.trailing-bytes", "sqlite.truncated", "sqlite.unsupported"]

[formats.sqlite]
extensions = [".sqlite", ".sqlite3"]
shared_extensions = [".db"]
signatures = ["53514c69746520666f726d6174203300"]
offers = ["validator", "database"]
proves = "Every page passes SQLite's quick_check; indexes are not compared with their tables, and values have no checksum."
advice = "Restore the database from a backup, or save what is left of a copy with the sqlite3 shell's .recover."

[settings.lock_wait_ms]
default = 3000
description = "How long to wait for another program's lock."
)");

ASSAY_OFFERS(assay::sdk::validator<assay::sqlite::validate>("sqlite"),
             assay::sdk::database<assay::sqlite::locate>("sqlite"))
