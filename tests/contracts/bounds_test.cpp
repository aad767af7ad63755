// What rules state beyond a schema, and parting rows by a contract.
#include "contracts/drop.hpp"

#include <filesystem>

using namespace assay;
using namespace assay::test;

namespace {

struct Bounds : Drop {
  Bounds() {
    folder.write("pack/s.json", R"({"primaryKey": "id", "fields": [
        {"name": "id", "type": "integer"}, {"name": "note", "constraints": {"maxLength": 5}}]})");
  }

  static void expect(const Outcome& outcome, int status, std::string_view words = "") {
    BOOST_TEST(outcome.status == status, outcome.out << outcome.err);
    BOOST_TEST(mentions(outcome.out + outcome.err, words), words << " in\n"
                                                                 << outcome.out << outcome.err);
  }

  Outcome under(std::string_view keys, const Arguments& command = {"check", "a.csv"}) const {
    return run(with_policy(fmt::format("[[files]]\nmatch = 'a*.csv'\n{}", keys), command));
  }

  Outcome split(const char* name, std::string_view text, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"split", folder.write(name, text), "--schema", "pack/s.json",
                                 "--good", "good", "--bad", "bad"});
    return run(flags);
  }
  std::string written(const char* name) const { return read_file(folder.path(name)); }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(bounds, Bounds)

BOOST_AUTO_TEST_CASE(a_share_of_rows_may_fail) {
  folder.write("a.csv", "id,note\n1,a\nx,too long\n3,a\n4,b\n");
  expect(under("schema = 's.json'\nmax_failing = '25%'"), 0, "warning[table.type]");
  expect(under("schema = 's.json'\nmax_failing = 1"), 0);
  expect(under("schema = 's.json'\nmax_failing = '24.9%'"), 1, "error[table.type]");
  const std::string query = "sql = \"SELECT * FROM data WHERE note = 'a'\"\nmax_failing = ";
  expect(under(query + "'50%'"), 0, "warning[contract.sql]");
  expect(under(query + "'49%'"), 1);
  expect(under(query + "0.5"), 2, "policy.toml:2: `0.5` is no number of rows");
  folder.write("a.csv", "id\n1\n");
  expect(under("schema = 's.json'\nmax_failing = '100%'"), 1, "table.missing-column");
}

BOOST_AUTO_TEST_CASE(rows_are_counted_and_dated) {
  folder.write("a.csv", "old,new,due,note\n2020-01-02,2999-01-01,2999-01-01,x\n"
                        "2020-01-01,2020-01-01,2998-01-01,y\n");
  expect(under("min_rows = 2\nmax_rows = 2\nfreshness = {column = 'new', max_age = '99y'}"), 0);
  expect(under("freshness = {column = 'new', max_age = '1h'}"), 1, "the newest `new` is");
  expect(under("freshness = {column = 'due', max_age = '99y'}"), 1, "lies in the future");
  expect(under("min_rows = 2\ntable = 'orders'"), 0);
  expect(under("min_rows = 3"), 1, "the table has 2 rows, and must have at least 3");
  expect(under("freshness = {column = 'old', max_age = '2 days'}"), 1, "may be at most 2 days");
  expect(under("freshness = {column = 'note', max_age = '2d'}"), 3, "not read as dates");
  expect(under("freshness = {column = 'old', max_age = 'soon'}"), 2, "no length of time");
}

BOOST_AUTO_TEST_CASE(a_query_joins_other_files) {
  folder.write("a.csv", "id,note\n1,a\n2,b\n3,c\n");
  folder.write("gone-1.csv", "id,why\n2,x\n");
  folder.write("gone-2.csv", "id,why\n9,x\n");
  const std::string query = "sql = 'SELECT * FROM data WHERE id IN (SELECT id FROM gone)'\n";
  expect(under(query + "resources = {gone = 'gone-*.csv'}"), 1, "a.csv:3: error[contract.sql]");
  expect(under(query + "resources = {gone = 'none-*.csv'}"), 3, "no file matches");
  expect(under(query + "resources = {other = '*.csv'}"), 2, "does not read");
  folder.write("gone.csv", "id,why\n3,x\n");
  expect(under(query), 1, "a.csv:4: error[contract.sql]");
}

BOOST_AUTO_TEST_CASE(keys_and_counts_hold_across_parts) {
  folder.write("a1.csv", "id,note\n1,a\n2,b\n");
  folder.write("a2.csv", "id,note\n3,a\n02,b\n");
  const Arguments both{"check", "a2.csv", "a1.csv"};
  expect(under("schema = 's.json'", both), 0);
  expect(under("schema = 's.json'\nparts = true", both), 1,
         "a2.csv:3:1: error[table.primary-key]: `id` must not repeat a value, and a1.csv has the "
         "same");
  expect(under("parts = true\nmin_rows = 4", both), 0);
  expect(under("parts = true\nmax_rows = 3", both), 1, "the table has 4 rows");
}

