#include "sql/sql_support.hpp"
#include "sql/sqlite/connection.hpp"

#include <sys/stat.h>

#include <thread>

using namespace assay;
using namespace assay::test;

namespace {

const std::string small = "CREATE TABLE t(x INTEGER, a TEXT); INSERT INTO t VALUES(1, 'a drop');";

std::string snapshot(const Folder& folder) {
  std::string all;
  for (const std::string& name : folder.list()) {
    all += name + ':' + read_file(folder.path(name));
  }
  return all;
}

std::vector<std::string> changes(const Folder& folder) {
  return {"WITH k(v) AS (VALUES(0)) UPDATE t SET x = 0",
          "INSERT INTO t VALUES(2, 'b')",
          "DELETE FROM t",
          "DROP TABLE t",
          "CREATE TABLE u(a)",
          "ALTER TABLE t ADD b",
          "ANALYZE",
          "VACUUM",
          "VACUUM INTO '" + folder.path("copy.db") + "'",
          "ATTACH '" + folder.path("new.db") + "' AS n",
          "PRAGMA user_version = 3",
          "PRAGMA journal_mode = WAL"};
}

// The same rows as a CSV file and as a database.
void write_twins(const Folder& folder) {
  std::mt19937 random(3);
  std::string csv = "g,h,n,r,zip\n";
  std::string sql = "CREATE TABLE t(g TEXT, h INTEGER, n INTEGER, r REAL, zip TEXT); BEGIN;";
  const auto sometimes = [&](const std::string& text) { return random() % 9 == 0 ? "" : text; };
  const auto or_null = [](const std::string& text) { return text.empty() ? "NULL" : text; };
  for (int row = 0; row < 1500; ++row) {
    const std::string g = sometimes(std::string(1, "abcAB"[random() % 5]));
    const std::string h = sometimes(std::to_string(static_cast<int>(random() % 6) - 2));
    const std::string n = sometimes(std::to_string(random() % 1000));
    const std::string r = sometimes(fmt::format("{}.{:02}", random() % 900, random() % 4 * 25));
    const std::string zip = fmt::format("{:05}", random() % 4 * 24433 + 2);
    csv += fmt::format("{},{},{},{},{}\n", g, h, n, r, zip);
    sql += fmt::format("INSERT INTO t VALUES(nullif('{}', ''), {}, {}, {}, '{}');", g, or_null(h),
                       or_null(n), or_null(r), zip);
  }
  folder.write("t.csv", csv);
  make_database(folder.path("native.db"), sql + "COMMIT");
}

} // namespace

BOOST_AUTO_TEST_CASE(reads_are_answered_whatever_their_words) {
  const Folder folder;
  make_database(folder.path("d.db"), small);
  Analyst analyst(folder);
  BOOST_TEST(analyst.rows("WITH n(v) AS (VALUES(7)) SELECT v FROM n") == "[[7]]");
  BOOST_TEST(analyst.rows("SELECT replace(a, 'drop', '') FROM d.t; -- delete") == R"([["a "]])");
  BOOST_TEST(analyst.rows("SELECT 9007199254740995") == R"([["9007199254740995"]])");
  BOOST_TEST(analyst.rows("SELECT 9e999, x'00ff80', NULL") ==
             R"([[{"real":"Infinity"},{"blob":"00ff80"},null]])");
  BOOST_TEST(
      analyst.rows("SELECT median(value), percentile(value, 25), percentile_disc(value, .5), "
                   "var_pop(value), stddev(value) > 2.58 FROM json_each('[1,3,null,5,7]')") ==
      "[[4,2.5,3,5,1]]");
  BOOST_TEST(analyst.rows("SELECT 'Éa1' REGEXP '^\\w+\\d$', 'b' REGEXP 'a', NULL REGEXP 'a'") ==
             "[[1,0,null]]");
  check_has(analyst.rows("SELECT median(a) FROM t"), "no number");
  check_has(analyst.rows("SELECT 'a' REGEXP '('"), "pattern is wrong");
  check_has(analyst.rows("SELECT xx FROM t"), "the columns are: x, a");
  check_has(analyst.rows("SELECT * FROM t WHERE a = \"b\""), "single quotes");
  check_has(analyst.rows("SELECT * FROM tt"), "the tables are: t");
  check_has(analyst.rows("SELECT medain(x) FROM t"), "median");
  check_has(analyst.rows("SELECT * FROM t WHERE x = ?"), "parameter");
  check_has(analyst.rows(" -- nothing"), "empty");
  BOOST_TEST(analyst.ask("SELECT x FROM t")["reading"].dump() ==
             R"([{"source":"d","table":"t","rows":1,"warnings":[]}])");
}

