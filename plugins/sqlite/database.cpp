#include "sqlite/database.hpp"

#include "common/utf8.hpp"
#include "sqlite/header.hpp"

#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <memory>

namespace assay::sqlite {
namespace {

constexpr int instructions_per_heartbeat = 100000;
constexpr int lock_poll_ms = 10;

struct SidecarFile {
  bool exists = false;
  bool irregular = false;
  bool has_bytes = false;
};

SidecarFile companion(std::string_view path, std::string_view suffix) {
  struct stat status {};
  if (lstat(fmt::format("{}{}", path, suffix).c_str(), &status) != 0) {
    return {};
  }
  return {true, !S_ISREG(status.st_mode), status.st_size > 0};
}

std::string escape_for_uri(std::string_view path) {
  std::string escaped;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain =
        byte > ' ' && byte < 0x7F && std::string_view("%?#'").find(letter) == path.npos;
    escaped += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

int compare_bytes(void* /*state*/, int left_size, const void* left, int right_size,
                  const void* right) {
  return std::string_view(static_cast<const char*>(left), left_size)
      .compare(std::string_view(static_cast<const char*>(right), right_size));
}

bool is_damage(int status) {
  return (status & 0xFF) == SQLITE_CORRUPT || (status & 0xFF) == SQLITE_NOTADB;
}

bool is_lock(int status) {
  return (status & 0xFF) == SQLITE_BUSY || status == SQLITE_PROTOCOL ||
         status == SQLITE_READONLY_RECOVERY || status == SQLITE_READONLY_CANTINIT;
}

// Whether a complaint about the schema is the parser's, and about text that a program could have
// written. The others are about its records, or about bytes that only damage leaves.
bool may_be_newer_sql(std::string_view reason) {
  constexpr std::array of_damage{"invalid rootpage", "orphan index", "already exists",
                                 "incomplete input"};
  const auto is_control = [](unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; };
  return reason.find(") - ") != reason.npos && common::is_utf8(reason) &&
         std::ranges::none_of(reason, is_control) &&
         std::ranges::none_of(of_damage, [&](const char* end) { return reason.ends_with(end); });
}

} // namespace

Database::~Database() { sqlite3_close(connection_); }

bool Database::open() {
  if (!require_header(call_)) {
    return false;
  }
  lock_deadline_ =
      std::chrono::steady_clock::now() +
      std::chrono::milliseconds(std::min<uint64_t>(call_.count_setting("lock_wait_ms"), INT32_MAX));
  int status = SQLITE_OK;
  // The last writer to leave removes the log, and with it the way in that was chosen.
  for (std::string tried;; tried = uri_) {
    if (!call_.path().empty() && !choose_uri()) {
      return false;
    }
    if (!tried.empty() && uri_ == tried && !is_lock(status)) {
      break;
    }
    status = connect();
    if (!(is_lock(status) || (status & 0xFF) == SQLITE_CANTOPEN) || !wait_for_lock()) {
      break;
    }
  }
  if ((status == SQLITE_OK || is_damage(status)) && !has_all_pages()) {
    return false;
  }
  if (status != SQLITE_OK) {
    report_failure(status);
  }
  return status == SQLITE_OK;
}

bool Database::choose_uri() {
  const SidecarFile log = companion(call_.path(), "-wal");
  const SidecarFile index = companion(call_.path(), "-shm");
  const SidecarFile journal = companion(call_.path(), "-journal");
  if (log.irregular || index.irregular || journal.irregular) {
    call_.unchecked({.code = "sqlite.companion",
                     .message = "the -wal, -shm or -journal beside the database is a link or a "
                                "special file",
                     .help = "put the real file there"});
    return false;
  }
  has_log_ = log.has_bytes;
  uri_ = fmt::format("file:{}?mode=ro&vfs={}&readonly_shm=1", escape_for_uri(call_.path()),
                     reading_vfs());
  if (log.exists && !index.exists) {
    uri_ += fmt::format("&{}=1", private_index_parameter);
  } else if (!log.exists && !journal.has_bytes &&
             call_.bytes()[read_version_offset] == wal_version) {
    // Nobody has it open, and any other way in needs a log.
    uri_ += "&immutable=1";
  }
  return true;
}

int Database::connect() {
  sqlite3_close(connection_);
  const int status = sqlite3_open_v2(uri_.empty() ? ":memory:" : uri_.c_str(), &connection_,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOFOLLOW |
                                         SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE,
                                     nullptr);
  if (status != SQLITE_OK) {
    return status;
  }
  sqlite3_progress_handler(
      connection_, instructions_per_heartbeat,
      [](void* self) { return is_cancelled(static_cast<Database*>(self)->call_) ? 1 : 0; }, this);
  sqlite3_collation_needed(
      connection_, this, [](void* self, sqlite3* connection, int, const char* name) {
        static_cast<Database*>(self)->lacks_collation_ = true;
        sqlite3_create_collation(connection, name, SQLITE_UTF8, nullptr, compare_bytes);
      });
  if (const int attached = uri_.empty() ? attach_bytes() : SQLITE_OK; attached != SQLITE_OK) {
    return attached;
  }
  // The transaction holds the lock, so all that follows sees one state of the file.
  const int begun = run("BEGIN");
  return begun != SQLITE_OK ? begun : run("SELECT 1 FROM sqlite_schema LIMIT 1");
}

int Database::attach_bytes() {
  std::string_view bytes = call_.bytes();
  // A database in memory cannot be in WAL mode.
  if (bytes[read_version_offset] == wal_version) {
    patched_copy_ = bytes;
    patched_copy_[read_version_offset] = patched_copy_[write_version_offset] = rollback_version;
    bytes = patched_copy_;
  }
  const auto size = static_cast<sqlite3_int64>(bytes.size());
  return sqlite3_deserialize(connection_, "main",
                             reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
                             size, size, SQLITE_DESERIALIZE_READONLY);
}

bool Database::wait_for_lock() const {
  if (std::chrono::steady_clock::now() >= lock_deadline_) {
    return false;
  }
  call_.heartbeat();
  sqlite3_sleep(lock_poll_ms);
  return true;
}

// The call's bytes are from before the lock, when a writer may have been halfway.
bool Database::has_all_pages() const {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection_, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  std::string header(header_size, '\0');
  sqlite3_int64 size = 0;
  if (file == nullptr || file->pMethods == nullptr ||
      file->pMethods->xFileSize(file, &size) != SQLITE_OK ||
      file->pMethods->xRead(file, header.data(), header_size, 0) != SQLITE_OK) {
    report_failure(SQLITE_IOERR);
    return false;
  }
  return require_all_pages(call_, header, size, has_log_);
}

int Database::run(const char* sql, const std::function<void(std::string_view)>& row) {
  sqlite3_stmt* statement = nullptr;
  int status = sqlite3_prepare_v2(connection_, sql, -1, &statement, nullptr);
  if (status != SQLITE_OK) {
    return status;
  }
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                         sqlite3_finalize);
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, 0));
    if (row && text != nullptr) {
      row(text);
    }
  }
  return status == SQLITE_DONE ? SQLITE_OK : status;
}

