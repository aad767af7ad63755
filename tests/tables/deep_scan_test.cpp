// `scan --deep`: what it doubts in a table, and what it leaves alone.
#include "host/helpers.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace assay;
using namespace assay::test;

namespace {

struct Week : Folder {
  Outcome scan(Arguments flags = {}) const {
    flags.insert(flags.begin(), {"scan", "d", "--deep"});
    return assay_in(*this, std::move(flags));
  }

  // Each finding of a file as "code:line*count", sorted.
  Json findings(const std::string& name, const std::string& text) const {
    write("d/" + name, text);
    return brief(entry_named(scan({"--format", "json"}).json(), name));
  }

  static Json brief(const Json& entry) {
    std::vector<std::string> found;
    for (const Json& finding : entry["findings"].items()) {
      found.push_back(fmt::format("{}:{}*{}", finding["code"].text(), finding["line"].count(),
                                  std::max<uint64_t>(finding["count"].count(), 1)));
    }
    std::ranges::sort(found);
    return found;
  }
};

std::string orders(int first, int last) {
  std::string text;
  for (int id = first; id <= last; ++id) {
    text += fmt::format("{},{},{}\n", id, id % 7, id % 2 == 0 ? "paid" : "open");
  }
  return text;
}

const std::string header = "id,qty,state\n";

} // namespace

BOOST_FIXTURE_TEST_CASE(a_sound_table_and_a_document_draw_nothing, Week) {
  write("d/settings.json", R"({"debug": true})");
  BOOST_TEST(findings("a.csv", header + orders(1, 50)) == Json::array());
  BOOST_TEST(findings("lines.csv", "order_id,item\n1,a\n1,b\n2,a\n3,a\n3,c\n") == Json::array());
  const Outcome outcome = scan();
  BOOST_TEST(outcome.status == 0);
  CHECK_MENTIONS(outcome.out, "2 tables examined\n3 files");
}

BOOST_FIXTURE_TEST_CASE(joined_exports_show_their_headers_and_duplicates, Week) {
  BOOST_TEST(
      findings("a.csv", header + orders(1, 30) + header + orders(9, 40) + header + "7,1,open\n") ==
      Json::array(
          {"csv.repeated-header:32*2", "table.duplicate-key:66*1", "table.duplicate-row:33*22"}));
  CHECK_MENTIONS(scan().out, "duplicate of line 10 (the first of 22)");
  BOOST_TEST(!mentions(assay_in(*this, {"scan", "d"}).out, "duplicate"));
}

BOOST_FIXTURE_TEST_CASE(odd_cells_are_told_apart, Week) {
  BOOST_TEST(findings("a.csv", "n,qty,state\n" + orders(1, 200) + "201,1x,open\n201,2x,open\n") ==
             Json::array({"table.odd-cell:202*2"}));
}

BOOST_FIXTURE_TEST_CASE(empty_and_constant_columns_are_named, Week) {
  std::string text;
  for (int id = 0; id < 6; ++id) {
    text += fmt::format(R"({{"id": {}, "shop": "north", "note": null}})", id) + '\n';
  }
  BOOST_TEST(findings("a.jsonl", text) ==
             Json::array({"table.constant-column:0*1", "table.empty-column:0*1"}));
  CHECK_MENTIONS(scan().out, "every row has the same value in `shop`");
}

BOOST_FIXTURE_TEST_CASE(a_rule_can_fail_or_excuse_a_finding, Week) {
  write("d/a.csv", header + orders(1, 9) + orders(1, 1));
  const auto under = [&](const std::string& level) {
    write("p.toml",
          "[[files]]\nmatch = '*.csv'\nseverity = { 'table.duplicate-row' = '" + level + "' }");
    return scan({"--policy", "p.toml"});
  };
  BOOST_TEST(under("error").status == 1);
  BOOST_TEST(!mentions(under("ignore").out, "duplicate"));
}

BOOST_FIXTURE_TEST_CASE(masks_make_no_duplicates_and_hide_every_value, Week) {
  write("d/a.csv", "shop,password\na,Plum7tree\na,Pear8tree\nb,Plum7tree\nb,Fig99tree\n");
  BOOST_TEST(!mentions(scan({"--format", "junit"}).out, "duplicate"));
  write("d/b.csv", "shop,email\na,ann@x.example\na,bob@x.example\na,ann@x.example\n");
  run({"python3", "-c",
       R"(import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(
         'CREATE TABLE "cy@x.example"(n, "di@x.example"); INSERT INTO "cy@x.example"(n) VALUES (1)'))",
       path("d/c.db")});
  const Json result = audit(*this, "scan_data", with(at("d"), "deep", true));
  BOOST_TEST(brief(entry_named(result, "b.csv")) == Json::array({"table.duplicate-row:4*1"}));
  CHECK_MENTIONS(entry_named(result, "a.csv").dump(), "masked values, which were not compared");
  CHECK_MENTIONS(entry_named(result, "c.db").dump(), "table.empty-column");
  BOOST_TEST(!mentions(result.dump(), "x.example"));
}
