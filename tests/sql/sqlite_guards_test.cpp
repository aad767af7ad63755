// What SQLite's engine allows by name, and how it masks a database that it does not read whole.
#include "base/text.hpp"
#include "sql/sql_support.hpp"
#include "sql/sqlite/trace.hpp"

using namespace assay;
using namespace assay::test;

namespace {

constexpr const char* address = "ann.lee@mail.example";

// Far more rows than a sample takes. Row 10,000 alone has an address, in each kind of column.
struct LargeTable {
  LargeTable() {
    make_database(
        folder.path("d.db"),
        fmt::format("CREATE TABLE t(id INTEGER PRIMARY KEY, sku TEXT, note TEXT COLLATE NOCASE, "
                    "qty INT, day TEXT); CREATE INDEX by_sku ON t(sku);"
                    "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
                    "INSERT INTO t SELECT i, 'part-' || i, iif(i = 15000, 'lost', 'fine'), 1, "
                    "'2026-03-25' FROM n;"
                    "UPDATE t SET note = 'ask {0} first', qty = '{0}' WHERE id = 10000;"
                    "CREATE TABLE e AS SELECT id, note FROM t; CREATE INDEX loud ON e(lower(note))",
                    address));
  }

  Folder folder;
};

} // namespace

BOOST_AUTO_TEST_CASE(a_module_that_is_not_known_is_gone) {
  const auto add_module = +[](sqlite3* handle, char**, const sqlite3_api_routines*) {
    static const sqlite3_module module{};
    return sqlite3_create_module(handle, "sqlite_dbpage", &module, nullptr);
  };
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(add_module));
  sql::Connection connection;
  sqlite3_reset_auto_extension();
  std::string modules;
  for (sql::Statement row = connection.prepare("PRAGMA module_list"); row.step();) {
    modules += row.text(0) + ' ';
  }
  BOOST_TEST((mentions(modules, "fts5 ") && !mentions(modules, "sqlite_")), modules);
}

BOOST_AUTO_TEST_CASE(an_instruction_that_is_not_known_is_refused) {
  sql::Connection connection;
  sql::Program program = sql::program_of(connection, "SELECT 1");
  BOOST_TEST(sql::trace_program(program, {}).results.size() == 1);
  program.at(1).opcode = "CopyPages";
  BOOST_CHECK_EXCEPTION(sql::trace_program(program, {}), Error, [](const Error& error) {
    return error.kind() == Error::Kind::refused && mentions(error.what(), "CopyPages");
  });
}

BOOST_AUTO_TEST_CASE(what_is_read_decides_and_no_word_does) {
  const Folder folder;
  make_database(folder.path("d.db"),
                fmt::format(R"(CREATE TABLE rates("from" TEXT, note TEXT, email TEXT);
                               INSERT INTO rates VALUES('2026-03-25', 'dbstat', '{}');
                               CREATE VIRTUAL TABLE pages USING dbstat)",
                            address));
  Analyst analyst(folder);
  check_has(analyst.rows("SELECT * FROM rates"), R"([["2026-03-25","dbstat",)");
  BOOST_TEST(analyst.rows("SELECT count(*) FROM rates WHERE note IN ('dbstat', 'sqlite_master', "
                          "'pragma_integrity_check')") == "[[1]]");
  for (const char* sql :
       {"SELECT * FROM dbstat", "SELECT * FROM main.'dbstat'", "SELECT * FROM pages",
        "SELECT 1 FROM dbstat JOIN (SELECT 5 AS payload) USING (payload)", "PRAGMA integrity_check",
        "SELECT * FROM pragma_integrity_check"}) {
    BOOST_TEST(analyst.rows(sql).starts_with("Refused:"), sql << ": " << analyst.rows(sql));
  }
}

