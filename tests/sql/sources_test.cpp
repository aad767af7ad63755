// Naming sources, and giving each its options.
#include "support/drop.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

const std::string count_t = "SELECT count(*), sum(n) FROM t";

struct Sent : Drop {
  Sent() {
    write("2026/jan.csv", "shop,n\na,1\nb,2\n");
    write("2026/feb.csv", "n,shop\n4,a\n");
    write("stock.csv", "firm,n\nM\xFCller,1\n");
    write("sales.csv", "firm,n\nMüller,5\n");
  }

  std::string answer(const std::string& arguments) const {
    const Outcome outcome = tool("run_query", arguments);
    return outcome.status == 0 ? outcome.json()["rows"].dump() : outcome.out + outcome.err;
  }

  // The sheets North and South.
  void write_book(const std::string& name) const {
    const auto sheet = [](const std::string& title, const std::string& rows) {
      return fmt::format(R"(<table:table table:name="{}">{}</table:table>)", title, rows);
    };
    const auto row = [](const std::string& text, const std::string& kind) {
      return fmt::format(
          R"(<table:table-row><table:table-cell office:value-type="{}" )"
          R"(office:value="{}"><text:p>{}</text:p></table:table-cell></table:table-row>)",
          kind, text, text);
    };
    write("mimetype", "application/vnd.oasis.opendocument.spreadsheet");
    write(
        "content.xml",
        R"(<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0")"
        R"( xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0")"
        R"( xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><office:body>)"
        "<office:spreadsheet>" +
            sheet("North", row("n", "string") + row("1", "float")) +
            sheet("South", row("n", "string") + row("20", "float") + row("300", "float")) +
            "</office:spreadsheet></office:body></office:document-content>");
    shell("zip -qm0 " + name + " mimetype content.xml");
  }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_caller_names_a_table, Sent) {
  BOOST_TEST(rows(count_t, {"t=2026/jan.csv"}) == "[[2,3]]");
  BOOST_TEST(rows("SELECT sum(n) FROM jan", {"other=2026/jan.csv", "jan=2026/feb.csv"}) == "[[4]]");
  BOOST_TEST(says(rows(count_t, {"t=sales.csv", "T=stock.csv"}), "two sources are named"));
  write("year=2026/t.csv", "n\n7\n");
  write("[old]/t.csv", "n\n8\n");
  BOOST_TEST(rows(count_t, {"year=2026/t.csv"}) == "[[1,7]]");
  BOOST_TEST(rows(count_t, {"[old]/t.csv"}) == "[[1,8]]");
  BOOST_TEST(rows(count_t, {"t=[old]/*.csv"}) == "[[1,8]]");
  BOOST_TEST(test::assay({"query", count_t, "t=-", "--as", "csv", "--format", "jsonl"},
                         {.input = "n\n9\n"})
                 .status == 0);
  BOOST_TEST(
      test::assay({"query", count_t, "t=../sales.csv"}, {.directory = path("2026")}).status == 0);
}

