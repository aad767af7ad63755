#include "formats/xlsx_support.hpp"

#include <algorithm>
#include <random>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

const Json& table_of(const Json& result) { return result["tables"].items().at(0); }

// The table as `sheet_data` takes it, and then each finding as " [code@row]".
std::string shown(const Json& result) {
  const auto line = [](const Json& cells, bool has_kinds) {
    std::string text;
    for (const Json& cell : cells.items()) {
      text += &cell == cells.items().data() ? "" : "|";
      text += cell.text().substr(has_kinds ? cell.text().find(':') + 1 : 0);
    }
    return text;
  };
  std::string text = line(table_of(result)["columns"], false);
  for (const Json& row : table_of(result)["rows"].items()) {
    text += "\n" + line(row, true);
  }
  for (const Json& finding : result["findings"].items()) {
    text += fmt::format(" [{}@{}]", finding["code"].text().substr(5), finding["line"].count());
  }
  return text;
}

std::string read_grid(std::string_view grid, const std::string& after = "",
                      const Arguments& settings = {}) {
  return shown(Book(sheet_data(grid) + after).read(settings));
}

// One cell as "kind:text", and its findings.
std::string cell(const std::string& xml, std::string_view properties = "") {
  const Json result = Book(sheet_data("a|b\n1|" + xml), properties).read({"read.header_row=1"});
  const Json& value = table_of(result)["rows"].items().at(0).items().at(1);
  return (value.is_null() ? "null" : value.text()) +
         (summary(result).empty() ? "" : ", " + summary(result));
}

std::string styled(int style, std::string_view value) {
  return fmt::format("<c s='{}'><v>{}</v></c>", style, value);
}

} // namespace

BOOST_AUTO_TEST_CASE(each_kind_of_cell_gives_its_value) {
  const std::pair<std::string, std::string> cases[] = {
      {"<c t='s'><v>0</v></c>", "text:plain"},
      {"<c t='s'><v>1</v></c>", "text:rich"},
      {"<c t='s'><v>2</v></c>", "null"},
      {"<c t='inlineStr'><is><r><t>a</t></r> <r><t> b</t></r></is></c>", "text:a b"},
      {text_cell("00420"), "text:00420"},
      {text_cell("&lt;<![CDATA[&]]>_x000D__x005F_x0041__xD83D__xDE00_"), "text:<&\r_x0041_😀"},
      {"<c t='b'><v>1</v></c>", "boolean:true"},
      {"<c t='e'><f>1/0</f><v>#DIV/0!</v></c>", "error:#DIV/0!"},
      {"<c t='d'><v>2026-03-04</v></c>", "datetime:2026-03-04"},
      {"<c t='str'><f>\"\"</f><v></v></c>", "null"},
      {styled(0, "46457.400000000001"), "number:46457.4"},
      {styled(0, "9007199254740995"), "number:9007199254740995"},
      {styled(0, "1E+5"), "number:100000"},
      {styled(0, " .50 "), "number:0.5"},
      {styled(0, "NaN"), "error:#NUM!"},
      {styled(0, "1,5"), "text:1,5, warning xlsx.cell-value"},
      {styled(1, "46085"), "datetime:2026-03-04"},
      {styled(1, "46085.5"), "datetime:2026-03-04T12:00:00"},
      {styled(1, "59"), "datetime:1900-02-28"},
      {styled(1, "60"), "datetime:1900-02-28, warning xlsx.leap-day"},
      {styled(1, "61"), "datetime:1900-03-01"},
      {styled(1, "-1"), "number:-1, warning xlsx.date-range"},
      {styled(1, "20260304"), "number:20260304, warning xlsx.date-range"},
      {styled(2, "0.33333333333333331"), "datetime:08:00:00"},
      {styled(2, "0.5000028935185"), "datetime:12:00:00.250"},
      {styled(3, "46085.99999999999"), "datetime:2026-03-05T00:00:00"},
      {styled(4, "1.5"), "datetime:PT36H00M00S"},
      {styled(4, "-0.03125"), "datetime:-PT0H45M00S"},
      {styled(6, "420"), "text:00420"},
      {styled(6, "7.3301E4"), "text:73301"},
      {styled(6, "4.5"), "number:4.5"},
      {styled(7, "1250.5"), "number:1250.5"},
      {styled(8, "1234567"), "text:001-23-4567"},
      {styled(5, "3"), "number:3"},
      {styled(9, "3"), "number:3, warning xlsx.style"},
  };
  for (const auto& [xml, expected] : cases) {
    BOOST_TEST(cell(xml) == expected);
  }
  const std::string libre_office = "<fileVersion appName='Calc'/>";
  BOOST_TEST(cell(styled(1, "2"), libre_office) == "datetime:1900-01-01");
  BOOST_TEST(cell(styled(3, "-1.25"), libre_office) == "datetime:1899-12-28T18:00:00");
  BOOST_TEST(cell(styled(1, "46085"), libre_office) == "datetime:2026-03-04");
  BOOST_TEST(cell(styled(1, "44623"), "<workbookPr date1904='1'/>") == "datetime:2026-03-04");
  BOOST_TEST(cell(styled(1, "0"), "<workbookPr date1904='true'/>") == "datetime:1904-01-01");
}