BOOST_AUTO_TEST_CASE(binary_and_loose_json_are_masked) {
  const Folder folder;
  // The first two are {"email":"ann@b.example","n":7} and [{"password":"ann-42!x"}] in JSONB.
  make_database(folder.path("d.db"), "CREATE TABLE t(a, b, c); INSERT INTO t VALUES("
                                     "x'cc1957656d61696cc70d616e6e40622e6578616d706c65176e1337',"
                                     "x'cb14cc128770617373776f72648a616e6e2d34322178',"
                                     "'{email:\"ann@b.example\", n: 7}')");
  Analyst analyst(folder);
  for (const char* column : {"a", "b", "c"}) {
    for (const char* term : {"{}", "CAST({} AS TEXT)", "hex({})"}) {
      const std::string shown =
          analyst.rows(fmt::format("SELECT {} FROM t", fmt::format(fmt::runtime(term), column)));
      BOOST_TEST((!mentions(shown, "ann") && !mentions(ascii_lower(shown), "616e6e")), shown);
    }
    check_has(analyst.rows(fmt::format("SELECT {} FROM t", column)), "{");
  }
  BOOST_TEST(analyst.rows("SELECT a ->> '$.n' FROM t") == "[[7]]");
}

BOOST_AUTO_TEST_CASE(a_commit_to_a_live_log_is_searched_anew) {
  const Folder folder;
  const OtherProgram writer(folder.path("d.db"), "PRAGMA journal_mode = WAL; CREATE TABLE t(note);"
                                                 "INSERT INTO t VALUES('fine')");
  Analyst analyst(folder);
  for (int round = 0; round < 20; ++round) {
    BOOST_TEST(analyst.rows("SELECT upper(note) FROM t") == R"([["FINE"]])");
    writer.run(fmt::format("UPDATE t SET note = 'ask {}'", address));
    BOOST_TEST(!mentions(analyst.rows("SELECT hex(note) FROM t"), "616E6E2E"));
    writer.run("UPDATE t SET note = 'fine'");
  }
}

BOOST_FIXTURE_TEST_CASE(a_span_that_no_sample_shows_is_never_seen, LargeTable) {
  for (const char* sql :
       {"SELECT * FROM t WHERE id = 10000", "SELECT rowid, * FROM t WHERE sku = 'part-10000'",
        "SELECT substr(note, 1, 9), substr(qty, 1, 5) FROM t WHERE id = 10000",
        "SELECT substr(note, 1, 9) FROM t WHERE rowid = 10000", "SELECT min(note), max(qty) FROM t",
        "SELECT note FROM t GROUP BY 1",
        "SELECT lower(note) FROM e ORDER BY lower(note) LIMIT 1"}) {
    const std::string shown = Analyst(folder).rows(sql);
    BOOST_TEST(shown.starts_with("[["), sql << ": " << shown);
    BOOST_TEST(!mentions(shown, "ann"), sql << ": " << shown);
  }
  for (const std::string& test :
       {std::string("note LIKE '%ann.lee%'"), fmt::format("qty = '{}'", address),
        std::string("qty BETWEEN 'ann' AND 'ano'"), fmt::format("qty = lower('{}')", address),
        std::string("id = 10000 AND note < 'ask b' AND note > 'ask a'"),
        fmt::format("note IN ('a', 'b', 'ask {} first')", address)}) {
    BOOST_TEST(Analyst(folder).rows("SELECT count(*) FROM t WHERE " + test) == "[[0]]", test);
  }
  Analyst analyst(folder);
  BOOST_TEST(analyst.rows("SELECT count(*) FROM t WHERE note >= 'LOST' AND note <= 'LOST'") ==
             "[[1]]");
  check_has(analyst.ask("SELECT 1 FROM t WHERE note LIKE '%ann%'").dump(), "sql.masked-spans");
  check_has(analyst.ask("SELECT note FROM t WHERE id = 10000").dump(), R"("masked_spans":1)");
}

BOOST_FIXTURE_TEST_CASE(a_lookup_does_not_read_the_whole_table, LargeTable) {
  constexpr size_t page_size = 4096;
  std::string bytes = read_file(folder.path("d.db"));
  bytes.replace(bytes.find("part-15000lost") / page_size * page_size, page_size, page_size, 'x');
  folder.write("d.db", bytes);
  Analyst analyst(folder);
  check_has(analyst.rows("SELECT max(day) FROM t"), "damaged");
  for (const char* key : {"id = 7000", "sku = 'part-7000'", "sku IN ('part-7000', 'x', 'y')",
                          "id = 7000 AND day >= '2026-01-01' AND qty > 0"}) {
    BOOST_TEST(analyst.rows(fmt::format("SELECT *, upper(note), qty * 2 FROM t WHERE {}", key)) ==
                   R"([[7000,"part-7000","fine",1,"2026-03-25","FINE",2]])",
               key);
  }
}

