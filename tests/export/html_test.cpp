// `assay query -o FILE.html`, as a browser shows it.
#include "support/browser.hpp"

using namespace assay;
using namespace assay::test;

namespace {

struct Desk {
  Outcome save(const std::string& sql, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"query", sql, source, "-o", page, "--overwrite"});
    return test::assay(flags);
  }
  std::string shown(const std::string& sql, const Arguments& flags = {}) const {
    const Outcome outcome = save(sql, flags);
    BOOST_TEST_REQUIRE(outcome.status != 2, outcome.err);
    return rendered_page(page);
  }

  Folder folder;
  std::string source = folder.write("t.csv", "day,shop,sold,cost\n"
                                             "2026-01-01,north,4,1.5\n"
                                             "2026-01-02,north,,2.5\n"
                                             "2026-01-01,south,-2,3.5\n"
                                             "2026-01-02,south,9,3.5\n");
  std::string page = folder.path("result.html");
};

} // namespace

BOOST_FIXTURE_TEST_CASE(the_chart_suits_the_result, Desk, *InBrowser()) {
  const std::string lines = shown("SELECT shop, day, sold FROM t");
  BOOST_TEST(mentions(lines, "lines-chart"));
  BOOST_TEST(mentions(lines, "marks series1"));
  BOOST_TEST(mentions(lines, "out of range: 1 of 4 rows"));
  BOOST_TEST(mentions(lines, ">t</b> 4 rows"));
  BOOST_TEST(mentions(shown("SELECT sold, cost FROM t"), "scatter-chart"));
  BOOST_TEST(mentions(shown("SELECT shop, sold FROM t"), "No chart: no time or category"));
}

BOOST_FIXTURE_TEST_CASE(names_cells_and_the_statement_stay_text, Desk, *InBrowser()) {
  const std::string bars = shown(R"(SELECT '</script><img src=x>' || shop AS "<!--<img>",
                                    9007199254740993 AS n FROM t GROUP BY shop)");
  BOOST_TEST(mentions(bars, "bars-chart"));
  BOOST_TEST(mentions(bars, ">&lt;/script&gt;&lt;img src=x&gt;north</div>"));
  BOOST_TEST(mentions(bars, ">9007199254740993</div>"));
}

BOOST_FIXTURE_TEST_CASE(the_page_holds_no_markup_of_the_users_and_no_path, Desk) {
  BOOST_TEST(save(R"(SELECT '</script><img src=x>' || shop AS "<!--<img>" FROM t)").status == 0);
  const std::string bytes = read_file(page);
  BOOST_TEST(!mentions(bytes, "<img"));
  BOOST_TEST(!mentions(bytes, "unsafe-"));
  BOOST_TEST(!mentions(bytes, folder.path()));
}

BOOST_FIXTURE_TEST_CASE(a_cut_is_said_and_leaves_no_chart, Desk, *InBrowser()) {
  const std::string stopped = shown("SELECT sold, cost FROM t", {"--max-rows", "3"});
  BOOST_TEST(mentions(stopped, "stopped after 3 rows"));
  BOOST_TEST(mentions(stopped, "No chart: rows are missing"));
  BOOST_TEST(mentions(save("FROM range(100001)").err, "only the first 100000 of 100001 rows"));
  BOOST_TEST(mentions(rendered_page(page), "only the first 100,000 of 100,001 rows"));
}
