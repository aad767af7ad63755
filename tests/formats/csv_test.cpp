#include "formats/probed.hpp"

#include <fmt/core.h>

#include <random>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

// The columns and rows that the source yields, as "a|b / 1|~" with ~ for NULL.
std::string table_of(const Json& result) {
  const Json& table = result["tables"].items().at(0);
  const auto line = [](const Json& cells, size_t prefix) {
    std::string text;
    for (const Json& cell : cells.items()) {
      text += (cell.is_null() ? "~" : cell.text().substr(prefix)) + "|";
    }
    return text.substr(0, text.size() - 1);
  };
  std::string text = line(table["columns"], 0);
  for (const Json& row : table["rows"].items()) {
    text += " / " + line(row, std::string_view("untyped:").size());
  }
  return text;
}

struct TableCase {
  std::string bytes;
  std::string table;
  std::string findings{};
  Arguments settings{};
};

void expect_tables(const std::vector<TableCase>& cases, std::string_view name = "t.csv") {
  for (const TableCase& each : cases) {
    BOOST_TEST_CONTEXT(each.bytes.substr(0, 200)) {
      const Json result = probe_bytes("source", name, each.bytes, each.settings);
      BOOST_TEST(summary(result) == each.findings);
      BOOST_TEST(table_of(result) == each.table);
    }
  }
}

std::string normalized(std::string_view bytes) {
  return probe_bytes("repair:csv_normalize", "t.csv", bytes)["repaired"].text();
}

struct Generated {
  std::string bytes;
  Json documents = Json::array();
};

// A sound table whose cells look like structure, to mislead whatever starts in the middle.
Generated generate(std::mt19937& random) {
  const auto pick = [&](std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[random() % choices.size()]);
  };
  const std::string delimiter = pick({",", ";", "\t", "|"});
  const size_t width = 2 + random() % (random() % 4 == 0 ? 70 : 4);
  const bool is_padded = random() % 3 == 0;
  Generated table;
  for (size_t row = 0, rows = 2 + random() % (600 / width); row < rows; ++row) {
    Json document = Json::object();
    for (size_t column = 0; column < width; ++column) {
      const std::string name = fmt::format("c{}", column);
      std::string value = row == 0 ? name : column == 0 ? std::to_string(row) : "";
      for (size_t parts = row > 0 && column > 0 ? random() % 4 : 0; parts > 0; --parts) {
        value += pick({"x", "some words", "é", "12", "\"", "\n", "\r\n", delimiter, " "});
      }
      document.set(name, value);
      const bool quoted = random() % 4 == 0 || value.starts_with(' ') || value.ends_with(' ') ||
                          value.find_first_of(delimiter + "\"\n") != std::string::npos;
      table.bytes += (column > 0 ? delimiter : "") + (is_padded ? pick({"", "", "", " "}) : "");
      table.bytes += quoted ? "\"" : "";
      for (const char byte : value) {
        table.bytes.append(byte == '"' ? 2 : 1, byte);
      }
      table.bytes += (quoted ? "\"" : "") + (is_padded ? pick({"", "", "", " "}) : "");
    }
    table.bytes += pick({"\n", "\n", "\r\n", "\r\n", "\r", "\n\n"});
    if (row > 0) {
      table.documents.push(std::move(document));
    }
  }
  return table;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_file_as_people_save_it_gives_the_clean_table) {
  const std::string clean = "sku|qty / A|3 / B|4";
  expect_tables({
      {"sku,qty\nA,3\nB,4\n", clean},
      {"\xEF\xBB\xBFsku;qty\r\nA;3\r\nB;4", clean},
      {"sku\tqty\rA\t3\rB\t4\r", clean},
      {"sku|qty\nA|3\r\nB|4\n\n\n", clean},
      {"sep=;\nsku;qty\nA;3\nB;4\n", clean},
      {"\n sku , qty\n\n  \n \"A\" ,\t3\nB, 4 \n", clean},
      {"sku,qty,\nA,3,\nB,4,\n", clean},
      {"\"sku\",\"qty\"\r\r\n\"A\",\"3\"\r\r\n\"B\",\"4\"\r\r\n", clean},
      {"sku,qty\nA,3,\nB,4,\n", clean, "warning csv.trailing-separator"},
      {"'sku','qty'\n'A','3'\n'B','4'\n", clean, "warning csv.quoting"},
      {"sku,qty\nA,3\n,\nB,4\n\"\",\"\"\n", clean, "warning csv.blank-row"},
      {"sku,qty\nA,3\n\xEF\xBB\xBFsku,qty\nB,4\n", clean, "warning csv.repeated-header"},
      {"Stock list\nsku;qty\nA;3\nB;4", clean, "warning csv.title"},
      {"Stock list,\n,\nsku,qty\nA,3\nB,4\n", clean, "warning csv.title"},
      {"# made by hand\n# in March\nsku,qty\nA,3\nB,4\n", clean, "warning csv.title"},
      {"Store:,North\nDate:,today\nsku,qty\nA,3\nB,4\n", clean, "warning csv.title"},
      {"sku,qty\n,(pcs)\nA,3\nB,4\n", clean, "warning csv.units-row"},
      {"sku,qty\n---,---\nA,3\nB,4\n", clean, "warning csv.units-row"},
      {"Stock,Q1\nsku,qty\nA,3\nB,4\n", clean, "warning csv.title"},
      {"Exported,2026-01-31\n\nsku,qty\nA,3\nB,4\n", clean, "warning csv.title"},
      {"sku,qty\nA,3\nB,4\n\nSource: the count,\n", clean, "warning csv.footer"},
      {"```csv\nsku,qty\nA,3\nB,4\n```\n", clean, "warning csv.title, warning csv.footer"},
  });
}