BOOST_AUTO_TEST_CASE(a_full_text_index_is_searched_unless_it_holds_a_span) {
  const Folder folder;
  make_database(
      folder.path("d.db"),
      fmt::format(
          "CREATE TABLE docs(email, body); INSERT INTO docs VALUES('{0}', 'green tea');"
          "CREATE VIRTUAL TABLE words USING fts5(body); INSERT INTO words VALUES('green tea');"
          "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES('a'), ('b'), "
          "('please ask {0} first')",
          address));
  Analyst analyst(folder);
  BOOST_TEST(analyst.rows("SELECT d.body FROM words JOIN docs d ON d.rowid = words.rowid WHERE "
                          "words MATCH 'tea'") == R"([["green tea"]])");
  for (const char* sql : {"SELECT rowid FROM notes('lee')", "SELECT * FROM notes_content"}) {
    check_has(analyst.rows(sql), "Refused:");
  }
}

BOOST_AUTO_TEST_CASE(tokens_give_the_right_answer_or_none) {
  const Folder folder;
  make_database(
      folder.path("d.db"),
      "CREATE TABLE p(id INT, c2 TEXT, note TEXT); CREATE TABLE o(email TEXT, qty INT);"
      "INSERT INTO p VALUES(1, 'bo@a.example', 'x'), (2, 'al@b.example', 'y'), (3, NULL, 'z');"
      "INSERT INTO o VALUES('Bo@A.example', 2), ('bo@a.example', 3), ('al@b.example', 1)");
  Analyst analyst(folder);
  for (const auto& [sql, rows] :
       {std::pair{"SELECT count(email), count(DISTINCT email) FROM o", "[[3,2]]"},
        {"SELECT sum(qty) FROM o GROUP BY email ORDER BY 1 DESC", "[[5],[1]]"},
        {"SELECT id, sum(qty) FROM p JOIN o ON c2 = email GROUP BY id", "[[1,5],[2,1]]"},
        {"SELECT count(*) FROM p WHERE c2 IN (SELECT email FROM o)", "[[2]]"},
        {"SELECT count(*) FROM (SELECT DISTINCT email FROM o)", "[[2]]"},
        {"SELECT id FROM p WHERE c2 IS NULL", "[[3]]"}}) {
    BOOST_TEST(analyst.rows(sql) == rows, sql);
  }
  for (const char* sql :
       {"SELECT count(*) FROM o WHERE email LIKE '%@a.example'", "SELECT max(email) FROM o",
        "SELECT id FROM p WHERE c2 = 'bo@a.example'",
        "SELECT id FROM p WHERE c2 IN ('a', 'b', 'c')", "SELECT id FROM p ORDER BY c2",
        "SELECT id FROM p ORDER BY c2 LIMIT 1",
        "SELECT count(*) FROM o GROUP BY email ORDER BY email", "SELECT length(email) FROM o",
        "SELECT DISTINCT email FROM o ORDER BY 1", "SELECT id FROM p JOIN o ON c2 < email",
        "SELECT id FROM p JOIN o ON note = email", "SELECT c2 FROM p UNION SELECT note FROM p",
        "SELECT rank() OVER (ORDER BY email) FROM o"}) {
    const std::string answer = analyst.rows(sql);
    BOOST_TEST((answer.starts_with("Refused:") && mentions(answer, "tokens")),
               sql << ": " << answer);
  }
}