BOOST_FIXTURE_TEST_CASE(a_folder_or_a_pattern_is_one_table, Sent) {
  const std::string by_file = "SELECT _file, sum(n) FROM t GROUP BY 1 ORDER BY 1";
  const std::string expected = R"([["feb.csv",4],["jan.csv",3]])";
  for (const char* dialect : {"duckdb", "sqlite"}) {
    BOOST_TEST(rows(by_file, {"t=2026", "--dialect", dialect}) == expected);
    BOOST_TEST(rows(by_file, {"t=2026/*.csv", "--dialect", dialect}) == expected);
  }
  BOOST_TEST(rows(by_file, {"t=**/j*.csv"}) == R"([["2026/jan.csv",3]])");
  BOOST_TEST(rows(R"(SELECT count(*) FROM "2026")", {"2026/*.csv"}) == "[[3]]");
  BOOST_TEST(
      answer(R"({"sql": "SELECT sum(n) FROM t", "sources": [{"name": "t", "path": "2026"}]})") ==
      "[[7]]");
  for (const char* name : {"describe_source", "preview_table", "profile_table"}) {
    BOOST_TEST(says(tool(name, R"({"source": "2026/*.csv"})"), "_file"));
  }
  BOOST_TEST(says(command({"profile", "2026"}), "3 rows"));
  BOOST_TEST(says(rows(count_t, {"t=2025-*.csv"}), "no file matches"));
}

BOOST_FIXTURE_TEST_CASE(no_file_of_a_folder_is_dropped_or_doubled_in_silence, Sent) {
  write("2026/mar.txt", "shop,n\na,100\n");
  const Outcome outcome = command({"query", count_t, "t=2026"});
  BOOST_TEST(outcome.status == 0);
  BOOST_TEST(says(outcome.err, "mar.txt"));
  BOOST_TEST(rows(count_t, {"t=2026", "--as", "csv"}) == "[[4,107]]");
  shell("ln -s ../sales.csv 2026/apr.csv");
  BOOST_TEST(says(rows(count_t, {"t=2026"}), "apr.csv: it is a link"));
  shell("rm 2026/apr.csv && gzip -k 2026/jan.csv");
  BOOST_TEST(says(rows(count_t, {"t=2026"}), "count twice"));
}

BOOST_FIXTURE_TEST_CASE(options_belong_to_one_source, Sent) {
  const std::string join = "SELECT sales.n FROM stock JOIN sales USING (firm)";
  BOOST_TEST(rows(join, {"stock.csv", "sales.csv", "--read", "stock:encoding=windows-1252"}) ==
             "[[5]]");
  BOOST_TEST(says(rows(join, {"stock.csv", "sales.csv", "--encoding", "windows-1252"}),
                  "--read NAME:encoding"));
  BOOST_TEST(
      answer(fmt::format(
          R"({{"sql": "{}", "sources": [{{"name": "stock", "encoding": "latin1"}}, "sales"]}})",
          "SELECT count(*) FROM stock JOIN sales USING (firm)")) == "[[1]]");
  BOOST_TEST(says(answer(R"({"sql": "SELECT 1", "sources": ["stock", "sales"], "quote": "'"})"),
                  "must name its own"));

  write("de.csv", "n;m\n1.234;0\n");
  write("en.csv", "n;m\n1.234;0\n");
  BOOST_TEST(
      rows("SELECT de.n, en.n FROM de, en", {"de.csv", "en.csv", "--read", "*:decimal_mark=.",
                                             "--read", "de:decimal-mark=,"}) == "[[1234,1.234]]");

  BOOST_TEST(
      says(rows(count_t, {"t=sales.csv", "--read", "u:quote='"}), "name no source or sheet"));
  BOOST_TEST(says(rows(count_t, {"t=sales.csv", "--read", "t:qoute='"}), "did you mean `quote`"));
  BOOST_TEST(says(rows(count_t, {"t=sales.csv", "--read", "t:header_row=x"}), "whole number"));
  write("t.json", R"([{"n": 1}])");
  BOOST_TEST(says(rows(count_t, {"t.json", "--delimiter", ";"}), "does not apply"));
  BOOST_TEST(says(rows(count_t, {"t.json", "--read", "*:delimiter=;"}), "applies to none"));
  BOOST_TEST(rows(count_t, {"t.json", "de.csv", "--read", "*:delimiter=;"}) == "[[1,1]]");
}

BOOST_FIXTURE_TEST_CASE(sheets_are_chosen_stacked_and_given_options, Sent) {
  write_book("a.ods");
  write_book("b.ods");
  BOOST_TEST(rows(count_t, {"t=a.ods", "--read", "t:table=South"}) == "[[2,320]]");
  BOOST_TEST(rows("SELECT _sheet, sum(n) FROM t GROUP BY 1 ORDER BY 1",
                  {"t=a.ods", "--read", "t:table=*"}) == R"([["North",1],["South",320]])");
  BOOST_TEST(rows(count_t, {"t=*.ods", "--read", "t:table=South"}) == "[[4,640]]");
  BOOST_TEST(says(rows(count_t, {"t=*.ods", "--read", "t:table=East"}), "East"));
  BOOST_TEST(rows("SELECT (SELECT sum(n) FROM North), (SELECT sum(n) FROM South)",
                  {"a.ods", "--read", "South:header_row=1", "--read", "South:data_row=3"}) ==
             "[[1,300]]");
  BOOST_TEST(says(tool("profile_table", R"({"source": "a", "table": "*"})"), "_sheet"));
  BOOST_TEST(answer(R"({"sql": "SELECT x.n + sum(y.n) FROM x, y GROUP BY x.n", "sources": [
      {"name": "x", "path": "a.ods", "table": "North"},
      {"name": "y", "path": "a", "table": "South"}]})") == "[[321]]");
}

BOOST_FIXTURE_TEST_CASE(any_file_can_be_read_as_a_format, Sent) {
  for (const char* name : {"t.txt", "t.xls", "t.dat"}) {
    write(name, "n\tm\n1\t2\n");
    BOOST_TEST(says(rows(count_t, {name}), "--as csv"));
    BOOST_TEST(rows(count_t, {name, "--as", "csv"}) == "[[1,1]]");
    BOOST_TEST(command({"check", name, "--as", "tsv"}).status == 0);
  }
  BOOST_TEST(answer(R"({"sql": "SELECT m FROM t", "source": "t.txt", "as": "csv"})") == "[[2]]");
  BOOST_TEST(says(rows(count_t, {"t.txt", "--as", "cvs"}), "did you mean `csv`"));

  write("policy.toml", "[[files]]\nmatch = '*.dat'\nformat = 'csv'\nsql = 'SELECT * FROM t'\n");
  BOOST_TEST(rows(count_t, {"t.dat", "--policy", "policy.toml"}) == "[[1,1]]");
  BOOST_TEST(says(command({"check", "t.dat", "--policy", "policy.toml"}), "contract.sql"));
}

BOOST_FIXTURE_TEST_CASE(another_format_lifts_no_mask, Sent) {
  write("users.json", "[\n{\"customer_name\": \"Zq Wx\"}\n]\n");
  const Outcome outcome = tool("preview_table", R"({"source": "users.json", "as": "csv"})");
  BOOST_TEST(says(outcome, "Refused"));
  BOOST_TEST(!says(outcome, "Zq"));
}

BOOST_FIXTURE_TEST_CASE(a_tool_takes_a_name_or_a_path_through_the_gate, Sent) {
  for (const std::string& source :
       {std::string("2026/jan"), std::string("2026/jan.csv"), path("2026/jan.csv")}) {
    BOOST_TEST(answer(fmt::format(R"({{"sql": "SELECT sum(n) FROM jan", "source": "{}"}})",
                                  source)) == "[[3]]");
  }
  const Folder outside;
  const std::string other = outside.write("other.csv", "n\n1\n");
  for (const std::string& source : {other, outside.path("*.csv"), std::string("../*/other.csv")}) {
    BOOST_TEST(
        says(answer(fmt::format(R"({{"sql": "SELECT 1", "source": "{}"}})", source)), "Refused"));
  }
  write("2026/credentials.csv", "n\n1000\n");
  BOOST_TEST(answer(R"({"sql": "SELECT sum(n) FROM \"2026\"", "source": "2026"})") == "[[7]]");
}

BOOST_FIXTURE_TEST_CASE(the_list_says_what_cannot_be_read_and_why, Sent) {
  write("notes.txt", "a\tb\n");
  write("bank.xls", "a\tb\n");
  write("cut.zip", "PK\3\4");
  const Json list = tool("list_sources", "{}").json();
  BOOST_TEST(list["sources"].items().size() == 5U);
  BOOST_TEST(says(list["sources"].items().at(2)["error"].text(), "as: \"csv\""));
  const Json::Array& unreadable = list["unreadable"].items();
  BOOST_REQUIRE(unreadable.size() == 2);
  BOOST_TEST(says(unreadable[0]["reason"].text(), "zip.truncated"));
  BOOST_TEST(unreadable[1]["path"] == "notes.txt");
}

BOOST_FIXTURE_TEST_CASE(a_year_of_daily_files_is_one_union, Drop) {
  Arguments files;
  std::string parts;
  for (int day = 1; day <= 365; ++day) {
    files.push_back(write(fmt::format("d{}.csv", day), fmt::format("n\n{}\n", day)));
    parts += fmt::format("{}SELECT n FROM d{}", day > 1 ? " UNION ALL " : "", day);
  }
  for (const char* dialect : {"duckdb", "sqlite"}) {
    Arguments arguments = files;
    arguments.insert(arguments.end(), {"--dialect", dialect});
    BOOST_TEST(rows("SELECT count(*), sum(n) FROM (" + parts + ")", arguments) == "[[365,66795]]");
  }
}

BOOST_FIXTURE_TEST_CASE(every_tool_that_judges_a_file_takes_its_encoding, Sent) {
  for (const char* name : {"detect_corruption", "diagnose_errors", "verify_integrity"}) {
    BOOST_TEST(says(tool(name, R"({"path": "stock.csv"})"), "text.encoding"));
    BOOST_TEST(
        says(tool(name, R"({"path": "stock.csv", "encoding": "latin1"})"), R"("valid":true)"));
  }
  write("old/a.csv", "firm,n\nM\xFCller,1\n");
  BOOST_TEST(says(tool("scan_data", R"({"path": "old"})"), "text.encoding"));
  BOOST_TEST(!says(tool("scan_data", R"({"path": "old", "encoding": "latin1"})"), "text.encoding"));
  BOOST_TEST(
      says(tool("preview_repair", R"({"path": "stock.csv", "encoding": "latin1"})"), "to_utf8"));
  write("new.csv", "firm,n\nM\xFCller,2\n");
  BOOST_TEST(
      says(tool("compare_versions",
                R"({"left_path": "stock.csv", "right_path": "new.csv", "encoding": "latin1"})"),
           "@@"));
}