BOOST_AUTO_TEST_CASE(cells_come_as_written) {
  expect_tables({
      {"zip\n00420\n73301", "zip / 00420 / 73301"},
      {"country\nNA\nDE", "country / NA / DE"},
      {"item;eur\ntea;3,50\njam;1,25", "item|eur / tea|3,50 / jam|1,25"},
      {"eur\n3,50\n1,25\n", "eur / 3,50 / 1,25", "warning csv.delimiter-doubt"},
      {"1,5;2,5\n3,5;4,5\n",
       "column_1|column_2 / 1,5|2,5 / 3,5|4,5",
       "warning csv.delimiter-doubt",
       {"read.header_row=0"}},
      {"a,b\n\"x,\"\"y\"\"\r\n\",\" z \"\n5\" disk,\n", "a|b / x,\"y\"\r\n| z  / 5\" disk|~"},
      {"a,b\n\"say \\\"hi\\\"\",1\n", "a|b / say \"hi\"|1", "warning csv.quoting"},
      {"a,b\n\"C:\\\",1\n", "a|b / C:\\|1"},
      {"k,x,y\nA,NaN,NaN\nB,1,2\n", "k|x|y / A|NaN|NaN / B|1|2"},
      {"k,n\nA,1\n\nk,n\nB,2\n", "k|n / A|1 / B|2", "warning csv.repeated-header"},
      {"#,name\n1,x\n2,y\n", "#|name / 1|x / 2|y"},
      {",a,b\n0,x,y\n1,z,w\n", "|a|b / 0|x|y / 1|z|w"},
      {"area,2025,2026\nN,tbd,tbd\nS,1,2\n", "area|2025|2026 / N|tbd|tbd / S|1|2"},
      {"name,age\nAnn,3\n\nBob,n/a\nCy,4\n", "name|age / Ann|3 / Bob|n/a / Cy|4"},
      {"name,city\nAnn,Rome\n\nMaria de la Cruz,\n", "name|city / Ann|Rome / Maria de la Cruz|~"},
  });
}