BOOST_AUTO_TEST_CASE(what_is_answered_on_tokens_is_what_the_values_give) {
  const Folder folder;
  make_database(
      folder.path("d.db"),
      "CREATE TABLE t(id INTEGER PRIMARY KEY, email TEXT, city TEXT); CREATE INDEX i ON t(city);"
      "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12) INSERT INTO t "
      "SELECT i, iif(i % 6, char(97 + i * 3 % 5) || '@m.example', NULL), char(97 + i % 3) FROM n;"
      "CREATE TABLE k(email TEXT, id INT, city TEXT, PRIMARY KEY(email, id)) WITHOUT ROWID;"
      "INSERT INTO k SELECT email, id, city FROM t WHERE id < 5; CREATE VIEW v AS SELECT * FROM t");
  Analyst masked(folder);
  Analyst open(folder, {"--no-mask"});
  // In any order, and with every address or token the same.
  const auto rows_of = [](const Json& answer) {
    std::vector<std::string> rows;
    for (const Json& row : answer["rows"].items()) {
      std::string& line = rows.emplace_back();
      for (const Json& cell : row.items()) {
        line += cell.text().starts_with("tok_") || cell.text().ends_with("@m.example")
                    ? "@"
                    : cell.dump();
      }
    }
    std::ranges::sort(rows);
    return join(rows, " ");
  };
  Grammar grammar({
      {"name", {"t", "t", "k", "v"}},
      {"table",
       {"{name}", "{name}", "(SELECT * FROM {name} ORDER BY {column}, id LIMIT 5)",
        "(SELECT id, email, city FROM {name} {compound} SELECT id, {column}, city FROM {name})",
        "(WITH m AS MATERIALIZED (SELECT * FROM {name} ORDER BY id LIMIT 9) SELECT * FROM m)",
        "(SELECT id, lag({column}) OVER (ORDER BY id) email, city FROM {name})",
        "(SELECT min(id) id, email, count(*) city FROM {name} GROUP BY email)"}},
      {"compound", {"UNION ALL", "UNION", "EXCEPT", "INTERSECT"}},
      {"column", {"id", "city", "email", "email"}},
      {"value",
       {"{column}", "{column}", "{column}", "coalesce({column}, {column})", "length({column})",
        "iif(id > 3, {column}, NULL)", "{column} > 'b'", "{column} IS NULL"}},
      {"test",
       {"{value}", "{value} IN (SELECT {value} FROM {name})", "{value} = 'a@m.example'",
        "(id, {value}) NOT IN (SELECT id, {value} FROM {name})", "id = 3 OR city = 'a'",
        "EXISTS (SELECT 1 FROM {name} WHERE {column} = a.{column})"}},
      {"query",
       {"SELECT id, {value} FROM {table} a WHERE {test}", "SELECT DISTINCT {value} FROM {table}",
        "SELECT count({value}), count(DISTINCT {value}) FROM {table}",
        "SELECT count(*), max(id) FROM {table} GROUP BY {value} ORDER BY {value} LIMIT 99",
        "SELECT max(id) FROM {table} GROUP BY email ORDER BY email LIMIT 2",
        "SELECT a.id, b.{column} FROM {table} a LEFT JOIN {table} b ON a.{column} = b.{column}",
        "SELECT count(*) FROM {table} a FULL JOIN {table} b USING ({column})",
        "SELECT id, rank() OVER (PARTITION BY {value} ORDER BY {value}) FROM {table}"}},
  });
  int answered = 0;
  for (int round = 0; round < 500; ++round) {
    const std::string sql = grammar.expand("{query}");
    const Json truth = open.ask(sql);
    BOOST_TEST(truth.has("rows"), sql << ": " << truth);
    if (const Json answer = masked.ask(sql); answer.has("rows")) {
      ++answered;
      BOOST_TEST(rows_of(answer) == rows_of(truth), sql);
    } else {
      check_has(answer["text"].text(), "tokens");
    }
  }
  BOOST_TEST(answered > 100);
}

// With a pass over one table for each row of the other, these would run out of time.
BOOST_AUTO_TEST_CASE(joins_on_files_find_their_rows_by_key) {
  const Folder folder;
  std::string csv = "id,code\n";
  for (int row = 0; row < 100000; ++row) {
    csv += row % 2 == 0 ? fmt::format("{0},k{0}\n", row) : fmt::format("{},\n", row);
  }
  folder.write("t.csv", csv);
  Analyst analyst(folder);
  analyst.dialect = "sqlite";
  for (const char* key : {"b.code", "upper(b.code) COLLATE NOCASE"}) {
    BOOST_TEST(analyst.rows(fmt::format("SELECT count(*) FROM t b JOIN t a ON a.code = {}", key)) ==
               "[[50000]]");
  }
}