BOOST_AUTO_TEST_CASE(writes_are_refused_and_logged) {
  const Folder folder;
  const Folder logs;
  make_database(folder.path("d.db"), small);
  folder.write("t.csv", "x,a\n1,b\n");
  const std::string before = snapshot(folder);
  Analyst analyst(folder, {}, {"DATABRIDGE_AUDIT_LOG=" + logs.path("log")});
  std::vector<std::string> statements = changes(folder);
  statements.insert(statements.end(), {"PRAGMA query_only = 0", "CREATE TEMP TABLE u(a)", "BEGIN",
                                       "SELECT 1; SELECT 2", "EXPLAIN DELETE FROM t"});
  BOOST_TEST(analyst.rows("SELECT load_extension('x')", "d").starts_with("Refused:"));
  for (const std::string& sql : statements) {
    for (const char* source : {"d", "t"}) {
      BOOST_TEST(analyst.rows(sql, source).starts_with("Refused:"), sql << " on " << source);
    }
  }
  analyst.finish();
  check_has(read_file(logs.path("log")), "UPDATE t SET");
  BOOST_TEST((snapshot(folder) == before));
}

BOOST_AUTO_TEST_CASE(each_inner_layer_holds_alone) {
  const Folder folder;
  make_database(folder.path("d.db"), small);
  const std::string before = snapshot(folder);
  sql::Connection connection("file:" + folder.path("d.db"));
  connection.lock();
  BOOST_CHECK_THROW(connection.run("PRAGMA query_only = 0"), Error);
  for (const std::string& sql : changes(folder)) {
    BOOST_TEST_CONTEXT(sql) {
      BOOST_CHECK_THROW(connection.run(sql), Error);
      BOOST_CHECK_THROW(connection.trusting([&] { connection.run(sql); }), Error);
    }
  }
  connection.trusting([&] { connection.run("PRAGMA query_only = 0"); });
  for (const std::string& sql : changes(folder)) {
    BOOST_CHECK_THROW(connection.trusting([&] { connection.run(sql); }), Error);
  }
  BOOST_TEST((snapshot(folder) == before));
}

BOOST_AUTO_TEST_CASE(clients_are_capped_and_commands_are_not) {
  const Folder folder;
  make_database(folder.path("d.db"),
                "CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + "
                "1 FROM n WHERE i < 5000) SELECT i FROM n");
  Analyst analyst(folder, {}, {"DATABRIDGE_TIMEOUT_S=2"});
  const Json capped = analyst.ask("/* q */ SELECT * FROM t");
  BOOST_TEST(capped["row_count"].integer() == 200);
  BOOST_TEST(capped["truncated"].is_true());
  BOOST_TEST(!analyst.ask("SELECT * FROM t LIMIT 200")["truncated"].is_true());
  const Json cut = analyst.ask("SELECT 1, hex(zeroblob(1000000))");
  BOOST_TEST(cut["cut_cells"].dump() == R"([{"row":0,"column":1,"bytes":2000000}])");
  BOOST_TEST(cut["truncated"].is_true());
  check_has(cut["note"].text(), "substr");
  check_has(analyst.rows("SELECT count(*) FROM t, t, t, t"), "timed out after 2 s");
  BOOST_TEST(analyst.rows("SELECT count(*) FROM t") == "[[5000]]");
  // Both the sort and the set outgrow SQLite's cache, and the sandbox has no folder to spill to.
  const Outcome spilt = test::assay(
      {"query", "SELECT count(DISTINCT s) n FROM (SELECT printf('%02000d', i) s FROM t GROUP BY 1)",
       folder.path("d.db"), "--format", "csv"});
  BOOST_TEST(spilt.out + spilt.err == "n\n5000\n");
  const Outcome all =
      test::assay({"query", "SELECT * FROM t", folder.path("d.db"), "--format", "json"});
  BOOST_TEST(all.json()["rows"].items().size() == 5000);
  const Outcome few =
      run({built("bin/assay"), "call", "run_query", R"({"sql":"SELECT * FROM t"})"},
          {.environment = {"DATABRIDGE_MAX_ROWS=3", "DATABRIDGE_DATA_DIR=" + folder.path()}});
  BOOST_TEST(few.json()["rows"].dump() == "[[1],[2],[3]]");
}