BOOST_AUTO_TEST_CASE(each_doubt_is_named_and_an_option_settles_it) {
  const std::string totals = "sku,qty\nA,3\nSubtotal,3\nB,4\nTOTAL:,7\n";
  const std::string all = "sku|qty / A|3 / Subtotal|3 / B|4 / TOTAL:|7";
  const std::string details = "Exported,2026-01-31\nkey,contact\n1,a@b.example\n";
  const std::string two = "k,n\nA,1\n,\nStaff,\nwho,email\nAnn,a@b.example\n";
  expect_tables({
      {totals, all, "warning csv.totals-row"},
      {totals, all, "", {"read.totals=keep"}},
      {totals, "sku|qty / A|3 / B|4", "warning csv.totals-row", {"read.totals=skip"}},
      {"k,n\nA,3\nB,4\n,7\n", "k|n / A|3 / B|4 / ~|7", "warning csv.totals-row"},
      {"k,m,n\nA,x,3\nTotal 2026,,3\n", "k|m|n / A|x|3 / Total 2026|~|3", "warning csv.totals-row"},
      {"film,n\nUp,3\nTotal Recall,4\n", "film|n / Up|3 / Total Recall|4"},
      {"1,x\n2,y\n", "1|x / 2|y", "warning csv.header-is-data"},
      {"2026-01-01,x\n2026-01-02,y\n", "2026-01-01|x / 2026-01-02|y", "warning csv.header-is-data"},
      {"1,x\n2,y\n", "column_1|column_2 / 1|x / 2|y", "", {"read.header_row=0"}},
      {details, "", "unchecked csv.header-doubt"},
      {details, "key|contact / 1|a@b.example", "", {"read.header_row=2"}},
      {two, "k|n / A|1", "unchecked csv.second-table"},
      {"k,n\n5,1\n\nid,email\nu,a@b.example\n", "k|n / 5|1", "unchecked csv.second-table"},
      {two, "who|email / Ann|a@b.example", "", {"read.header_row=5"}},
      {"Sales, net\nk,x,y\nA,u,2\n", "k|x|y / A|u|2", "warning csv.title"},
      {"Staff\nemail\na@b.example\n", "email / a@b.example", "warning csv.title"},
      {"email,Q1,,Q2,\n,plan,real,plan,real\nx,1,2,3,4\ny,1,2,3,4\n",
       "email|Q1 plan|Q1 real|Q2 plan|Q2 real / x|1|2|3|4 / y|1|2|3|4",
       "warning csv.merged-header"},
      {"k,n\n,kg\nA,3\n", "k|n / ~|kg / A|3", "", {"read.header_row=1"}},
      {"k,n\nA,kg\nB,3\n", "k|n / A|kg / B|3"},
      {"n,unit\n,kg\n3,g\n", "n|unit / ~|kg / 3|g"},
      {"n\nabsent\n3\n4\n", "n / absent / 3 / 4"},
      {"a;b,c\nd;e,f\n", "a|b,c / d|e,f", "warning csv.delimiter-doubt"},
      {"a;b,c\nd;e,f\n", "a;b|c / d;e|f", "", {"read.delimiter=,"}},
      {"a,b\n\"x,y\n", "a|b / \"x|y", "", {"read.quote=none"}},
  });
  BOOST_TEST(summary(probe_bytes("source", "t.csv", two, {"piece_bytes=1"})) ==
             "unchecked csv.second-table");
  for (const std::string option :
       {"read.delimiter=;;", "read.quote=ab", "read.header_row=9", "read.range=5A",
        "read.range=C:D", "read.data_row=1", "read.totals=maybe"}) {
    BOOST_TEST(probe_bytes("source", "t.csv", "a,b\n1,2\n", {option}).has("failure"), option);
  }
}

