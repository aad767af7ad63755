// `assay query -o` and export_query.
#include "support/session.hpp"

using namespace assay;
using namespace assay::test;

namespace {

struct Desk {
  Outcome run(Arguments words) const {
    words.insert(words.begin(), "query");
    return test::assay(words, {.directory = folder.path()});
  }
  // The file's bytes.
  std::string saved(const std::string& sql, const std::string& name, Arguments flags = {}) const {
    flags.insert(flags.begin(), {sql, "t.csv", "-o", name});
    const Outcome outcome = run(flags);
    BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
    return read_file(folder.path(name));
  }
  Json rows(const std::string& sql, const std::string& file) const {
    const Outcome outcome = run({sql, file, "--format", "json"});
    BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
    return outcome.json()["rows"];
  }
  void expect_refusal(const Arguments& words, std::string_view cause) const {
    const std::vector<std::string> before = folder.list();
    const Outcome outcome = run(words);
    BOOST_TEST(outcome.status == 2);
    BOOST_TEST(mentions(outcome.err, cause), outcome.err);
    BOOST_TEST(folder.list() == before);
  }

  Folder folder;
  std::string source = folder.write("t.csv", "id,note\n1,=A1\n2,\n3,a|b\n");
};

const std::string every_type = R"(
  SELECT * FROM (VALUES
    (1, true, -12.55, 0.125::DOUBLE, DATE '2024-02-29', TIMESTAMP '1969-12-31 23:59:59.5',
     TIME '09:30:00', INTERVAL '36:15:00', 'a,"b"' || chr(10) || ' é<&_x0041_'),
    (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (9007199254740, false, 0.01, 1e300, DATE '9999-12-31', TIMESTAMP '2026-01-02 03:04:05',
     TIME '23:59:59.25', INTERVAL '00:00:01.5', 'plain')
  ) v(id, flag, money, ratio, day, moment, clock, took, note))";

} // namespace

BOOST_FIXTURE_TEST_CASE(every_format_reads_back_as_the_result_was, Desk) {
  const Json expected = rows(every_type, "t.csv");
  for (const std::string name : {"r.csv", "r.tsv", "r.json", "r.jsonl", "r.xlsx", "r.parquet"}) {
    BOOST_TEST_CONTEXT(name) {
      saved(every_type, name);
      BOOST_TEST(rows("SELECT * FROM r", name) == expected);
      BOOST_TEST(test::assay({"check", folder.path(name)}).status == 0);
    }
  }
}

BOOST_FIXTURE_TEST_CASE(long_results_keep_their_rows_and_order, Desk) {
  const std::string sql = "SELECT n, CASE WHEN n % 3 > 0 THEN 'w' || n % 50 END AS word, "
                          "n % 2 = 0 AS even FROM range(140000) r(n) ORDER BY n";
  const std::string digest = "SELECT sum(hash(concat_ws('|', n, word, even))) FROM ";
  const Json expected = rows(digest + "(" + sql + ")", "t.csv");
  for (const std::string name : {"r.csv", "r.json", "r.xlsx", "r.parquet"}) {
    saved(sql, name);
    BOOST_TEST(rows(digest + "r", name) == expected, name);
    BOOST_TEST(rows("SELECT count(*) FROM r WHERE rowid <> n + 1", name).dump() == "[[0]]", name);
  }
  BOOST_TEST(test::assay({"check", folder.path("r.parquet")}).status == 0);
}

BOOST_FIXTURE_TEST_CASE(an_empty_result_keeps_its_columns, Desk) {
  const std::string sql = "SELECT id, note AS id FROM t WHERE id > 9";
  BOOST_TEST(saved(sql, "r.csv") == "id,id_2\n");
  BOOST_TEST(saved(sql, "r.json") == "[\n]\n");
  for (const std::string name : {"r.xlsx", "r.parquet"}) {
    saved(sql, name);
    BOOST_TEST(run({"SELECT * FROM r", name, "--format", "csv"}).out == "id,id_2\n", name);
  }
}

BOOST_FIXTURE_TEST_CASE(parquet_and_json_keep_every_digit, Desk) {
  const std::string sql =
      "SELECT -123456789012345678901234.5678 AS a, sum(id) * 9007199254740993 AS b, "
      "TIMESTAMPTZ '2026-01-02 03:04:05.000001+00' AS c, [1, 2] AS d FROM t";
  BOOST_TEST(saved(sql, "r.jsonl") ==
             R"({"a":-123456789012345678901234.5678,"b":54043195528445958,)"
             R"("c":"2026-01-02 03:04:05.000001Z","d":[1,2]})"
             "\n");
  saved(sql, "r.parquet");
  BOOST_TEST(rows("SELECT * FROM r", "r.parquet") == rows(sql, "t.csv"));
}