BOOST_AUTO_TEST_CASE(a_formula_with_no_stored_value_is_null_and_named) {
  const Json result = Book(sheet_data("v\n<c><f>2+3</f><v>5</v></c>\n<c><f>A2*2</f></c>")).read();
  BOOST_TEST(table_of(result)["rows"] == Json::parse(R"([["number:5"],[null]])"));
  BOOST_TEST(summary(result) == "warning xlsx.formula-without-value");
  BOOST_TEST(mentions(first_finding(result)["message"].text(), "A3"));
  BOOST_TEST(first_finding(result)["member"].text() == "Data");

  const std::string zero = "<c><f>A2-1</f><v>0</v></c>";
  const std::string uncalculated = "<calcPr fullCalcOnLoad='1'/>";
  BOOST_TEST(cell("<c><f>A2</f><v/></c>") == "null, warning xlsx.formula-without-value");
  BOOST_TEST(cell(zero) == "number:0");
  BOOST_TEST(cell(zero, uncalculated) == "null, warning xlsx.formula-without-value");
  const auto below_v = [&](const std::string& cells) {
    return shown(Book(sheet_data("v\n" + cells), uncalculated).read());
  };
  BOOST_TEST(below_v(zero + "\n<c><f>1</f><v>1</v></c>") == "v\n\n1 [formula-without-value@2]");
  BOOST_TEST(below_v("<c><f t='array' ref='A2:A3'>B2:B3</f><v>7</v></c>\n0\n0") ==
             "v\n7\n\n0 [formula-without-value@3]");
}

BOOST_AUTO_TEST_CASE(merged_headers_join_their_levels) {
  BOOST_TEST(read_grid("Q1\nplan|real\n1|2", merges({"A1:B1"})) == "plan|real\n1|2 [title@1]");
  BOOST_TEST(read_grid("Q1\nplan|real|team\n1|2|a", merges({"A1:B1"})) ==
             "Q1 plan|Q1 real|team\n1|2|a [merged-header@1]");
  BOOST_TEST(read_grid("email|Q1||Q2\n|plan|real|plan|real\nx|1|2|3|4\ny|1|2|3|4") ==
             "email|Q1 plan|Q1 real|Q2 plan|Q2 real\nx|1|2|3|4\ny|1|2|3|4 [merged-header@1]");
  BOOST_TEST(read_grid("Q1||Q2\nplan|real|plan|real\n1|2|3|4", merges({"A1:B1", "C1:D1"})) ==
             "Q1 plan|Q1 real|Q2 plan|Q2 real\n1|2|3|4 [merged-header@1]");
  const std::string grid = "email|id|team|Q1\n|||plan|real\nx|1|y|2|3";
  const std::string areas = merges({"A1:A2", "B1:B2", "C1:C2", "D1:E1"});
  BOOST_TEST(read_grid(grid, areas) ==
             "email|id|team|Q1 plan|Q1 real\nx|1|y|2|3 [merged-header@1]");
  BOOST_TEST(read_grid(grid, areas, {"read.header_row=2"}) == "email|id|team|plan|real\nx|1|y|2|3");
  BOOST_TEST(read_grid("name||town\nAda|King|Bath\nAl|Ray|Ely", merges({"A1:B1"})) ==
             "name|name|town\nAda|King|Bath\nAl|Ray|Ely");
}