BOOST_AUTO_TEST_CASE(a_first_row_like_the_rest_is_doubted_and_a_header_is_not) {
  std::vector<VerdictCase> cases;
  for (const char* bytes :
       {"Ann,Rome\nBob,Oslo\nCy,Rome\n", "red\nblue\nred\n", "AB-12,bolt\nCD-7,nut\nEF-130,pin\n",
        "tea,yes\njam,no\nrye,yes\n", "DE,Germany\nFR,France\nIT,Italy\n",
        "Ann,12 Mill Lane\nBob,3 High St\n", "Ann,28 Feb 2026\nBob,4 Mar 2026\n",
        "home,https://a.example\nshop,https://b.example/x\n", "f3a9c01,fix\n9bd27e4,add\n"}) {
    cases.push_back({bytes, bytes, "warning csv.header-is-data"});
  }
  for (const char* bytes :
       {"Vorname,Ort\nAnn,Rome\nBob,Rome\n", "name,type\nname,text\ntype,text\n",
        "col1,col2\nval1,val2\nval3,val4\n", "ISO,Country\nDEU,Germany\nFRA,France\n",
        "Who,Tea,Jam\nAnn,Tea,\nBob,,Jam\n", "Q1,Q2\nA1,B2\nC3,A4\n", "part,n\npart,1\npart,2\n",
        "NOM,LAND\nANN,PERU\nBOB,CUBA\n"}) {
    cases.push_back({bytes, bytes, ""});
  }
  expect_verdicts("t.csv", cases, "source");
  BOOST_TEST(summary(probe_bytes("read", "t.csv", cases[0].bytes, {"read.data_only=true"})) ==
             "warning csv.header-is-data");
  BOOST_TEST(summary(probe_bytes("read", "t.csv", "Stock list\nk,n\nA,1\n\nSource: ours\n",
                                 {"read.data_only=true"})) ==
             "warning csv.title, warning csv.footer");
}

BOOST_AUTO_TEST_CASE(tables_beside_or_below_each_other_are_never_one_in_silence) {
  const std::string beside = "k,n,,who,pay\nA,1,,Ann,5\nB,2,,,\n";
  const std::string below = "k,n\nA,1\n\nStaff,\nin March,\nwho,email\nAnn,a@b.example\n";
  const std::string first = "k,n\nA,1\nB,2\n";
  expect_verdicts(
      "t.csv",
      {{"a shorter one", beside, "unchecked csv.side-by-side"},
       {"a longer one", "k,n,,who,pay\nA,1,,Ann,5\n,,,Bob,6\n", "unchecked csv.side-by-side"},
       {"a lower one", "k,n,,,\nA,1,,,\nB,2,,who,pay\nC,3,,Ann,5\n", "unchecked csv.side-by-side"},
       {"figures that end early", "month,plan,,actual,diff\nJan,10,,9,1\nFeb,10,,8,2\nMar,10,,,\n",
        "warning csv.side-by-side"},
       {"as long", "k,n,,who,pay\nA,1,,Ann,5\n", "warning csv.side-by-side"},
       {"beside, named", beside, "warning csv.side-by-side", {"read.header_row=1"}},
       {"a margin", "k,n,,note\nA,1,,\nB,2,,late\nC,3,,\n", ""},
       {"two titles", below, "unchecked csv.second-table"},
       {"below, named", below, "warning csv.second-table", {"read.header_row=1"}},
       {"words", "who,town\nAnn,Rome\n\nteam,city\nRed,Oslo\n", "unchecked csv.second-table"},
       {"another first name", first + "\nproduct,n\nC,3\n", "unchecked csv.second-table"},
       {"or an odd cell", first + "\nj,m\nC,3\n", "warning csv.second-table"},
       {"years", "k,x,y\nA,1,2\n\nk,2025,2026\nB,3,4\n", "warning csv.second-table"},
       {"no blank row", first + "j,price\nC,3\n", "warning csv.second-table"},
       {"groups", "field,type\nsku,text\n\nid,number\nname,date\n", ""}},
      "source");
  BOOST_TEST(summary(probe_bytes("read", "t.csv", beside)) == "error csv.side-by-side");
}

BOOST_AUTO_TEST_CASE(totals_are_known_by_their_sums_and_subtotals_by_their_labels) {
  const Arguments skip{"read.totals=skip"};
  const std::string warning = "warning csv.totals-row";
  expect_tables({
      {"k,n\nA,3\nNorth Total,3\nGrand Total,3\n", "k|n / A|3", warning, skip},
      {"k;n\nA;1,5\nB;2\nC;3\nAlle;6,5\n", "k|n / A|1,5 / B|2 / C|3", warning, skip},
      {"k,n\nA,1\nB,2\nC,3\nD,6\n", "k|n / A|1 / B|2 / C|3 / D|6"},
      {"k,n\nA,1\nRazem,1\nB,2\n", "k|n / A|1 / B|2", warning, skip},
  });
}