// SQLite's own message can quote the schema, so it only picks one of ours.
void Database::report_failure(int status) const {
  call_.heartbeat();
  const std::string_view reason = sqlite3_errmsg(connection_);
  const bool in_schema = reason.starts_with("malformed database schema");
  const auto writer =
      in_schema && may_be_newer_sql(reason) ? newer_writer(call_.bytes()) : std::nullopt;
  if (is_lock(status)) {
    call_.unchecked({.code = "sqlite.locked",
                     .message = "the database is locked by another program",
                     .help = "try again when it has finished, or raise lock_wait_ms under "
                             "[plugins.sqlite] in the policy"});
  } else if (status == SQLITE_READONLY_ROLLBACK) {
    call_.unchecked({.code = "sqlite.hot-journal",
                     .message = "a write was interrupted, and the -journal file has yet to undo it",
                     .help = "keep the two files together, and read the database once with a "
                             "program that may write to it, such as the sqlite3 shell"});
  } else if (writer) {
    call_.unchecked({.code = "sqlite.unsupported",
                     .message = fmt::format("the database was written by SQLite {}, and has a "
                                            "definition that the installed {} cannot read",
                                            *writer, sqlite3_libversion()),
                     .help = "check or export it with that version's sqlite3 shell"});
  } else if (status == SQLITE_ERROR) {
    call_.unchecked({.code = "sqlite.unsupported",
                     .message = fmt::format("the schema needs a function, extension or syntax "
                                            "that SQLite {} lacks",
                                            sqlite3_libversion()),
                     .help = "run PRAGMA quick_check in the program that made the database"});
  } else if (is_damage(status)) {
    const bool in_header = status == SQLITE_NOTADB;
    call_.error({.code = in_header   ? "sqlite.header"
                         : in_schema ? "sqlite.schema"
                                     : "sqlite.corrupt",
                 .message = in_header   ? "the header is damaged"
                            : in_schema ? "the definition of a table, index or view is damaged"
                                        : "SQLite met a damaged page and could not read on",
                 .help = restore_help});
  } else if ((status & 0xFF) == SQLITE_NOMEM) {
    throw std::bad_alloc();
  } else {
    throw std::runtime_error(fmt::format(
        "SQLite says \"{}\" (code {}); check that the database and any -wal, -shm or -journal "
        "beside it can be read",
        sqlite3_errstr(status), status));
  }
}

} // namespace assay::sqlite