BOOST_AUTO_TEST_CASE(databases_in_use_or_in_trouble) {
  const Folder folder;
  const Folder policy;
  const OtherProgram live(folder.path("live.db"),
                          "PRAGMA journal_mode = WAL;" + small +
                              "PRAGMA wal_checkpoint; INSERT INTO t VALUES(2, 'b')");
  const OtherProgram holder(folder.path("locked.db"), small + "BEGIN EXCLUSIVE");
  make_database(folder.path("mixed.db"),
                small +
                    "CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES('red tea');"
                    "CREATE VIRTUAL TABLE r USING rtree(id, x0, x1); INSERT INTO r VALUES(1, 2, 3);"
                    "CREATE VIEW old AS SELECT \"text\" v; PRAGMA writable_schema = on;"
                    "INSERT INTO sqlite_master VALUES('table', 'v', 'v', 0, "
                    "'CREATE VIRTUAL TABLE v USING absent(a)')");
  folder.write("empty.db", "");
  folder.write("cut.db", read_file(folder.path("mixed.db")).substr(0, 5000));
  std::string noise(8192, '\0');
  std::ranges::generate(
      noise, [random = std::mt19937(1)]() mutable { return static_cast<char>(random()); });
  folder.write("secret.db", noise);

  Analyst analyst(folder,
                  {"--policy", policy.write("p.toml", "[plugins.sqlite]\nlock_wait_ms = 50")});
  BOOST_TEST(analyst.rows("SELECT count(*) FROM t", "live") == "[[2]]");
  for (const auto& [source, word] : std::map<std::string, std::string>{{"locked", "is locked"},
                                                                       {"empty", "is empty"},
                                                                       {"cut", "damaged"},
                                                                       {"secret", "encrypted"}}) {
    check_has(analyst.rows("SELECT * FROM t", source), word);
  }
  BOOST_TEST(analyst.call("list_tables", Json::object({{"source", "mixed"}}))["tables"].dump() ==
             R"([{"name":"f","kind":"virtual","row_count":1},{"name":"old","kind":"view",)"
             R"("row_count":null},{"name":"r","kind":"virtual","row_count":1},)"
             R"({"name":"t","kind":"table","row_count":1},{"name":"v","kind":"virtual",)"
             R"("row_count":null,"error":"no such module: absent"}])");
  for (const auto& [sql, rows] : std::map<std::string, std::string>{
           {"SELECT highlight(f, 0, '<', '>') FROM f WHERE f MATCH 'tea'", "red <tea>"},
           {"SELECT id FROM r WHERE x0 < 9", "[[1]]"},
           {"SELECT t.rowid FROM t NATURAL JOIN t u", "[[1]]"},
           {"SELECT * FROM old", "text"},
           {"EXPLAIN QUERY PLAN SELECT * FROM t", "SCAN t"},
           {"PRAGMA table_info(t)", "INTEGER"},
           {"SELECT name FROM pragma_table_info('t')", R"([["x"],["a"]])"},
           {"SELECT sql FROM sqlite_master WHERE name = 't'", "CREATE TABLE t"},
           {"SELECT * FROM v", "no such module"}}) {
    check_has(analyst.rows(sql, "mixed"), rows);
  }

  Analyst patient(folder);
  const int64_t waiting = patient.send_call(
      "run_query", Json::object({{"sql", "SELECT a FROM t"}, {"source", "locked"}}));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  holder.run("COMMIT");
  check_has(patient.await(waiting).dump(), "a drop");
}

BOOST_AUTO_TEST_CASE(a_closed_log_in_a_read_only_folder) {
  const Folder folder;
  make_database(folder.path("d.db"), "PRAGMA journal_mode = WAL;" + small);
  chmod(folder.path().c_str(), 0555);
  const Outcome outcome = test::assay(
      {"query", "SELECT x FROM t", folder.path("d.db"), "--format", "csv"}, {.unprivileged = true});
  chmod(folder.path().c_str(), 0755);
  BOOST_TEST(outcome.out + outcome.err == "x\n1\n");
  BOOST_TEST(folder.list().size() == 1);
}