BOOST_AUTO_TEST_CASE(a_merged_label_stands_in_each_row_and_a_merged_number_once) {
  for (const std::string memory : {"max_kept_bytes=1", "max_kept_bytes=1000000"}) {
    BOOST_TEST(read_grid("team|who|n\nx|a|1\n|b\n|c|2\ny|d|3\n|e|4",
                         merges({"A2:A3", "C2:C3", "A5:A6"}), {memory}) ==
               "team|who|n\nx|a|1\nx|b|\n|c|2\ny|d|3\ny|e|4 [merged-cells@2]");
  }
}

BOOST_AUTO_TEST_CASE(a_missing_header_and_other_tables_are_named) {
  BOOST_TEST(read_grid("Ann|Rome\nBob|Oslo\nCy|Rome") ==
             "Ann|Rome\nBob|Oslo\nCy|Rome [header-is-data@1]");
  const std::string beside = "k|n|||who|pay\na|1|||Ann|5\nb|2";
  BOOST_TEST(read_grid(beside) == " [side-by-side@1]");
  BOOST_TEST(read_grid(beside, "", {"read.header_row=1"}) ==
             "k|n|who|pay\na|1|Ann|5\nb|2|| [side-by-side@1]");
  BOOST_TEST(read_grid("k|n||who|pay\na|1||Ann|5") == "k|n|who|pay\na|1|Ann|5 [side-by-side@1]");
  BOOST_TEST(read_grid("k|n||m\na|1||5\nb|2||6") == "k|n|m\na|1|5\nb|2|6");
  const std::string below = "k|n\na|1\n\nStaff\nin March\nwho|email\nAnn|a@b.example";
  BOOST_TEST(read_grid(below) == " [second-table@6]");
  BOOST_TEST(read_grid(below, "", {"read.header_row=1"}).ends_with(" [second-table@6]"));
  BOOST_TEST(read_grid("k|n\na|1\n\nj|m\nb|2") == "k|n\na|1\nj|m\nb|2 [second-table@4]");
  BOOST_TEST(read_grid("k|n\na|1\nj|price\nb|2") == "k|n\na|1\nj|price\nb|2 [second-table@3]");
}

BOOST_AUTO_TEST_CASE(named_tables_follow_the_sheets) {
  const auto link = [](const char* id) {
    return fmt::format("<Relationship Id='{0}' Type='a/table' Target='../{0}.xml'/>", id);
  };
  Book book(sheet_data("Two lists\nk|n||who|pay\na|1||Ann|5\nb|2||Total|5\nc|3"));
  book.with("xl/sheets/_rels/one.xml.rels",
            "<Relationships>" + link("a") + link("b") + "</Relationships>")
      .with("xl/a.xml", "<table displayName='Stock' ref='A2:B5'/>")
      .with("xl/b.xml", "<table displayName='Pay' ref='D2:E4' totalsRowCount='1'/>");
  const Folder folder;
  const auto answer = [&](const std::string& sql, const Arguments& flags = {}) {
    Arguments words{"query", sql, folder.write("book.xlsx", book.bytes()), "--format", "csv"};
    words.insert(words.end(), flags.begin(), flags.end());
    const Outcome outcome = test::assay(words);
    return outcome.out + outcome.err;
  };
  const std::string sums = "SELECT (SELECT sum(n) FROM Stock) n, sum(pay) pay FROM Pay";
  BOOST_TEST(answer(sums) == "n,pay\n6,5\n");
  BOOST_TEST(answer(sums, {"--dialect", "sqlite"}) == "n,pay\n6,5\n");
  BOOST_TEST(mentions(answer("FROM Data"), "an Excel table by its name"));

  // One table that fills its sheet changes nothing else, even with the sheet's name or the file's.
  book.with(Book::sheet_part, "<worksheet>" + sheet_data("\nk|n\na|1\nb|2\nc|3") + "</worksheet>")
      .without("xl/b.xml");
  for (const char* name : {"Stock", "Data", "book"}) {
    book.with("xl/a.xml", fmt::format("<table displayName='{}' ref='A2:B5'/>", name));
    BOOST_TEST(answer(fmt::format("SELECT sum(b.n) n FROM book b JOIN {} USING (k)", name)) ==
               "n\n6\n");
    const Json profile =
        test::assay({"profile", folder.path("book.xlsx"), "--format", "json"}).json();
    BOOST_TEST(profile["row_count"].count() == 3U);
  }
}

