#include "formats/probed.hpp"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/core.h>

#include <random>
#include <thread>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

constexpr size_t page = 4096;
const std::string filled = "CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT);"
                           "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) "
                           "INSERT INTO t SELECT 5550000 + i, printf('%0100d', i) FROM n;";
const std::string keyed = "CREATE TABLE k(a TEXT COLLATE backwards PRIMARY KEY, b) WITHOUT ROWID; "
                          "INSERT INTO k VALUES('a', 1), ('b', 2);";
const std::string logged = "PRAGMA journal_mode = WAL;" + filled;

// Another program's connection.
class Writer {
public:
  Writer(const std::string& path, const std::string& sql) {
    sqlite3_open(path.c_str(), &connection_);
    sqlite3_create_collation(connection_, "backwards", SQLITE_UTF8, nullptr,
                             [](void*, int, const void* left, int, const void* right) {
                               return *static_cast<const char*>(right) -
                                      *static_cast<const char*>(left);
                             });
    run(sql);
  }
  ~Writer() { sqlite3_close(connection_); }

  void run(const std::string& sql) const {
    BOOST_REQUIRE_MESSAGE(sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr) == 0,
                          sqlite3_errmsg(connection_));
  }

private:
  sqlite3* connection_ = nullptr;
};

std::string database_of(const std::string& sql) {
  const Folder folder;
  Writer(folder.path("a.db"), sql).run("");
  return read_file(folder.path("a.db"));
}

std::string with_schema(const std::string& change) {
  return database_of(filled + "PRAGMA writable_schema = 1;" + change);
}

// The findings for a.db, after making sure that both interfaces leave the folder as it was.
std::string check(const Folder& folder) {
  const auto before = folder.list();
  probe({"database", folder.path("a.db"), "lock_wait_ms=0"});
  std::string findings = summary(probe({"validate", folder.path("a.db"), "lock_wait_ms=30"}));
  // The real program reads in a sandbox, and must find the same.
  const Folder elsewhere;
  const std::string policy =
      elsewhere.write("p.toml", "version = 1\n[plugins.sqlite]\nlock_wait_ms = 30\n");
  const Outcome sandboxed = test::assay({"check", folder.path("a.db"), "--policy", policy});
  BOOST_TEST((findings.empty() ? sandboxed.status == 0
                               : mentions(sandboxed.out, findings.substr(findings.find(' ') + 1))),
             findings << " against " << sandboxed.out << sandboxed.err);
  BOOST_TEST(folder.list() == before);
  return findings;
}