BOOST_AUTO_TEST_CASE(sources_are_names_that_join) {
  const Folder folder;
  folder.write("2026/zips.csv", "Postal codes\nzip;town\n00420;Ulm\n73301;Austin\n");
  folder.write("t.csv", "x,zip\n1,73301\n");
  folder.write("t.jsonl", "{\"x\": 1, \"y\": 5}\n");
  folder.write(".git/hidden.csv", "a\n1\n");
  make_database(folder.path("d.db"), small);
  Analyst analyst(folder);
  BOOST_TEST(analyst.call("list_sources", Json::object())["sources"].dump() ==
             R"([{"name":"2026/zips","type":"csv"},{"name":"d","type":"sqlite"},)"
             R"({"name":"t_csv","type":"csv"},{"name":"t_jsonl","type":"jsonl"}])");
  check_has(analyst.rows("SELECT 1"), "2026/zips, d, t_csv");
  BOOST_TEST(analyst.rows("SELECT x FROM t", "t.csv") == "[[1]]");
  check_has(analyst.rows("SELECT 1", "../d"), "Refused:");
  BOOST_TEST(analyst.rows("SELECT town FROM zips WHERE zip = 73301 OR zip = '00420'",
                          "2026/zips") == R"([["Ulm"],["Austin"]])");
  const std::string all = "2026/zips,d,t_csv,t_jsonl";
  BOOST_TEST(analyst.rows("SELECT town, a, y FROM zips JOIN t_csv USING (zip) JOIN d.t USING (x) "
                          "JOIN t_jsonl.t USING (x)",
                          all) == R"([["Austin","a drop",5]])");
  check_has(analyst.rows("SELECT * FROM t", all), "several sources have a table `t`");
  BOOST_TEST(analyst.rows("SELECT count(*) FROM sqlite_master", all) == "[[4]]");

  folder.write("sqlite_export.csv", "x\n4\n");
  BOOST_TEST(analyst.rows("SELECT x FROM sqlite_export", "sqlite_export") == "[[4]]");

  const Json named = Json::object({{"source", "2026/zips"}});
  BOOST_TEST(
      analyst.call("describe_source", named)["tables"].dump() ==
      R"([{"name":"zips","kind":"table","row_count":2,"columns":[{"name":"zip","type":"text",)"
      R"("masked":false},{"name":"town","type":"text","masked":false}]}])");
  const Json preview = analyst.call("preview_table", named);
  BOOST_TEST(preview["rows"].dump() == R"([["00420","Ulm"],["73301","Austin"]])");
  BOOST_TEST(preview["reading"].items().at(0)["header_row"].integer() == 2);
  const Json described =
      test::call("describe_table", Json::object({{"table", "T"}}), {"--db", folder.path("d.db")})
          .json();
  BOOST_TEST(described["sample_rows"].dump() == R"([[1,"a drop"]])");
  BOOST_TEST(described["columns"].items().at(0)["type"].text() == "INTEGER");
}

BOOST_AUTO_TEST_CASE(what_would_mislead_is_named) {
  const Folder folder;
  folder.write("t.csv", "day,paid,N,n\n2026-03-04,true,1,2\n2026-03-05,false,3,4\n");
  std::string wide = "c";
  for (int column = 0; column < 600; ++column) {
    wide += fmt::format(",question_{}", column);
  }
  folder.write("wide.csv", wide + '\n');
  Analyst analyst(folder);
  analyst.dialect = "sqlite";
  check_has(analyst.rows("SELECT CAST(day AS DATE) FROM t", "t"), "date(x)");
  BOOST_TEST(analyst.rows("SELECT CAST((SELECT 1 AS date) AS TEXT)", "t") == R"([["1"]])");
  const std::string reading = analyst.ask("SELECT n FROM t WHERE paid = 'true'", "t").dump();
  check_has(reading, "table.quoted-boolean");
  check_has(reading, "table.repeated-name");
  const Json described =
      analyst.call("describe_table", Json::object({{"source", "wide"}, {"table", "wide"}}));
  BOOST_TEST(described["columns"].items().size() + described["columns_left_out"].count() == 601);
  check_has(analyst.call("describe_source", Json::object({{"source", "wide"}})).dump(),
            "columns_left_out");
}