BOOST_AUTO_TEST_CASE(titles_blanks_and_notes_give_the_clean_table) {
  BOOST_TEST(read_grid("\n|Stock list\n\n| sku |qty\n|a |3\n\n| | \n|b|4\n\n|Source: our count") ==
             "sku|qty\na|3\nb|4 [title@2] [footer@10]");
  BOOST_TEST(read_grid("sku|qty\na|3\nsku|qty\nb|4") == "sku|qty\na|3\nb|4 [repeated-header@3]");
  BOOST_TEST(read_grid("sku|mass\n|kg\na|3") == "sku|mass\na|3 [units-row@2]");
  BOOST_TEST(read_grid("1|2\n3|4") == "1|2\n3|4 [header-is-data@1]");
  BOOST_TEST(read_grid("1|2\n3|4", "", {"read.header_row=0"}) == "A|B\n1|2\n3|4");
  BOOST_TEST(read_grid("a|b\n\n3|4", "", {"read.header_row=2"}) == " [header-row@2]");
  BOOST_TEST(read_grid(repeated("1\n", 99) + "a\n2", "", {"read.header_row=100"}) == "a\n2");
  BOOST_TEST(read_grid("People\nname|email\nAl|al at home") == " [header-doubt@1]");
  BOOST_TEST(read_grid("People\nname|town\nAl|Ely", merges({"A1:B1"})) ==
             "name|town\nAl|Ely [title@1]");
  BOOST_TEST(read_grid("sku|qty\n" + repeated("a|3\n", 70) +
                       "\nemail|age\na@b.example|30\nc@d.example|40") == " [second-table@73]");
  BOOST_TEST(read_grid("") == " [empty@0]");
}

BOOST_AUTO_TEST_CASE(totals_and_hidden_rows_and_sheets_are_included_and_noted) {
  BOOST_TEST(read_grid("k|n\na|1\nGrand Total|1") == "k|n\na|1\nGrand Total|1 [totals-row@3]");
  BOOST_TEST(read_grid("k|n\na|1\n|<c><f>SUM(B$2:B2)</f><v>1</v></c>") ==
             "k|n\na|1\n|1 [totals-row@3]");
  BOOST_TEST(read_grid("k|n\n1|<c><f>SUM(A2:A2)</f><v>1</v></c>") == "k|n\n1|1");
  BOOST_TEST(read_grid("k|n\na|1\nTotal|1\nb|2", "", {"read.totals=skip"}) ==
             "k|n\na|1\nb|2 [totals-row@3]");
  BOOST_TEST(read_grid("k|n\na|1\nTotal|1", "", {"read.totals=keep"}) == "k|n\na|1\nTotal|1");
  BOOST_TEST(read_grid("k|n\na|1\nb|2\n|3") == "k|n\na|1\nb|2\n|3 [totals-row@4]");
  BOOST_TEST(read_grid("k|n\na|<c><f>SUBTOTAL(3,A$2:A2)</f><v>1</v></c>") == "k|n\na|1");
  BOOST_TEST(read_grid("k|n\na|1\nNorth Total|1\nGrand Total|1", "", {"read.totals=skip"}) ==
             "k|n\na|1 [totals-row@3]");
  BOOST_TEST(read_grid("k|n\n" + repeated("a|10\n", 20) + "All|200").ends_with("[totals-row@22]"));
  Book book(sheet_data("k\n1"));
  book.replace(Book::sheet_part, "</row><row>", "</row><row hidden='1'>");
  book.replace("xl/workbook.xml", "visible", "veryHidden");
  BOOST_TEST(shown(book.read()) == "k\n1 [hidden-sheet@0] [hidden-rows@2]");
}

