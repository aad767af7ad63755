#include "formats/xlsx_support.hpp"
#include "host/helpers.hpp"

using namespace assay;
using namespace assay::test;

namespace {

Book package_of(std::string_view body) {
  Book book("");
  book.parts = {
      {"content.xml", fmt::format("<document-content><body>{}</body></document-content>", body)}};
  return book;
}

Book sheet_of(std::string_view rows, std::string_view after = "") {
  return package_of(
      fmt::format("<spreadsheet><table name=\"It's\">{}</table>{}</spreadsheet>", rows, after));
}

std::string row_of(std::string_view attributes) {
  return fmt::format("<table-row><table-cell {}/></table-row>", attributes);
}

// Tables and findings, without the format's name and the places' details.
std::string reading_of(const std::string& name, const std::string& format) {
  const Json result =
      probe({"source", fmt::format("tests/formats/libreoffice/{}.{}", name, format)});
  std::string text = result["tables"].dump();
  for (const Json& finding : result["findings"].items()) {
    text += fmt::format(" {}@{}", finding["code"].text().substr(format.size() + 1),
                        finding["line"].count());
  }
  return text;
}

} // namespace

BOOST_AUTO_TEST_CASE(one_workbook_reads_alike_in_each_format) {
  const std::string kinds = reading_of("kinds", "xlsx");
  CHECK_MENTIONS(
      kinds,
      R"(["text:a  b\nЖ😀","text:00420","datetime:09:30:00","datetime:PT36H15M00S","error:#DIV/0!"])");
  CHECK_MENTIONS(kinds, " hidden-sheet@0 totals-row@4 hidden-rows@3");
  BOOST_TEST(reading_of("kinds", "ods") == kinds);
  BOOST_TEST(reading_of("kinds", "xls") == kinds);
  BOOST_TEST(reading_of("orders", "xls") == reading_of("orders", "xlsx"));
  // LibreOffice keeps the type of a comparison's result only in its own format.
  const std::string orders = reading_of("orders", "ods");
  CHECK_MENTIONS(
      orders,
      R"("datetime:2026-03-04","datetime:2026-03-05T09:30:00","number:3","number:2.5","number:7.5","boolean:true","boolean:false"])");
  CHECK_MENTIONS(orders, R"(["text:Süd","text:B-7","text:b-7"])");
  for (const char* name : {"kinds.ods", "kinds.xls", "orders.ods", "orders.xls"}) {
    BOOST_TEST(summary(probe({"validate", std::string("tests/formats/libreoffice/") + name})) ==
               "");
  }
}

BOOST_AUTO_TEST_CASE(a_named_range_of_data_is_a_table) {
  const std::string rows = row_of("string-value='junk'") + row_of("string-value='n'") +
                           row_of("value-type='float' value='7'");
  const Book book = sheet_of(
      rows,
      R"(<database-ranges><database-range name="Counts" target-range-address="'It''s'.A2:'It''s'.A3"/></database-ranges>)");
  const Json table =
      probe_bytes("source", "a.ods", book.bytes(), {"read.with_views=true"})["tables"].items().at(
          1);
  BOOST_TEST(table["name"].text() + table["columns"].dump() + table["rows"].dump() ==
             R"(Counts["n"][["number:7"]])");
}

BOOST_AUTO_TEST_CASE(damage_is_named_by_validator_and_source_alike) {
  const std::string one = "value-type='float' value='1'";
  const std::string bomb =
      "<table-row number-rows-repeated='1000000'><table-cell number-columns-repeated='16000' " +
      one + "/></table-row>";
  const std::vector<VerdictCase> cases{
      {"no content", sheet_of("").without("content.xml").with("a", "").bytes(),
       "error ods.package"},
      {"no sheet", package_of("<spreadsheet/>").bytes(), "error ods.package"},
      {"letter", package_of("<text/>").bytes(), "error ods.not-a-workbook"},
      {"cut", sheet_of("").replace("content.xml", "</document-content>", "").bytes(),
       "error xml.truncated"},
      {"password", sheet_of("").with("META-INF/manifest.xml", "<m><encryption-data/></m>").bytes(),
       "unchecked ods.encrypted"},
      {"count", sheet_of(row_of(one + " number-columns-repeated='x'")).bytes(),
       "error ods.cell-address"},
      {"far", sheet_of("<table-row number-rows-repeated='99999999999'/>" + row_of(one)).bytes(),
       "error ods.cell-address"},
      {"repeats", sheet_of(bomb).bytes(), "unchecked ods.too-many-repeats"}};
  expect_verdicts("a.ods", cases);
  expect_verdicts("a.ods", cases, "source");
  expect_verdicts("a.ods",
                  {{"number", sheet_of(row_of("value-type='float' value='1,5'")).bytes(),
                    "error ods.cell-value"},
                   {"date", sheet_of(row_of("value-type='date' date-value='2026-02-30'")).bytes(),
                    "error ods.cell-value"},
                   {"formula", sheet_of(row_of("formula='of:=1'")).bytes(),
                    "warning ods.formula-without-value"}});
}
