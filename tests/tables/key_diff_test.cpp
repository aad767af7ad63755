#include "support/support.hpp"

using namespace assay;
using namespace assay::test;

namespace {

struct Versions {
  Outcome diff(Arguments flags) const {
    flags.insert(flags.begin(), {"diff", before, after});
    return test::assay(flags);
  }

  Folder folder;
  std::string before = folder.write("old.csv", "id;city;price;day;gone\n"
                                               "1;Rome;1,50;25.03.2026;a\n"
                                               "2;Oslo;2,00;26.03.2026;b\n"
                                               "3;Bern;3,25;27.03.2026;c\n");
  std::string after = folder.write("new.json", R"json([
      {"id": 4, "city": "Graz", "price": null, "day": "2026-03-28T00:00:00"},
      {"id": 2, "city": "=A1", "price": 2.5, "day": "2026-03-26T00:00:00"},
      {"id": 1, "city": "Rome", "price": 1.5, "day": "2026-03-25T00:00:00"}])json");
};

} // namespace

BOOST_FIXTURE_TEST_CASE(rows_are_paired_across_formats_and_orders, Versions) {
  const Outcome outcome = diff({"--key", "ID"});
  BOOST_TEST(outcome.status == 1);
  BOOST_TEST(outcome.out == "+ id=4  city: \"Graz\", day: \"2026-03-28T00:00:00\"\n"
                            "~ id=2  city: \"Oslo\" -> \"=A1\", price: 2 -> 2.5\n"
                            "- id=3  city: \"Bern\", price: 3.25, day: \"2026-03-27\"\n"
                            "1 row added, 1 removed, 1 changed, 1 unchanged\n");
  BOOST_TEST(mentions(outcome.err, "only the old file has them: gone"));
}

BOOST_FIXTURE_TEST_CASE(csv_has_a_line_for_each_cell_and_runs_no_formula, Versions) {
  BOOST_TEST(diff({"--key", "id", "--format", "csv"}).out == "change,id,column,old,new\n"
                                                             "added,4,,,\n"
                                                             "changed,2,city,Oslo,\"'=A1\"\n"
                                                             "changed,2,price,2,2.5\n"
                                                             "removed,3,,,\n");
}

BOOST_FIXTURE_TEST_CASE(the_tool_and_the_command_give_the_same_changes, Versions) {
  const Json printed = diff({"--key", "id,day", "--format", "json"}).json();
  BOOST_TEST(printed["changes"].items().at(1)["cells"].items().at(0).dump() ==
             R"({"column":"city","old":"Oslo","new":"=A1"})");
  const Json arguments =
      Json::object({{"left_path", before}, {"right_path", after}, {"key", "id,day"}});
  const Outcome called =
      test::assay({"call", "compare_versions", arguments.dump(), "--root", folder.path()});
  BOOST_TEST(called.json()["result"]["changes"].dump() == printed["changes"].dump(), called.out);
}

BOOST_FIXTURE_TEST_CASE(the_same_rows_are_no_difference, Versions) {
  after = folder.write("same.csv", "gone,id,city,price,day\nc,3,Bern,3.25,2026-03-27\n"
                                   "b,2,Oslo,2,2026-03-26\na,1,Rome,1.5,2026-03-25\n");
  BOOST_TEST(diff({"--key", "id"}).status == 0);
}

BOOST_FIXTURE_TEST_CASE(a_key_must_be_there_and_unique, Versions) {
  BOOST_TEST(mentions(diff({"--key", "cty"}).err, "did you mean `city`"));
  after = folder.write("twice.csv", "id,city\n7,a\n8,b\n7,c\n");
  const Outcome outcome = diff({"--key", "id"});
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(mentions(outcome.err, "rows 1 and 3 of the table both have [7]"));
}

BOOST_FIXTURE_TEST_CASE(a_masked_column_is_named_and_not_compared, Versions) {
  before = folder.write("a.csv", "id,email\n1,ann@x.example\n");
  after = folder.write("b.csv", "id,email\n1,bob@x.example\n2,cy@x.example\n");
  const Json arguments =
      Json::object({{"left_path", before}, {"right_path", after}, {"key", "id"}});
  const Outcome called =
      test::assay({"call", "compare_versions", arguments.dump(), "--root", folder.path()});
  BOOST_TEST(called.json()["result"]["masked_columns"].dump() == R"(["email"])");
  BOOST_TEST(called.json()["result"]["changed"].count() == 0U);
  BOOST_TEST(!mentions(called.out, "x.example"));
}

BOOST_FIXTURE_TEST_CASE(the_last_digit_of_a_long_figure_counts, Versions) {
  before =
      folder.write("a.csv", "id,rate\n1,1234567.123456789012\n2,1234567.123456789012\n3,1.5\n");
  after =
      folder.write("b.csv", "id,rate\n1,1234567.123456789013\n2,1234567.1234567890120\n3,1.50\n");
  const std::string parquet = folder.path("b.parquet");
  BOOST_TEST(test::assay({"query", "FROM b", after, "-o", parquet}).status == 0);
  for (const std::string& file : {std::string(after), parquet}) {
    after = file;
    const Outcome outcome = diff({"--key", "id"});
    BOOST_TEST(mentions(outcome.out, "1234567.123456789013"), outcome.out);
    BOOST_TEST(mentions(outcome.out, "1 changed, 2 unchanged"), outcome.out);
    BOOST_TEST(outcome.err == "");
  }
}