BOOST_AUTO_TEST_CASE(failing_rows_are_summed_over_parts) {
  folder.write("a1.csv", "id,note\nx,a\n");
  folder.write("a2.csv", "id,note\ny,a\n2,b\n3,b\n");
  const Arguments both{"check", "a1.csv", "a2.csv"};
  for (const std::string check :
       {"schema = 's.json'", "sql = \"SELECT * FROM data WHERE note = 'a'\""}) {
    const std::string rule = check + "\nparts = true\nmax_failing = ";
    expect(under(rule + "1", both), 1);
    expect(under(rule + "2", both), 0);
    expect(under(rule + "'49%'", both), 1);
    expect(under(rule + "'50%'", both), 0);
  }
}

BOOST_AUTO_TEST_CASE(a_split_applies_a_range_of_dbt) {
  folder.write("a.csv", "n\n0\n1.5\n10\n-1\n");
  folder.write("dbt.yml",
               "models: [{name: a, columns: [{name: n, tests: [{dbt_utils.accepted_range: "
               "{min_value: 0, max_value: 10, inclusive: false}}]}]}]");
  expect(run({"split", "a.csv", "--schema", "dbt.yml", "--good", "good", "--bad", "bad"}), 1);
  BOOST_TEST(written("good") == "n\n1.5\n");
}

BOOST_AUTO_TEST_CASE(a_split_repeats_no_name) {
  expect(split("a.jsonl", R"({"id": "x", "note": "a", "_line": 7})"), 1);
  BOOST_TEST(written("bad").starts_with(R"({"__line":1,"__reasons":)"));
}

BOOST_AUTO_TEST_CASE(a_measure_is_shown_with_no_placeholder) {
  folder.write("a.csv", "id\n1\n");
  folder.write("c.yaml", "apiVersion: v3.1.0\nkind: DataContract\nschema:\n"
                         "- {name: a, properties: [{name: id}], quality: [{type: sql, mustBe: 0, "
                         "query: 'SELECT count(*) FROM {object}'}]}");
  expect(run({"check", "a.csv", "--schema", "c.yaml"}), 1, "FROM data: the query gives 1");
}

BOOST_AUTO_TEST_CASE(a_split_keeps_the_bytes_of_good_rows) {
  expect(
      split(
          "a.csv",
          "\xEF\xBB\xBFid;note\r\n1;\"a\nb\"\r\nx;too long\r\n2;\"a\nb\";c\r\n3\r\n1;a\r\n4;\"\""),
      1, "2 good rows to good, 4 bad rows to bad");
  BOOST_TEST(written("good") == "\xEF\xBB\xBFid;note\r\n1;\"a\nb\"\r\n4;\"\"");
  const std::string bad = written("bad");
  for (const char* row :
       {"_line;_reasons;id;note\r\n",
        "4;\"`id` must be an integer; `note` must have a length of at most 5\";x;too long\r\n",
        "\";2;\"a\nb\";c\r\n7;\"row has 1 field", "8;\"`id` must not repeat a value\";1;a\r\n"}) {
    BOOST_TEST(mentions(bad, row), row << " in\n" << bad);
  }
  expect(split("a.csv", "id,note\n1,a\n"), 2, "exists already");
  BOOST_TEST(written("bad") == bad);

  expect(split("a.csv", "id,note\nx,\xE4\n1,\xF6\n", {"--overwrite", "--encoding", "latin1"}), 1);
  BOOST_TEST(written("good") == "id,note\n1,\xF6\n");
  expect(split("a.jsonl", "{\"id\": 1, \"note\": \"a\"}\n{\"id\": \"x\"}\n", {"--overwrite"}), 1);
  BOOST_TEST(written("good") == "{\"id\": 1, \"note\": \"a\"}\n");
  BOOST_TEST(written("bad") ==
             "{\"_line\":2,\"_reasons\":[\"`id` must be an integer\"],\"id\": \"x\"}\n");
}

BOOST_AUTO_TEST_CASE(a_split_writes_nothing_for_a_fault_of_the_whole_file) {
  expect(split("a.csv", "id,other\n1,a\n"), 2, "the column `note` is missing");
  expect(split("a.csv", "id,note\n1,\"a\n2,b\n"), 2, "cannot be told apart");
  expect(split("a.csv", "id,note\n1,a\nx,b\n", {"--range", "A1:B2"}), 2, "would pass unchecked");
  BOOST_TEST(!std::filesystem::exists(folder.path("good")));
  BOOST_TEST(!std::filesystem::exists(folder.path("bad")));
}

BOOST_AUTO_TEST_CASE(a_split_hides_what_is_masked) {
  expect(split("a.csv", "id,note\n1,hush\n2,top secret\n", {"--mask", "note"}), 1, "were replaced");
  BOOST_TEST(written("good") == "id,note\n1,***\n");
  BOOST_TEST(!mentions(written("bad"), "secret"));
}

BOOST_AUTO_TEST_SUITE_END()