BOOST_AUTO_TEST_CASE(the_source_tells_of_ragged_rows_and_refuses_worse) {
  const std::string ragged = "a,b\n1,2\n3\n4,5\n6,7\n";
  expect_tables({
      {ragged, "a|b / 1|2 / 3|~ / 4|5 / 6|7", "warning csv.field-count"},
      {ragged, "a|b / 1|2 / 4|5 / 6|7", "warning csv.field-count", {"read.whole_rows=true"}},
      {"a,b\n1,2\n3,4,5\n6,7\n", "a|b / 1|2 / 6|7", "warning csv.field-count"},
      {"a,b\n1,2,3\n4,5,6\n", "a|b", "error csv.field-count"},
      {"a,b\n1,\"2\n3,4\n", "a|b", "error csv.unclosed-quote"},
      {"a,b\n1,caf\xE9\n", "a|b", "error text.encoding"},
  });
}

BOOST_AUTO_TEST_CASE(the_validator_names_each_fault) {
  const std::string rows = repeated("1,2\n", 100);
  expect_verdicts("t.csv",
                  {{"a 300 KB field", "a,b\n1,\"" + repeated("x,\n", 100'000) + "\"\n", ""},
                   {"a title", "Stock list\nsku;qty\nA;3\nB;4", "warning csv.title"},
                   {"no bytes", "", "warning csv.empty"},
                   {"only a header", "a,b", ""},
                   {"a cut row", "a,b\n" + rows + "1", "error csv.field-count"},
                   {"a cut cell", "a,b\n" + rows + "1,\"x", "error csv.unclosed-quote"},
                   {"an open header", "a,\"b\n" + rows, "error csv.unclosed-quote"},
                   {"an open title", "\"Staff of the year\nx\na,\"b\nid,n\n" + rows,
                    "error csv.unclosed-quote"},
                   {"text after a quote", "a,b\n\"x\"y,2\n", "error csv.text-after-quote"},
                   {"a quote in a bare cell", "a,b\n5\",2\n", "warning csv.stray-quote"},
                   {"a late backslash", "a,b\n" + rows + "1,\"x\\\"y\"\n", "warning csv.quoting"},
                   {"a NUL", "a,b\n"s + rows + "1,\0\n"s, "error csv.nul-byte"},
                   {"too wide", repeated("a,", 100'000) + "a\n", "unchecked csv.too-wide"}});
  const std::string tabs = "a\tb\n" + repeated("1\t2\n", 100);
  expect_verdicts("t.tsv",
                  {{"late plain quotes", tabs + "1\t\"Hi\" she said\n", "warning csv.quoting"},
                   {"a cut cell", tabs + "1\t\"Hi", "error csv.unclosed-quote"}});

  const Json result = probe_bytes("validate", "t.csv", "a;b\n\"1\n\";2\n\n3\n4;5;6\n7;8\n");
  BOOST_TEST(result["facts"].dump() == R"({"rows":6,"columns":2,"inconsistent_row_numbers":[4,5],)"
                                       R"("header_row":1,"delimiter":";"})");
  BOOST_TEST(first_finding(result)["line"].count() == 5U);
}

BOOST_AUTO_TEST_CASE(the_reader_labels_every_cell_or_reports_an_error) {
  const Json result =
      probe_bytes("read", "t.csv", "Staff\nid,email\n1, \"a\"\"@b.example\" \n2,\n");
  BOOST_TEST(result["documents"].dump() ==
             R"([{"id":"1","email":"a\"@b.example"},{"id":"2","email":""}])");
  BOOST_TEST(result["scalars"].items().at(1).dump() == R"(["email","\"a\"\"@b.example\""])");
  expect_verdicts(
      "t.csv",
      {{"a short row", "id,email\n1,x\na@b.example\n", "error csv.field-count"},
       {"a long row", "id,email\n1,x\n2,,a@b.example\n", "error csv.field-count"},
       {"a doubtful header", "Staff\nname,email\nAnn,none\n", "error csv.header-doubt"},
       {"a doubled header", "who,who\nkey,email\n1,x\n", "error csv.header-doubt"},
       {"two tables", "k,n\n5,1\n\nid,email\nu,a@b.example\n", "error csv.second-table"}},
      "read");
  BOOST_TEST(probe_bytes("read", "t.csv", "a,b\n1,2\n3,\xFF\n5,6\n")["documents"].dump() ==
             R"([{"a":"1","b":"2"}])");
}

BOOST_AUTO_TEST_CASE(masked_excerpts_hide_rows_outside_the_table) {
  const Folder folder;
  const std::string path = folder.write(
      "t.csv", "# 1,old@b.example,x\nid,email,n\n2,new@b.example,5\"\n\nAsk: 3,end@b.example\n");
  BOOST_TEST(mentions(test::assay({"check", path}).out, "old@b.example"));
  const std::string masked = test::assay({"check", path, "--mask", "email"}).out;
  for (const std::string_view part : {"csv.title", "csv.footer", "2,***,5"}) {
    BOOST_TEST(mentions(masked, part), masked);
  }
  BOOST_TEST(!mentions(masked, "b.example"), masked);
}

BOOST_AUTO_TEST_CASE(normalizing_changes_only_the_spelling) {
  BOOST_TEST(normalized("\xEF\xBB\xBF\"a\";\"b\"\r\n\"1,5\";\"x;y\"\r\n\" z\";5\"") ==
             "a;b\n1,5;\"x;y\"\n\" z\";\"5\"\"\"\n");
  BOOST_TEST(normalized("a\r\n\"\"\r\n\"x\r\ny\"\r\n") == "a\n\"\"\n\"x\r\ny\"\n");
  BOOST_TEST(normalized("\"a;b\"\n\"c;d\"\n") == "\"a;b\"\n\"c;d\"\n");
  expect_verdicts("t.csv", {{"a ragged file", "a,b\n1,2\n3\n", "error csv.field-count"}},
                  "repair:csv_normalize");
}

BOOST_AUTO_TEST_CASE(generated_tables_read_back_before_and_after_normalizing) {
  std::mt19937 random(1);
  for (size_t round = 0; round < 30; ++round) {
    const Generated table = generate(random);
    BOOST_TEST_CONTEXT(round) {
      BOOST_TEST(probe_bytes("read", "t.csv", table.bytes)["documents"] == table.documents);
      BOOST_TEST(probe_bytes("read-split", "t.csv", table.bytes)["documents"] == table.documents);
      const std::string once = normalized(table.bytes);
      BOOST_TEST(probe_bytes("read", "t.csv", once)["documents"] == table.documents);
      BOOST_TEST(normalized(once) == once);
    }
  }
}

BOOST_AUTO_TEST_CASE(vector_scans_and_small_pieces_agree_with_the_tokenizer) {
  std::mt19937 random(2);
  constexpr std::string_view damage = "\",;\n\r \\\xFF";
  for (size_t round = 0; round < 45; ++round) {
    std::string bytes = generate(random).bytes;
    for (size_t count = random() % 3; count > 0; --count) {
      const size_t place = random() % bytes.size();
      bytes[place] = damage[random() % damage.size()];
    }
    const Arguments fast{fmt::format("max_vector_bits={}", 128U << round % 3),
                         fmt::format("piece_bytes={}", 1 + random() % 900)};
    for (const std::string mode : {"validate", "read", "source"}) {
      BOOST_TEST_CONTEXT(mode << " " << round) {
        BOOST_TEST(probe_bytes(mode, "t.csv", bytes, fast) ==
                   probe_bytes(mode, "t.csv", bytes, {"max_vector_bits=0"}));
      }
    }
  }
}
