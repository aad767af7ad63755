#include "sql/sqlite/open_databases.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

namespace assay::sql {
namespace {

constexpr int attempts = 3;

std::string schema_name(const Source& source) {
  return contains({"main", "temp"}, ascii_lower(source.name)) ? source.name + "_db" : source.name;
}

} // namespace

OpenDatabases::OpenDatabases(const JobContext& context, const Mask& mask,
                             const std::vector<Source>& sources) {
  // The last writer to leave removes its log, and with it the way in that the plugin chose.
  for (int attempt = 1;; ++attempt) {
    try {
      open(context, mask, sources);
      return;
    } catch (const SqliteError& error) {
      if (attempt == attempts ||
          (error.status() != SQLITE_CANTOPEN && error.status() != SQLITE_READONLY)) {
        throw;
      }
      databases_.clear();
      connection_.reset();
      files_.clear();
    }
  }
}

void OpenDatabases::open(const JobContext& context, const Mask& mask,
                         const std::vector<Source>& sources) {
  std::vector<std::string> names;
  for (const Source& source : sources) {
    files_.emplace_back(context, source.path, source.type);
    names.push_back(schema_name(source));
  }
  connection_ = files_.empty() ? std::make_unique<Connection>()
                               : std::make_unique<Connection>(files_[0].uri(), names[0]);
  connection_->watch([&context] { context.progress(); });
  for (size_t index = 0; index < files_.size(); ++index) {
    sqlite3_busy_timeout(connection_->handle(), files_[index].lock_wait_ms());
    if (index > 0) {
      connection_->run(fmt::format("ATTACH {} AS {}", quote_text(files_[index].uri()),
                                   quote_name(names[index])));
    }
    // Mapped pages stay resident, so only the start of a large file is mapped.
    connection_->run(fmt::format("PRAGMA {}.mmap_size = 100000000", quote_name(names[index])));
  }
  // What is learnt of the rows and what a statement then reads are the same state of the file.
  connection_->run("BEGIN");
  for (size_t index = 0; index < files_.size(); ++index) {
    databases_.emplace_back(mask, files_[index], *connection_, names[index]);
  }
}

void OpenDatabases::require_consistent() const {
  for (const DatabaseFile& file : files_) {
    file.require_consistent();
  }
}

void rethrow_file_fault(const SqliteError& error, const std::vector<Source>& sources) {
  std::vector<std::string> names;
  names.reserve(sources.size());
  for (const Source& source : sources) {
    names.emplace_back(file_name(source.path));
  }
  const std::string files = join(names, " or ");
  if (names.size() > 1 && std::string_view(error.what()).ends_with("objects in database main")) {
    fail("{}: a view or trigger names its database as `main`, so that source must come first",
         files);
  }
  switch (error.status()) {
  case SQLITE_BUSY:
  case SQLITE_PROTOCOL:
    fail("{}: the database is locked by another program; try again when it has finished", files);
  case SQLITE_CORRUPT:
  case SQLITE_NOTADB:
    fail("{}: the database is damaged; assay check or inspect_file says where", files);
  case SQLITE_IOERR:
  case SQLITE_CANTOPEN:
    fail("{}: the database could not be read ({}); try again when nothing is writing to it", files,
         error.what());
  default:
    return;
  }
}

} // namespace assay::sql
