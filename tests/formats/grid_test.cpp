// The layout rules, which must give one table whether the grid is saved as text or as a sheet.
#include "formats/xlsx_support.hpp"

#include <algorithm>

using namespace assay;
using namespace assay::test;

namespace {

// As "a|b / 1|~ [footer]", with ~ for NULL.
std::string shown(const Json& result) {
  if (result.has("failure")) {
    return "failure";
  }
  const Json& table = result["tables"].items().at(0);
  std::string text;
  for (const Json& name : table["columns"].items()) {
    text += (&name == table["columns"].items().data() ? "" : "|") + name.text();
  }
  for (const Json& row : table["rows"].items()) {
    for (const Json& cell : row.items()) {
      text += &cell == row.items().data() ? " / " : "|";
      text += cell.is_null() ? "~" : cell.text().substr(cell.text().find(':') + 1);
    }
  }
  for (const Json& finding : result["findings"].items()) {
    text += " [" + finding["code"].text().substr(finding["code"].text().find('.') + 1) + "]";
  }
  return text;
}

struct Case {
  std::string text;
  std::string table;
  Arguments settings{};
};

void expect_as_text(const std::vector<Case>& cases) {
  for (const auto& [text, table, settings] : cases) {
    BOOST_TEST(shown(probe_bytes("source", "t.csv", text, settings)) == table);
  }
}

void expect_in_both(const std::vector<Case>& cases) {
  expect_as_text(cases);
  for (auto [text, table, settings] : cases) {
    std::ranges::replace(text, ',', '|');
    BOOST_TEST(shown(Book(sheet_data(text)).read(settings)) == table);
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(rows_that_are_no_data_are_left_out_and_named) {
  expect_in_both({
      {"id,a,b\n,Response,Response\n1,Yes,No\n2,No,No\n",
       "id|a|b / 1|Yes|No / 2|No|No [second-header]"},
      {"id,Pets,,age\n,Cat,Dog,Response\n1,Cat,,30\n2,,Dog,40\n",
       "id|Pets Cat|Pets Dog|age / 1|Cat|~|30 / 2|~|Dog|40 [second-header]"},
      {"k,m,n\nA,1,2\nSource: census,,\n", "k|m|n / A|1|2 [footer]"},
      {"k,m,n\nA,1,2\nNotes:,,\nprovisional,,\n", "k|m|n / A|1|2 [footer]"},
      {"year,n\n2025,1\nFigures are rounded to the nearest ten.,\n", "year|n / 2025|1 [footer]"},
      {"Sales by size\nshop,36,38,40\nA,19,20,21\n",
       "shop|36|38|40 / A|19|20|21 [title] [header-is-data]"},
      {"x,y\n# note\n1,2\n# note\n4,5\n", "x|y / 1|2 / 4|5 [comment]"},
      {"Trial\nname,mass,size\nunit,kg,m\nA,1,2\nB,3,4\n",
       "name|mass|size / A|1|2 / B|3|4 [title] [units-row]"},
      {"Stock list,,\nas of,,today\nsku,qty,price\nA,1,2\n", "sku|qty|price / A|1|2 [title]"},
  });
}

BOOST_AUTO_TEST_CASE(data_that_looks_like_them_stays) {
  expect_in_both({
      {"id,a,b\n,No,No\n1,Yes,No\n2,No,No\n", "id|a|b / ~|No|No / 1|Yes|No / 2|No|No"},
      {"film,year,n\nUp,2009,1\nAlien: Covenant,,\n",
       "film|year|n / Up|2009|1 / Alien: Covenant|~|~"},
      {"k,remark\nA,x\n,Note: call back\n", "k|remark / A|x / ~|Note: call back"},
      {"kpi,n\n# of orders,5\n# of returns,\nsales,9\n",
       "kpi|n / # of orders|5 / # of returns|~ / sales|9"},
      {"ticket,n\n#12,\n#13,2\n", "ticket|n / #12|~ / #13|2"},
      {"site,Na,missing\nA,1,2\n", "site|Na|missing / A|1|2"},
  });
}

BOOST_AUTO_TEST_CASE(options_say_where_the_table_is) {
  const std::string two = "Lists,,,,\nk,n,,who,pay\nA,1,,Ann,5\nB,2,,,\nC,3,,,\n";
  expect_in_both({
      {"a,b\nfirst,second\nint,int\n1,2\n", "a|b / 1|2", {"read.data_row=4"}},
      {"a,b\nx\nint,int\n1,2\n", "a|b / 1|2", {"read.header_row=1", "read.data_row=4"}},
      {"a,b\nx,y\n", "a|b", {"read.data_row=3"}},
      {two, "k|n / A|1 / B|2", {"read.range=A2:B4"}},
      {two, "who|pay / Ann|5", {"read.range=$d$2:$e$3"}},
      {two, "k|n / A|1 / B|2 / C|3 [title]", {"read.range=A:B"}},
      {two, "k|n / B|2 / C|3", {"read.range=A4:B", "read.header_row=2"}},
      {"k,n\nA,1\n\nid,email\n7,a@b.example\n", "id|email / 7|a@b.example", {"read.range=4:9"}},
      {"k,n\nA,1\nSource: us,\n", "k|n / A|1 / Source: us|~", {"read.range=A1:B3"}},
      {"//made by hand\nx,y\n//3,\"4\n1,2\n//end\n", "x|y / 1|2", {"read.comment=//"}},
      {"x,y\n# a,\n1,2\n", "x|y / # a|~ / 1|2", {"read.comment=none"}},
      {two, "failure", {"read.range=B4:A2"}},
      {two, "failure", {"read.range=Sheet1!A1:B2"}},
      {two, "failure", {"read.header_row=2", "read.data_row=2"}},
  });
}

BOOST_AUTO_TEST_CASE(what_only_text_has) {
  expect_as_text({
      {"n,zip\n=\"3\",\"=\"\"007\"\"\"\n=\"\",=A1\n", "n|zip / 3|007 / ~|=A1"},
      {"\"mpg\",\"cyl\"\n\"car1\",21,6\n", "|mpg|cyl / car1|21|6 [row-names]"},
      {"s1\ts2\ngeneA\t1\tNA\ngeneB\t2\t3\n", "|s1|s2 / geneA|1|NA / geneB|2|3 [row-names]"},
      {"item,eur\ntea,3,50\njam,1,25\n", "item|eur [field-count]"},
      {"x,y\n# a, b, c\n1,2\n", "x|y / 1|2 [comment]"},
      {"x,y\n\"#1\",2\n#3,4\n", "x|y / #1|2", {"read.comment=#"}},
      {"x\ny\n1,2\n", "column_1|column_2 / 1|2", {"read.header_row=0", "read.data_row=3"}},
  });
  BOOST_TEST(summary(probe_bytes("validate", "t.csv", "x,y\n# note\n1,2\n")) ==
             "warning csv.comment");
  BOOST_TEST(
      probe_bytes("read", "t.csv", "a,b,c\n1,2,3\n4,5,6\n", {"read.range=B1:C2"})["documents"]
          .dump() == R"([{"b":"2","c":"3"}])");
}
