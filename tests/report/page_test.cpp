// The HTML report's lines for checks, its plots of drift, and the paths that it shows.
#include "host/helpers.hpp"
#include "support/browser.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace assay;
using namespace assay::test;

namespace {

std::string orders(int rows, int negatives) {
  std::string text = "id,qty,state\n";
  for (int id = 1; id <= rows; ++id) {
    text += fmt::format("{},{},{}\n", id, id <= negatives ? -1 : 5 + id % 7,
                        id % 2 == 0 ? "paid" : "open");
  }
  return text;
}

struct Vendor : Folder {
  Vendor() {
    write("d/orders.csv", orders(400, 150));
    write("rules/orders.json", R"({"primaryKey": "id", "fields": [{"name": "id", "type": "integer"},
      {"name": "qty", "type": "integer", "constraints": {"minimum": 0}},
      {"name": "state", "constraints": {"enum": ["paid"]}}]})");
    write("rules/p.toml", "version = 2\n[[files]]\nmatch = 'orders.csv'\nschema = 'orders.json'\n"
                          "[[files]]\nmatch = 'refunds.csv'\nrequired = true\n");
  }

  // From another folder, so that paths must be absolute.
  std::string page(Arguments words) const {
    words.insert(words.end(), {"--policy", path("rules/p.toml"), "--format", "html"});
    return assay_in(elsewhere, std::move(words)).out;
  }

  std::string rendered(const std::string& text) const {
    return rendered_page(elsewhere.write("page.html", text));
  }

  Folder elsewhere;
};

} // namespace

BOOST_FIXTURE_TEST_CASE(each_check_has_a_line_with_its_share, Vendor, *InBrowser()) {
  const std::string shown = rendered(page({"scan", path("d")}));
  for (const char* part :
       {"150 of 400 rows (37.5%)", "<details class=\"check failed\">", "class=\"check passed\"",
        "0 of 400 rows", "2 failed, ", "1 file, ", ", and 1 finding of a rule or folder"}) {
    CHECK_MENTIONS(shown, part);
  }
  const size_t first_check = shown.find("<details class=\"check");
  BOOST_TEST(first_check < std::min(shown.find("table.minimum"), shown.find("table.enum")));
}

BOOST_FIXTURE_TEST_CASE(drift_is_plotted, Vendor, *InBrowser()) {
  test::assay({"baseline", "save", path("d"), "--file", path("b.json")});
  write("d/orders.csv", orders(100, 0));
  const std::string shown =
      rendered(page({"baseline", "verify", path("d"), "--file", path("b.json"), "--drift"}));
  for (const char* part : {"class=\"plot failed\"", "rows went from 400 to 100", "width: 25%"}) {
    CHECK_MENTIONS(shown, part);
  }
}

BOOST_FIXTURE_TEST_CASE(no_page_holds_an_absolute_path, Vendor) {
  test::assay({"baseline", "save", path("d"), "--file", path("b.json")});
  write("d/broken.json", "{");
  const std::string file = path("d/orders.csv");
  for (const Arguments& words :
       std::vector<Arguments>{{"scan", path("d/")},
                              {"check", file, path("d/absent.csv")},
                              {"check", file, "--schema", path("rules/orders.json")},
                              {"profile", file},
                              {"privacy", path("d")},
                              {"baseline", "verify", path("d"), "--file", path("b.json")}}) {
    const std::string text = page(words);
    CHECK_MENTIONS(text, "<!DOCTYPE html>");
    BOOST_TEST(!mentions(text, path()), text.substr(text.find("<body>"), 2000));
  }
}

BOOST_FIXTURE_TEST_CASE(a_measure_that_passes_shows_no_masked_value, Vendor) {
  write("d/staff.csv", "id,salary\n1,48213\n2,51977\n");
  write("staff.odcs.yaml", R"(apiVersion: v3.0.2
kind: DataContract
id: staff
version: 1.0.0
status: active
schema:
  - name: staff
    properties: [{name: id}, {name: salary}]
    quality:
      - {type: sql, query: "SELECT max(salary) FROM {object}", mustBeLessThan: 90000}
)");
  const std::string text =
      page({"check", path("d/staff.csv"), "--schema", path("staff.odcs.yaml"), "--mask", "salary"});
  CHECK_MENTIONS(text, "max(salary)");
  BOOST_TEST(!mentions(text, "51977"));
}
