#include "sql/sql_support.hpp"

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(other_dialects_get_their_answer_or_an_error) {
  const Folder folder;
  folder.write("t.csv", "city,n\nZürich,3\nÉVRY,4\n");
  make_database(folder.path("d.db"), "CREATE TABLE u(a); CREATE INDEX i ON u(lower(a));"
                                     "INSERT INTO u VALUES('ÉVRY')");
  Analyst analyst(folder);
  analyst.dialect = "sqlite";
  BOOST_TEST(analyst.rows("SELECT upper(city), lower(city), city LIKE 'é_r%', upper(NULL), "
                          "'É%' LIKE 'é!%' ESCAPE '!' FROM t",
                          "t") == R"([["ZÜRICH","zürich",0,null,1],["ÉVRY","évry",1,null,1]])");
  BOOST_TEST(analyst.rows("SELECT a, upper('é') FROM u WHERE lower(a) = lower('ÉVRY')", "d") ==
             R"([["ÉVRY","É"]])");
  for (const char* wrong : {"CAST(n AS DECIMAL(9, 2))", "CAST(n AS timestamptz)",
                            "CAST('true' AS BOOLEAN)", "CAST(n AS INTERVAL)"}) {
    check_has(analyst.rows(fmt::format("SELECT {} FROM t", wrong), "t"), "has no type");
  }
  for (const char* wrong : {"strftime('%Q', n)", "date(n, '+1 week')", "date('25/03/2026')"}) {
    check_has(analyst.rows(fmt::format("SELECT {} FROM t", wrong), "t"), "would give NULL");
  }
  BOOST_TEST(analyst.rows("SELECT CAST(3 AS VARCHAR(9)), CAST('3' AS NUMERIC), "
                          "strftime('%Y', 86400, 'unixepoch', '+1 year')",
                          "t") == R"([["3",3,"1971"]])");
  BOOST_TEST(analyst.rows("WITH k(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM k WHERE i < 100) "
                          "SELECT percentile_disc(i, 0.07), percentile_disc(i, 0.071) FROM k",
                          "t") == "[[7,8]]");
}

BOOST_AUTO_TEST_CASE(a_date_is_not_mistaken_for_a_number_or_other_text) {
  const Folder folder;
  folder.write("t.csv",
               "d,at,zip\n25/03/2026,2026-03-01 00:00,00420\n26/03/2026,2026-03-31 10:00,7\n");
  folder.write("u.csv", "zip,d,at\n7,100001,2026-03-30T00:30+02:00\n");
  Analyst analyst(folder);
  analyst.dialect = "sqlite";
  const auto rows = [&](const char* terms) {
    return analyst.rows(fmt::format("SELECT {} FROM t", terms), "t");
  };
  for (const char* wrong : {"d = '25/03/2026'", "'2026-3-1' <= t.d", "d > 2026-02-01", "d <= 2026",
                            "date(d) >= '01/02/2026'", "date(d) > 20260201",
                            "d BETWEEN '2026-01-01' AND 20261231", "d IN ('', '25.03.2026')"}) {
    check_has(rows(wrong), "such as '2026-03-25'");
  }
  for (const char* wrong : {"max(d) - min(d)", "d + 7", "date(d) - 1", "time(at) - time('09:00')",
                            "current_date - 7"}) {
    check_has(rows(wrong), "julianday(a)");
  }
  BOOST_TEST(rows("sum(d >= 2026), sum(d < '2026-03-26'), max(julianday(d)) - min(julianday(d)), "
                  "max(replace(d, '-', '') + 0)") == "[[2,1,1,20260326]]");
  for (const char* wrong : {"strftime('%Y', d) = 2026", "1 < substr(d, 6, 2)"}) {
    check_has(rows(wrong), "equals no number");
  }
  BOOST_TEST(rows("sum(strftime('%s', at) - strftime('%s', d) > 60)") == "[[1]]");
  BOOST_TEST(analyst.rows("SELECT count(t.d) FROM t, u WHERE u.d > 100000", "t,u") == "[[2]]");
  BOOST_TEST(analyst.rows("SELECT d + 1 FROM (SELECT length(d) d FROM t LIMIT 1)", "t") ==
             "[[11]]");
  const auto warnings = [&](const char* sql) { return analyst.ask(sql, "t,u")["reading"].dump(); };
  check_has(warnings("SELECT 1 FROM t WHERE at <= '2026-03-31'"), "a bare date");
  BOOST_TEST(!mentions(warnings("SELECT 1 FROM t WHERE at >= '2026-03-31'"), "time-form"));
  check_has(warnings("SELECT date(at) FROM u"), "table.time-zones");
  check_has(warnings("SELECT zip FROM t EXCEPT SELECT zip FROM u"), "table.mixed-types");
}

BOOST_AUTO_TEST_CASE(one_number_does_not_make_a_column_of_text_numeric) {
  const Folder folder;
  make_database(folder.path("d.db"),
                "CREATE TABLE t(a, b); INSERT INTO t VALUES('x', 1), ('y', 3), (7, 'z')");
  const Json profile = Analyst(folder).call("profile_table", Json::object());
  std::string figures;
  for (const Json& column : profile["columns"].items()) {
    figures += Json::array({column["max"], column["mean"], column["odd_count"]}).dump();
  }
  BOOST_TEST(figures == R"(["y",null,1][3,2,1])");
}

BOOST_AUTO_TEST_CASE(local_time_is_that_of_the_named_zone) {
  const Folder folder;
  folder.write("t.csv", "at\n2026-07-01 12:00:00\n");
  Analyst analyst(folder, {}, {"TZ=Europe/Rome"});
  analyst.dialect = "sqlite";
  BOOST_TEST(analyst.rows("SELECT time(at, 'localtime') FROM t") == R"([["14:00:00"]])");
}
