#include "formats/probed.hpp"
#include "host/helpers.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

template <typename Number> std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}
std::string u16(size_t number) { return bytes_of(static_cast<uint16_t>(number)); }
std::string u32(size_t number) { return bytes_of(static_cast<uint32_t>(number)); }

std::string record(size_t id, const std::string& body = "") {
  return u16(id) + u16(body.size()) + body;
}

// Rows and columns count from 0.
std::string cell(size_t id, size_t row, size_t column, const std::string& value) {
  return record(id, u16(row) + u16(column) + u16(0) + value);
}
std::string number(size_t row, size_t column, double value) {
  return cell(0x203, row, column, bytes_of(value));
}
std::string formula(size_t row, const std::string& result, size_t flags = 0) {
  return cell(0x06, row, 0, result + u16(flags) + u32(0) + u16(0));
}

// A workbook's stream with one sheet, which is read with no container too.
std::string book(const std::string& cells, const std::string& globals = "",
                 size_t version = 0x600) {
  const std::string name = version == 0x600 ? "\1\0S"s : "\1S";
  const std::string head = record(0x809, u16(version) + u16(5)) + globals;
  const size_t sheet_offset = head.size() + record(0x85, u32(0) + u16(0) + name).size() + 4;
  return head + record(0x85, u32(sheet_offset) + u16(0) + name) + record(0x0A) +
         record(0x809, u16(version) + u16(0x10)) + cells + record(0x0A);
}

std::string cells_of(const std::string& bytes) {
  const Json result = probe_bytes("source", "a.xls", bytes, {"read.header_row=0"});
  std::string text = result["tables"].items().at(0)["rows"].dump() + summary(result);
  std::erase(text, '"');
  return text;
}

} // namespace

BOOST_AUTO_TEST_CASE(each_record_gives_its_cell_in_whatever_order) {
  const std::string several = u32(5U << 2U | 2U) + u16(0) + u32(0xFFFFFFFF) + u16(1);
  BOOST_TEST(
      cells_of(book(number(1, 0, 0.1) + cell(0xBD, 0, 0, several) + cell(0x205, 1, 1, "\x2A\1"))) ==
      "[[number:5,number:-0.01],[number:0.1,error:#N/A]]");
  const std::string chart = record(0x809, u16(0x600) + u16(0x20)) + number(5, 0, 9) + record(0x0A);
  BOOST_TEST(cells_of(book(chart + number(0, 0, 1))) == "[[number:1]]");
  const std::string date = record(0xE0, u16(0) + u16(14)) + record(0x22, u16(1));
  BOOST_TEST(cells_of(book(number(0, 0, 44623), date)) == "[[datetime:2026-03-04]]");
}

BOOST_AUTO_TEST_CASE(a_text_goes_on_over_records_and_changes_its_width) {
  const std::string strings = record(0xFC, u32(2) + u32(2) + u16(3) + "\x08" + u16(1) + "a\xE9") +
                              record(0x3C, "\1\x16\x04rr") + record(0x3C, "rr" + u16(1) + "\0z"s);
  BOOST_TEST(cells_of(book(cell(0xFD, 0, 0, u32(0)) + cell(0xFD, 0, 1, u32(1)), strings)) ==
             "[[text:aéЖ,text:z]]");
  BOOST_TEST(cells_of(book(cell(0x204, 0, 0, u16(1) + "\xC6"), record(0x42, u16(1251)), 0x500)) ==
             "[[text:Ж]]");
}

BOOST_AUTO_TEST_CASE(a_formula_that_was_never_calculated_is_null_and_named) {
  const std::string empty = "\3\0\0\0\0\0\xFF\xFF"s;
  const std::string warned = "[[null]]warning xls.formula-without-value";
  BOOST_TEST(cells_of(book(formula(0, bytes_of(0.0), 2))) == warned);
  BOOST_TEST(cells_of(book(formula(0, empty))) == warned);
  BOOST_TEST(cells_of(book(formula(0, bytes_of(0.0)) + formula(1, empty))) == "[[number:0]]");
}

BOOST_AUTO_TEST_CASE(damage_is_named_by_validator_and_source_alike) {
  const std::string good = book(number(0, 0, 1));
  const std::string whole = read_file("tests/formats/libreoffice/orders.xls");
  const std::vector<VerdictCase> cases{
      {"no end", good.substr(0, good.size() - 4), "error xls.truncated"},
      {"short", book(cell(0x203, 0, 0, "1")), "error xls.record"},
      {"zeros", book(std::string(16, '\0')), "error xls.record"},
      {"twice", book(number(0, 0, 1) + number(0, 0, 2)), "error xls.cell-order"},
      {"index", book(cell(0xFD, 0, 0, u32(0))), "error xls.shared-string"},
      {"password", book("", record(0x2F, u16(1))), "unchecked xls.encrypted"},
      {"Excel 4", record(0x409, u16(0) + u16(0x10)), "unchecked xls.unsupported"},
      {"cut", whole.substr(0, whole.size() / 2), "error xls.truncated"},
      {"circle", overwritten(whole, 512, std::string(512, '\0')), "error xls.container"},
      {"page", "<html><table><tr><td>1</td></tr></table></html>", "error xls.not-a-workbook"},
      {"empty", "", "error xls.not-a-workbook"}};
  expect_verdicts("a.xls", cases);
  expect_verdicts("a.xls", cases, "source");
  BOOST_TEST(first_finding(probe_bytes("validate", "a.xls", cases[1].bytes))["member"].text() ==
             "S");
}

BOOST_AUTO_TEST_CASE(text_under_a_workbook_s_extension_gets_the_flag_that_opens_it) {
  for (const char* name : {"a.xls", "a.xlsx", "a.ods"}) {
    CHECK_MENTIONS(first_finding(probe_bytes("source", name, "a\tb\n1\t2\n"))["help"].text(),
                   "--as csv");
  }
  CHECK_MENTIONS(first_finding(probe_bytes("source", "a.xls", utf16("a\tb\n")))["help"].text(),
                 "--encoding utf-16");
}