// What a crash leaves, or a copy of a folder in use.
void copy_files(const Folder& from, const Folder& to, const Arguments& names) {
  for (const std::string& name : names) {
    to.write(name, read_file(from.path(name)));
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(a_database_from_a_newer_sqlite_is_not_called_damaged) {
  const auto newer = [](const std::string& change) {
    // The header names version 3.999.0.
    return overwritten(with_schema("UPDATE sqlite_schema SET " + change), 96,
                       std::string("\0\x3D\x05\x18", 4));
  };
  for (const char* column : {"v DEFAULT 1__000", "v) UNHEARD, (w"}) {
    const std::string bytes = newer(fmt::format("sql = 'CREATE TABLE t(id, {})'", column));
    for (const char* mode : {"validate", "database"}) {
      const Json result = probe_bytes(mode, "a.db", bytes);
      BOOST_TEST(summary(result) == "unchecked sqlite.unsupported", column << ": " << result);
      BOOST_TEST(mentions(result.dump(), "3.999.0"));
    }
  }
  for (const char* damage : {"rootpage = 999999", "sql = 'CREATE TABLE t(id, '",
                             "sql = 'CREATE TABLE t(id, ' || char(1) || ')'"}) {
    BOOST_TEST(summary(probe_bytes("validate", "a.db", newer(damage))) == "error sqlite.schema",
               damage);
  }
}

BOOST_AUTO_TEST_CASE(verdicts) {
  const std::string sound = database_of(filled);
  std::string ciphertext(2 * page, '\0');
  std::generate(ciphertext.begin(), ciphertext.end(), std::mt19937(1));
  const std::string bad_schema = with_schema("UPDATE sqlite_schema SET sql = 'CREATE TABLE t(,'");
  expect_verdicts(
      "a.sqlite",
      {
          {"sound", sound, ""},
          {"closed WAL", database_of(logged), ""},
          {"FTS5 and R-tree",
           database_of(
               "CREATE VIRTUAL TABLE f USING fts5(a); CREATE VIRTUAL TABLE r USING rtree(i, a, b)"),
           ""},
          {"missing module",
           with_schema("INSERT INTO sqlite_schema VALUES('table', 'v', 'v', 0, 'CREATE VIRTUAL "
                       "TABLE v USING absent(a)')"),
           ""},
          {"missing collation", database_of(filled + "CREATE INDEX i ON t(v COLLATE backwards)"),
           "warning sqlite.collation"},
          {"key in a missing collation", database_of(keyed), "warning sqlite.collation"},
          {"missing function",
           with_schema("UPDATE sqlite_schema SET sql = 'CREATE TABLE t(id INTEGER PRIMARY KEY, v "
                       "TEXT, w AS (absent(v)) NOT NULL)'"),
           "unchecked sqlite.unsupported"},
          {"newer syntax", overwritten(bad_schema, 96, "\1"), "unchecked sqlite.unsupported"},
          {"damaged schema", bad_schema, "error sqlite.schema"},
          {"NULL",
           with_schema("INSERT INTO t VALUES(1, NULL); UPDATE sqlite_schema SET sql = replace(sql, "
                       "'TEXT', 'TEXT NOT NULL')"),
           "error sqlite.constraint"},
          {"empty", "", "unchecked sqlite.empty"},
          {"encrypted", ciphertext, "unchecked sqlite.encrypted"},
          {"text", "id,name\n", "error sqlite.not-sqlite"},
          {"page size", overwritten(sound, 16, "\3"), "error sqlite.header"},
          {"cut in the header", sound.substr(0, 50), "error sqlite.truncated"},
          {"cut at a page", sound.substr(0, 3 * page), "error sqlite.truncated"},
          {"last byte lost", sound.substr(0, sound.size() - 1), "error sqlite.truncated"},
          {"closed WAL, cut", database_of(logged).substr(0, 3 * page), "error sqlite.truncated"},
          {"trailing bytes", sound + "\n", "warning sqlite.trailing-bytes"},
      });
}

BOOST_AUTO_TEST_CASE(a_fault_has_its_page_and_no_value) {
  const std::string sound = database_of(filled);
  const std::string pointers = sound.substr(2 * page + 8, 4);
  const Json result =
      probe_bytes("validate", "a.db",
                  overwritten(sound, 2 * page + 8, pointers.substr(2) + pointers.substr(0, 2)));
  BOOST_TEST(summary(result) == "error sqlite.page");
  BOOST_TEST(first_finding(result)["page"] == Json(3));
  BOOST_TEST(result["facts"]["integrity_messages"].items().size() == 1U);
  BOOST_TEST(!mentions(result.dump(), "555"));
}

BOOST_AUTO_TEST_CASE(the_log_is_read_in_every_state) {
  const Folder live;
  // The damage is only in the log, so finding it shows that the log was read.
  const Writer writer(live.path("a.db"),
                      logged + "INSERT INTO t VALUES(1, NULL); PRAGMA wal_checkpoint");
  BOOST_TEST(check(live) == "");
  writer.run("PRAGMA writable_schema = 1; UPDATE sqlite_schema SET sql = replace(sql, 'TEXT', "
             "'TEXT NOT NULL')");
  BOOST_TEST(check(live) == "error sqlite.constraint");

  const Folder copy;
  copy_files(live, copy, {"a.db"});
  BOOST_TEST(check(copy) == "");
  copy.write("a.db-wal", "");
  BOOST_TEST(check(copy) == "");
  for (const char* name : {"a.db-wal", "a.db-shm"}) {
    copy_files(live, copy, {name});
    BOOST_TEST(check(copy) == "error sqlite.constraint");
    BOOST_TEST((read_file(copy.path(name)) == read_file(live.path(name))));
  }
}

BOOST_AUTO_TEST_CASE(an_interrupted_write_is_not_called_corrupt) {
  const Folder live;
  const Writer writer(live.path("a.db"),
                      filled + "PRAGMA cache_size = 1; BEGIN; UPDATE t SET v = v || v");
  const Folder crashed;
  copy_files(live, crashed, {"a.db", "a.db-journal"});
  BOOST_TEST(check(crashed) == "unchecked sqlite.hot-journal");
}

BOOST_AUTO_TEST_CASE(a_lock_is_waited_for_and_then_named) {
  const Folder folder;
  const Writer writer(folder.path("a.db"), filled + "BEGIN EXCLUSIVE");
  BOOST_TEST(check(folder) == "unchecked sqlite.locked");
  const std::jthread release([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    writer.run("ROLLBACK");
  });
  BOOST_TEST(summary(probe({"validate", folder.path("a.db"), "lock_wait_ms=60000"})) == "");
}

BOOST_AUTO_TEST_CASE(a_browser_style_exclusive_log_is_locked) {
  const Folder folder;
  const Writer writer(folder.path("a.db"), "PRAGMA locking_mode = EXCLUSIVE;" + logged);
  BOOST_TEST(check(folder) == "unchecked sqlite.locked");
}

BOOST_AUTO_TEST_CASE(a_folder_that_cannot_be_written_is_no_obstacle) {
  const Folder live;
  const Writer writer(live.path("a.db"), logged);
  for (const Arguments& names : {Arguments{"a.db"}, Arguments{"a.db", "a.db-wal"},
                                 Arguments{"a.db", "a.db-shm", "a.db-wal"}}) {
    const Folder folder;
    copy_files(live, folder, names);
    for (const std::string& name : names) {
      chmod(folder.path(name).c_str(), 0444);
    }
    chmod(folder.path().c_str(), 0555);
    const Json result =
        run({built("bin/plugin_probe"), "validate", folder.path("a.db")}, {.unprivileged = true})
            .json();
    chmod(folder.path().c_str(), 0700);
    BOOST_TEST(summary(result) == "");
    BOOST_TEST(result["facts"]["integrity_messages"] == Json::array({"ok"}));
    BOOST_TEST(folder.list() == names);
  }
}

BOOST_AUTO_TEST_CASE(odd_companions_are_not_opened) {
  const Folder folder;
  folder.write("a.db", database_of(logged));
  BOOST_REQUIRE(symlink("a.db", folder.path("a.db-wal").c_str()) == 0);
  BOOST_TEST(check(folder) == "unchecked sqlite.companion");
  unlink(folder.path("a.db-wal").c_str());
  BOOST_REQUIRE(mkfifo(folder.path("a.db-journal").c_str(), 0600) == 0);
  BOOST_TEST(check(folder) == "unchecked sqlite.companion");
}

BOOST_AUTO_TEST_CASE(any_file_name_survives_the_uri) {
  const Folder folder;
  const std::string path = folder.write("a?mode=rw#%41 é.db", database_of(filled));
  BOOST_TEST(probe({"validate", path})["facts"]["integrity_messages"] == Json::array({"ok"}));
  BOOST_TEST(mentions(probe({"database", path})["uris"].dump(),
                      "/a%3Fmode=rw%23%2541%20%C3%A9.db?mode=ro"));
}
