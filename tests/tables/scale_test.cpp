// Many tables, and the first rows of a large one.
#include "support/support.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(a_statement_takes_hundreds_of_files_and_gives_their_warning_once) {
  const Folder folder;
  Arguments words{"query", "SELECT sum(v) FROM (SELECT 0 v", "--format", "csv"};
  for (int day = 1; day <= 365; ++day) {
    words[1] += fmt::format(" UNION ALL SELECT v FROM d{}", day);
    words.push_back(
        folder.write(fmt::format("d{}.csv", day), fmt::format("Sales\nid,v\n1,{}\n2,0\n", day)));
  }
  words[1] += ")";
  const Outcome outcome = test::assay(words);
  BOOST_TEST(outcome.out == "sum(v)\n66795\n", outcome.err);
  BOOST_TEST(std::ranges::count(outcome.err, '\n') == 1);
  BOOST_TEST(mentions(outcome.err, "365 times in 365 tables"));
}

BOOST_AUTO_TEST_CASE(the_receipts_of_many_tables_fit_a_result) {
  const Folder folder;
  Json document = Json::object();
  for (int week = 1; week <= 400; ++week) {
    document.set(fmt::format("week{}", week), Json::parse(R"([{"n": 1}, {"n": 2}, {"n": "n/a"}])"));
  }
  folder.write("year.json", document.dump());
  const Outcome outcome =
      test::assay({"call", "describe_source", R"({"source": "year"})", "--root", folder.path()});
  BOOST_TEST_REQUIRE(outcome.status == 0, outcome.out);
  const Json reading = outcome.json()["reading"];
  const Json& first = reading.items().at(0);
  BOOST_TEST(first["warnings"].items().at(0)["tables"].count() == 400U);
  BOOST_TEST(first["tables_left_out"].count() > 0U);
  BOOST_TEST(first["tables_left_out"].count() + reading.items().size() == 400U);
}

BOOST_AUTO_TEST_CASE(the_first_rows_of_a_large_file_are_read_alone) {
  const Folder folder;
  std::string text = "Orders\nid,note\n";
  for (int id = 1; text.size() < 9'000'000; ++id) {
    text += fmt::format("{},a note that makes the row longer\n", id);
  }
  const std::string path = folder.write("t.csv", text + "0,\"cut off");
  const Outcome head = test::assay({"query", "SELECT * FROM t LIMIT 2", path, "--format", "json"});
  BOOST_TEST_REQUIRE(head.status == 0, head.err);
  const Json receipt = head.json()["reading"].items().at(0);
  BOOST_TEST(head.json()["row_count"].count() == 2U);
  BOOST_TEST(receipt["partial"].is_true());
  BOOST_TEST(receipt["warnings"].items().at(0)["code"].text() == "csv.title");
  BOOST_TEST(test::assay({"query", "SELECT count(*) FROM t", path}).status == 2);
}

BOOST_AUTO_TEST_CASE(one_file_s_decimal_comma_does_not_spoil_another_s_points) {
  const Folder folder;
  folder.write("k/us.csv", "id,amt\n1,1.500\n2,2.250\n");
  folder.write("k/de.csv", "id;amt\n3;2,5\n");
  const Outcome outcome = test::assay({"query", "SELECT sum(amt) FROM k", folder.path("k")});
  BOOST_TEST(mentions(outcome.err, "a decimal comma in the other"), outcome.out << outcome.err);
}

BOOST_AUTO_TEST_CASE(an_encoding_does_not_garble_the_side_of_a_diff_that_is_utf8) {
  const Folder folder;
  const Outcome outcome = test::assay({"diff", folder.write("a.csv", "name,n\nM\xFCller,1\n"),
                                       folder.write("b.csv", "name,n\nMüller,1\n"), "--key", "name",
                                       "--encoding", "windows-1252"});
  BOOST_TEST(mentions(outcome.err, "the text is UTF-8"), outcome.out << outcome.err);
}

BOOST_AUTO_TEST_CASE(the_files_of_a_folder_are_named_where_they_differ) {
  const Folder folder;
  folder.write("m/a.csv", "id,v,w\n1,2,a\n2,3,b\n3,4,c\n");
  folder.write("m/b.csv", "V,ID\nx,4\ny,5\n");
  const Outcome outcome = test::assay({"query", "SELECT * FROM m WHERE id IN (3, 4) ORDER BY id",
                                       folder.path() + "/m", "--format", "csv"});
  BOOST_TEST(outcome.out == "id,v,w,_file\n3,4,c,a.csv\n4,x,,b.csv\n", outcome.out << outcome.err);
  BOOST_TEST(mentions(outcome.err, "b.csv, column `v`: the column starts with text here"));
  BOOST_TEST(mentions(outcome.err, "b.csv, column `w`: a file or sheet lacks this column"));
  BOOST_TEST(mentions(outcome.err,
                      "b.csv, column `v`, line 2: too many cells are not of the type integer"));
}