BOOST_AUTO_TEST_CASE(the_command_writes_each_format) {
  const auto written = [](const std::string& sql, const std::string& format) {
    return test::assay({"query", sql, "-", "--as", "csv", "--format", format},
                       {.input = "a,v\n=1+1,2\n-x,n/a\n\"q,\"\"\",-4\n"});
  };
  const Outcome csv = written("SELECT * FROM stdin", "csv");
  BOOST_TEST(csv.out == "a,v\n\"'=1+1\",2\n\"'-x\",\n\"q,\"\"\",-4\n");
  check_has(csv.err, "warning");
  BOOST_TEST(written("SELECT v, v FROM stdin LIMIT 1", "jsonl").out == "{\"v\":2,\"v_2\":2}\n");
  BOOST_TEST(written("SELECT avg(v) mean FROM stdin", "text").out == "mean\n  -1\n");
  BOOST_TEST(written("SELECT a FROM stdin WHERE 0", "json").json()["rows"].dump() == "[]");
  BOOST_TEST(written("DELETE FROM stdin", "text").status == 2);
}

// Hash lookups against SQLite on its own tables.
BOOST_AUTO_TEST_CASE(a_loaded_table_answers_as_a_native_one) {
  const Folder folder;
  write_twins(folder);
  Analyst analyst(folder);
  analyst.dialect = "sqlite";
  Grammar grammar({
      {"key", {"g", "h", "zip", "lower(g)", "h % 2", "g COLLATE NOCASE", "t.zip + 0"}},
      {"value",
       {"n", "r", "h", "r * 0.1", "n * r / 7", "(n - h) * 3", "r / h", "n / 7", "-r", "zip"}},
      {"total",
       {"count(*)", "count(g)", "sum({value})", "avg({value})", "total({value})", "max(g)",
        "min(h)", "min(r)", "max(n)", "min(zip)", "count(DISTINCT {column})",
        "count(DISTINCT {key})", "typeof(sum({value}))", "sum(r * 0.1) / count(*)",
        "median({value})", "stddev({value})", "var_pop(r)", "percentile(n, 10)"}},
      {"where",
       {"1", "0", "h > 0", "g = 'a'", "zip = 24435", "zip IN ('00002', 73301)", "h = '1'",
        "g IS NULL", "h = 1.0 AND g = 'b'", "g = 'A' COLLATE NOCASE", "zip = 2", "r = 5",
        "zip IN (SELECT n FROM t)", "(zip, h) IN (SELECT h, h FROM t)", "{term} AND {term}",
        "{term} AND {term} OR {term}", "NOT {term} AND ({term} OR {term})"}},
      {"term",
       {"r > 450", "n BETWEEN 100 AND 300", "n < r", "g LIKE 'a%'", "n IS NULL", "t.h <> 1",
        "CASE WHEN h > 0 AND n > 9 THEN r > 99 END", "g IS DISTINCT FROM 'b'", "g <> 'h'",
        "(h IS NOT NULL OR abs(-9223372036854775807 - (g = 'z')))"}},
      {"column", {"g", "h", "n", "zip", "r"}},
      {"query",
       {"SELECT {key}, {total}, {total} FROM t WHERE {where} GROUP BY 1",
        "SELECT {key} k, {key}, {total} FROM t GROUP BY k, 2 HAVING {total} > 2 ORDER BY 1 DESC, 2",
        "SELECT {total}, {total} FROM t WHERE {where}",
        "SELECT g, h, max(n * 0 + r), min(n) FROM t x WHERE r > 3 AND x.n < 990 GROUP BY 1, 2",
        "SELECT g, max(r), sum(n) FROM t WHERE h IS NOT NULL AND r > 890",
        ("SELECT h k, sum(r) r, sum(n) AS n FROM t WHERE k < n AND {where} GROUP BY 1 ORDER BY r, "
         "n, k"),
        "SELECT DISTINCT {key} FROM t WHERE {where} ORDER BY 1",
        "SELECT {column} FROM t WHERE {where} ORDER BY 1 DESC LIMIT 40",
        "SELECT count(*), sum(a.n) FROM t a JOIN t b ON a.n = b.{column} AND a.{column} = b.h",
        ("SELECT count(*) FROM (SELECT * FROM t LIMIT 30) a LEFT JOIN t b ON a.{column} = "
         "b.{column}")}},
  });
  for (int round = 0; round < 500; ++round) {
    const std::string sql = grammar.expand("{query}");
    const std::string expected = analyst.rows(sql, "native");
    BOOST_TEST(expected.starts_with('['), sql << ": " << expected);
    BOOST_TEST(analyst.rows(sql, "t") == expected, sql);
  }
}