BOOST_AUTO_TEST_CASE(only_the_cells_decide_the_size) {
  const std::string grid = "a|b|c\n1|2|3\n4|5|6\n7|8|9";
  BOOST_TEST(shown(Book("<dimension ref='A1'/>" + sheet_data(grid)).read()) == grid);
  const Json far = Book(sheet_data("a|b\n1|2\n<c r='XFD1048576'><v>3</v></c>")).read();
  BOOST_TEST(shown(far) == "a|b|XFD\n1|2|\n||3 [unnamed-column@1]");
  BOOST_TEST(table_of(far)["places"] == Json::parse("[2,1048576]"));
}

BOOST_AUTO_TEST_CASE(strict_and_utf16_parts_give_the_same_cells) {
  const std::string data = sheet_data("a|b\n<c t='s'><v>0</v></c>|" + styled(1, "46085"));
  BOOST_TEST(shown(Book(data, "", true).read()) == "a|b\nplain|2026-03-04");
  Book book(data);
  for (auto& [name, contents] : book.parts) {
    contents = utf16(contents);
  }
  BOOST_TEST(shown(book.read()) == "a|b\nplain|2026-03-04");
}

BOOST_AUTO_TEST_CASE(a_large_sheet_reads_the_same_kept_or_parsed_twice) {
  std::string grid = "id|note|n";
  for (size_t row = 0; row < 20000; ++row) {
    const size_t length = row == 9000 ? 700000 : row % 997 == 0 ? 3000 : row % 7;
    grid += fmt::format("\n{}|é{}|{}.5", row, std::string(length, '>'), row * 7);
  }
  const Book book(sheet_data(grid));
  BOOST_TEST((shown(book.read()) == grid));
  BOOST_TEST((shown(book.read({"max_kept_bytes=1000"})) == grid));
}

// Single quotes keep a cell off the fast path.
BOOST_AUTO_TEST_CASE(cells_read_the_same_on_and_off_the_fast_path) {
  const std::vector<std::string> styles{"", " s=\"1\"", " s=\"4\"", " s=\"\"", " s=\"1234567\""};
  const std::vector<std::string> types{"", "", " t=\"n\"", " t=\"b\"", " t=\"str\"", " t=\"x\""};
  const std::vector<std::string> values{"0", "1",   "-2.5",  "1E-3", "007",
                                        "",  "1,5", "&#49;", " 1",   std::string(40, '1')};
  std::mt19937 random(3);
  const auto any = [&](const std::vector<std::string>& some) {
    return some[random() % some.size()];
  };
  std::string data = "<sheetData>";
  for (size_t row = 1; row <= 500; ++row) {
    data += fmt::format(R"(<row><c r="A{}" t="s"><v>{}</v></c>)", row, row % 3);
    for (const char column : {'B', 'D', 'E'}) {
      const std::string start =
          fmt::format("<c r=\"{}{}\"{}", column, row, any(styles)) + any(types);
      data += start + (random() % 9 == 0 ? "/>" : "><v>" + any(values) + "</v></c>");
    }
    data += "<c><v>1</v></c></row>";
  }
  const Json fast = Book(data + "</sheetData>").read({"read.header_row=0"});
  std::replace(data.begin(), data.end(), '"', '\'');
  BOOST_TEST(table_of(fast)["rows"].items().size() == 500U);
  BOOST_TEST((fast == Book(data + "</sheetData>").read({"read.header_row=0"})));
}

