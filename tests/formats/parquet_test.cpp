// Files that pyarrow wrote: see pyarrow/make.py.
#include "formats/probed.hpp"

using namespace assay;
using namespace assay::test;

namespace {

std::string fixture(const std::string& name) {
  return "tests/formats/pyarrow/" + name + ".parquet";
}

std::string column_of(const Json& table, const std::string& name) {
  const std::vector<std::string> names = table["columns"].strings();
  std::string cells;
  for (const Json& row : table["rows"].items()) {
    const Json& cell = row.items().at(std::ranges::find(names, name) - names.begin());
    cells += (cells.empty() ? "" : " | ") + (cell.is_null() ? "NULL" : cell.text());
  }
  return cells;
}

std::string stored(int64_t number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string with_last_replaced(std::string bytes, std::string_view from, std::string_view to) {
  return bytes.replace(bytes.rfind(from), from.size(), to);
}

} // namespace

BOOST_AUTO_TEST_CASE(each_type_keeps_its_exact_values) {
  const Json table = probe({"source", fixture("types")})["tables"].items().at(0);
  for (const auto& [name, cells] : std::vector<std::pair<std::string, std::string>>{
           {"flag", "boolean:true | boolean:false"},
           {"tiny", "number:-128 | number:127"},
           {"huge", "number:18446744073709551615 | number:0"},
           {"single", "number:1.1 | number:-0.25"},
           {"double", "text:NaN | number:1e+300"},
           {"money", "number:-0.05 | number:12.50"},
           {"long", "number:12345678901234567890.123 | number:-1.000"},
           {"wide", "text:-" + repeated("9", 41) + ".5 | text:0.5"},
           {"day", "datetime:0001-01-01 | datetime:2024-02-29"},
           {"clock", "datetime:09:30:00 | datetime:23:59:59.999"},
           {"local", "datetime:1969-12-31T23:59:59.5 | datetime:9999-12-31T00:00:00"},
           {"instant", "datetime:2023-11-14T22:13:20.123456789Z | datetime:1970-01-01T00:00:00Z"},
           {"code", "text:007 | text:03/01/09"},
           {"bytes", "text:a\\x5C\\xFF | text:"},
           {"key", "text:00000000-0000-0000-0000-0000000000ff | "
                   "text:00000000-0000-0000-0000-000000000000"},
           {"document", R"(json:{"a": 1} | json:[])"}}) {
    BOOST_TEST(column_of(table, name) == cells + " | NULL");
  }
}

BOOST_AUTO_TEST_CASE(nested_columns_are_json) {
  const Json table = probe({"source", fixture("nested")})["tables"].items().at(0);
  BOOST_TEST(column_of(table, "tags") == R"(json:["a",null,"q\"\n"] | json:[] | NULL)");
  BOOST_TEST(column_of(table, "buyer") == R"(json:{"email":"ann@example.com","sizes":[[1],[]]} | )"
                                          R"(json:{"email":null,"sizes":null} | NULL)");
  BOOST_TEST(column_of(table, "stock") == R"(json:{"1":"2026-01-02","2":null} | json:{} | NULL)");
}

BOOST_AUTO_TEST_CASE(damage_is_a_finding) {
  const std::string good = read_file(fixture("orders"));
  const std::string plain = read_file("tests/fuzz/inputs/parquet/types");
  const size_t footer_size_at = good.size() - 8;
  const std::vector<VerdictCase> unreadable{
      {"whole", good, ""},
      {"empty", "", "error parquet.empty"},
      {"text", "id,total\n1,2\n", "error parquet.not-parquet"},
      {"cut", good.substr(0, good.size() / 2), "error parquet.truncated"},
      {"footer too large", overwritten(good, footer_size_at + 2, "\x7F"), "error parquet.footer"},
      {"footer misplaced", overwritten(good, footer_size_at + 1, std::string(1, '\0')),
       "error parquet.footer"},
      {"page header", overwritten(good, 4, "\xFF\xFF"), "error parquet.page"},
      {"changed value", overwritten(good, good.find(stored(1006)), stored(1007)),
       "error parquet.crc"},
      {"not UTF-8", with_last_replaced(plain, "03/01", "03\xFF\x30\x31"), "error parquet.value"},
      {"not JSON", with_last_replaced(plain, "\"a\": 1", "\"a\"; 1"), "error parquet.value"},
      {"encrypted", "PARE" + repeated("x", 20) + "PARE", "unchecked parquet.encrypted"},
      {"too large",
       good,
       "unchecked parquet.expansion-limit",
       {"max_expanded_bytes=100", "max_ratio=0"}}};
  expect_verdicts("t.parquet", unreadable);
  expect_verdicts("t.parquet", unreadable, "source");
}

BOOST_AUTO_TEST_CASE(a_finding_names_the_row_group_column_and_page) {
  const std::string good = read_file(fixture("orders"));
  const Json finding = first_finding(probe_bytes(
      "validate", "t.parquet", overwritten(good, good.find(stored(1006)), stored(1007))));
  BOOST_TEST(finding["member"].text() == "row group 2, column id");
  BOOST_TEST(finding["page"].count() == 1U);
}

BOOST_AUTO_TEST_CASE(statistics_must_agree_with_the_values) {
  const std::string good = read_file(fixture("orders"));
  // The second row group's greatest id is in its page, then in the page index, then in the footer.
  const size_t in_index = good.find(stored(1008), good.find(stored(1012)));
  expect_verdicts(
      "t.parquet",
      {{"maximum too low", with_last_replaced(good, stored(1012), stored(1011)),
        "error parquet.statistics"},
       {"minimum too high", with_last_replaced(good, "north", "nortz"), "error parquet.statistics"},
       {"exact, and of no value", with_last_replaced(good, stored(1012), stored(1013)),
        "error parquet.statistics"},
       {"page index", overwritten(good, in_index, stored(1007)), "error parquet.statistics"}});
}