BOOST_FIXTURE_TEST_CASE(text_stays_text, Desk) {
  const Outcome guarded =
      run({"SELECT note, -id AS n FROM t", "t.csv", "-o", "r.csv", "--format", "json"});
  BOOST_TEST(read_file(folder.path("r.csv")) == "note,n\n\"'=A1\",-1\n,-2\na|b,-3\n");
  BOOST_TEST(guarded.json()["warnings"].items().at(0)["count"].count() == 1U);
  BOOST_TEST(saved("SELECT note FROM t", "e.csv", {"--exact"}) == "note\n=A1\n\"\"\na|b\n");
  BOOST_TEST(mentions(run({"SELECT note FROM t", "t.csv", "--format", "csv"}).err, "1 cell that"));
  BOOST_TEST(run({"SELECT note FROM t LIMIT 1", "t.csv", "--format", "csv", "--exact"}).out ==
             "note\n=A1\n");
  BOOST_TEST(saved("SELECT id AS row_id, '<b>*' || note AS x FROM t WHERE id = 3", "r.md") ==
             "| row_id | x |\n|---:|---|\n| 3 | \\<b\\>\\*a\\|b |\n");

  const Outcome book = run(
      {"SELECT '007' AS a, note, 12345678901234567 AS b FROM t LIMIT 1", "t.csv", "-o", "r.xlsx"});
  BOOST_TEST(mentions(book.err, "column `b`: a value that Excel would change"), book.err);
  BOOST_TEST(probe({"source", folder.path("r.xlsx")})["tables"].items().at(0)["rows"].dump() ==
             R"([["text:007","text:=A1","text:12345678901234567"]])");
}

BOOST_FIXTURE_TEST_CASE(sqlite_results_take_their_types_from_their_values, Desk) {
  const std::string sql = "SELECT id, iif(id = 1, 1, 2.5) AS x, iif(id = 3, 'a', id) AS y FROM t";
  const Outcome outcome = run({sql, "t.csv", "--dialect", "sqlite", "-o", "r.parquet"});
  BOOST_TEST(mentions(outcome.err, "column `y`: no one type"), outcome.err);
  BOOST_TEST(rows("SELECT * FROM r", "r.parquet").dump() ==
             R"([[1,1.0,"1"],[2,2.5,"2"],[3,2.5,"a"]])");
}

BOOST_FIXTURE_TEST_CASE(a_result_that_would_lose_an_odd_cell_is_refused, Desk) {
  folder.write("t.csv", "id,total\n1,5\n2,6\n3,7\n4,ask Bo\n5,8\n6,9\n");
  expect_refusal({"SELECT * FROM t", "t.csv", "-o", "r.csv"},
                 "1 cell of column `total` in t (line 5");
  expect_refusal({"SELECT total AS x FROM t", "t.csv", "-o", "r.csv"}, "text_columns");
  BOOST_TEST(saved("SELECT * FROM t", "r.csv", {"--text-columns", "total"}) == read_file(source));
  BOOST_TEST(saved("SELECT * FROM t WHERE id = 1", "one.csv") == "id,total\n1,5\n");
}

BOOST_FIXTURE_TEST_CASE(nothing_is_overwritten_unasked_or_left_half_written, Desk) {
  const std::string old = folder.write("r.xlsx", "old");
  expect_refusal({"SELECT 1", "t.csv", "-o", "r.xlsx"}, "exists already");
  expect_refusal({"SELECT * FROM t", "t.csv", "-o", "t.csv", "--overwrite"}, "the source itself");
  expect_refusal({"SELECT 1", "t.csv", "-o", "r.doc"}, ".parquet");
  expect_refusal({"SELECT nope FROM t", "t.csv", "-o", "r.csv"}, "nope");
  expect_refusal(
      {"SELECT repeat('x', 20000 * id) AS long FROM t", "t.csv", "-o", "r.xlsx", "--overwrite"},
      "column `long`, row 2: a cell holds at most");
  BOOST_TEST(read_file(old) == "old");
  BOOST_TEST(saved("SELECT 1 AS n", "r.xlsx", {"--overwrite"}).starts_with("PK"));
}

BOOST_FIXTURE_TEST_CASE(a_client_exports_masked_values_where_it_has_output_access, Desk) {
  folder.write("in/people.csv", "id,email\n1,ann@example.com\n2,bo@example.com\n");
  folder.write("out/keep", "");
  const std::string policy =
      folder.write("policy.toml", "[[roots]]\npath = 'in'\naccess = ['tables']\n"
                                  "[[roots]]\npath = 'out'\naccess = ['output']\n");
  Session client({"--policy", policy});
  const auto export_to = [&](std::string_view name) {
    return client.call("export_query", Json::object({{"sql", "SELECT * FROM people"},
                                                     {"source", "people"},
                                                     {"path", folder.path(name)}}));
  };
  const Json done = export_to("out/r.jsonl");
  BOOST_TEST(done["row_count"].count() == 2U, done.dump());
  BOOST_TEST(done["masked_columns"].dump() == R"(["email"])");
  BOOST_TEST(!mentions(read_file(folder.path("out/r.jsonl")), "example.com"));
  BOOST_TEST(mentions(export_to("out/r.jsonl")["text"].text(), "exists already"));
  BOOST_TEST(export_to("in/r.jsonl")["isError"].is_true());
  BOOST_TEST(!mentions(Json(folder.list()).dump(), "in/r.jsonl"));
}