BOOST_AUTO_TEST_CASE(a_workbook_saved_by_libreoffice_gives_what_it_shows) {
  const std::string path = "tests/formats/libreoffice/orders.xlsx";
  BOOST_TEST(test::assay({"check", path}).out == path + ": valid xlsx\n");

  const Outcome rows =
      test::assay({"query", "SELECT region, o.* FROM Orders o LEFT JOIN Regions USING (sku)", path,
                   "--totals", "skip", "--format", "csv"});
  BOOST_TEST(rows.out == "region,sku,ordered,shipped,qty,price,amount,paid,large\n"
                         "Süd,00420,2026-03-04,2026-03-05 09:30:00,3,2.50,7.5,true,0\n"
                         "Süd,B-7,2026-03-25,2026-03-26 17:05:00,10,1.25,12.5,false,1\n"
                         "Nord,C-4,2026-03-31,,1,40.00,40.0,true,1\n");

  const Json profile =
      test::assay({"profile", path, "--table", "Orders", "--format", "json"}).json();
  std::string seen;
  for (const Json& column : profile["columns"].items()) {
    seen += column["type"].text() + " ";
  }
  for (const Json& warning : profile["reading"].items().at(0)["warnings"].items()) {
    seen += warning["code"].text() + " ";
  }
  BOOST_TEST(seen ==
             "text date datetime integer real real boolean integer xlsx.title xlsx.totals-row ");

  const Folder folder;
  const Outcome filtered = test::assay(
      {"filter", folder.write("f.py", "def filter_item(data):\n    return str(data)\n"), path});
  BOOST_TEST(filtered.status == 2);
  BOOST_TEST(mentions(filtered.err, "filters cannot read `xlsx`"), filtered.err);
}

BOOST_AUTO_TEST_CASE(damage_is_named_by_validator_and_source_alike) {
  const auto good = [] { return Book(sheet_data("a|b\n1|2")); };
  const auto with_cell = [](const std::string& xml) {
    return Book(sheet_data("a|b\n1|" + xml)).bytes();
  };
  const std::string stored = good().bytes(ZIP_CM_STORE);
  const std::string ole = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
  const std::vector<VerdictCase> cases{
      {"good", good().bytes(), ""},
      {"changed digit", overwritten(stored, stored.find("<v>2"), "<v>3"), "error zip.crc"},
      {"changed tag", overwritten(stored, stored.find("<v>2"), "<<"), "error zip.crc"},
      {"encrypted", ole + utf16("EncryptedPackage"), "unchecked zip.encrypted"},
      {"old", ole + utf16("Workbook\0"s), "error xlsx.old-format"},
      {"plain ZIP", good().without("_rels/.rels").bytes(), "error xlsx.package"},
      {"Word", good().with("xl/workbook.xml", "<document/>").bytes(), "error xlsx.not-a-workbook"},
      {"no sheet", good().without(Book::sheet_part).bytes(), "error xlsx.missing-sheet"},
      {"cut sheet", good().replace(Book::sheet_part, "</worksheet>", "").bytes(),
       "error xml.truncated"},
      {"DOCTYPE", good().replace(Book::sheet_part, "<", "<!DOCTYPE worksheet><").bytes(),
       "unchecked xlsx.unreadable"},
      {"Power Pivot",
       good()
           .with("xl/model/item.data", "packed")
           .replace("xl/_rels/workbook.xml.rels", "<Relationship ",
                    "<Relationship Id='m' Type='a/powerPivotData' Target='model/item.data'/>"
                    "<Relationship ")
           .bytes(),
       "warning xlsx.data-model"},
      {"Power Pivot of 2010", good().with("xl/customData/item1.data", "packed").bytes(),
       "warning xlsx.data-model"},
      {"index", with_cell("<c t='s'><v>3</v></c>"), "error xlsx.shared-string"},
      {"address", with_cell("<c r='XFE2'><v>3</v></c>"), "error xlsx.cell-address"},
      {"twice", with_cell("<c r='A2'><v>3</v></c>"), "error xlsx.cell-order"}};
  expect_verdicts("a.xlsx", cases);
  expect_verdicts("a.xlsx", cases, "source");
  expect_verdicts("a.xlsx",
                  {{"value", with_cell(styled(0, "x")), "error xlsx.cell-value"},
                   {"types", good().without("[Content_Types].xml").bytes(), "error xlsx.package"},
                   {"other part", good().with("b.xml", "<a></b>").bytes(), "error xml.end-tag"}});
  expect_verdicts("~$a.xlsx", {{"lock", "\003Ada", "unchecked xlsx.lock-file"}});
}
