#include "host/helpers.hpp"
#include "support/browser.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

const std::string markup = "<img src=x onerror=document.title=1>&\"]({0})";

struct Drop {
  Drop() {
    folder.write("d/good.json", "1");
    folder.write("d/blob.bin", "1");
    folder.write("d/" + markup + ".csv", "a,b\n1,2\n3,4\n5,6,7\n");
    folder.write("d/twice.json", R"({"a": "</script><b>", "email": "SECRET", "a": 2})");
  }
  std::string report(const std::string& format, Arguments words = {"scan", "d"}) const {
    words.insert(words.end(), {"--format", format});
    return assay_in(folder, words).out;
  }

  std::string rendered(const std::string& page, const std::string& fragment = "") const {
    return rendered_page(folder.write("page.html", page) + fragment);
  }

  Folder folder;
};

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

} // namespace

BOOST_FIXTURE_TEST_CASE(sarif_has_a_result_for_each_finding, Drop) {
  const Json log = Json::parse(report("sarif"));
  BOOST_TEST(log["version"] == "2.1.0");
  const Json& run = log["runs"].items().at(0);
  BOOST_REQUIRE(run["results"].items().size() == 2U);
  const Json& first = run["results"].items().front();
  BOOST_TEST(Json::array({first["ruleId"], first["level"]}) ==
             Json::array({"csv.field-count", "error"}));
  const Json& place = first["locations"].items().at(0)["physicalLocation"];
  BOOST_TEST(place["artifactLocation"]["uri"].text().starts_with("d/%3Cimg%20src"));
  BOOST_TEST(place["region"]["startLine"] == 4);
  BOOST_TEST(run["tool"]["driver"]["rules"].items().size() == 2U);
  BOOST_TEST(run["invocations"].items().at(0)["executionSuccessful"] == true);
  CHECK_MENTIONS(report("sarif", {"scan", "d", "--max-files", "1"}),
                 R"("executionSuccessful":false)");
}

BOOST_FIXTURE_TEST_CASE(junit_is_sound_xml_with_a_case_for_each_file, Drop) {
  folder.write("d/\x01\xFF\uFFFF.json", "2");
  const std::string xml = report("junit");
  CHECK_MENTIONS(xml, R"(tests="5" errors="0" failures="1" skipped="1")");
  BOOST_TEST(occurrences(xml, "<testcase ") == 5U);
  BOOST_TEST(test::assay({"check", folder.write("junit.xml", xml)}).status == 0);
  CHECK_MENTIONS(report("junit", {"scan", "d", "--max-files", "1"}), R"(name="coverage")");
  CHECK_MENTIONS(report("junit", {"check", "d/good.json", "gone.json"}), R"(errors="1")");
}

BOOST_FIXTURE_TEST_CASE(a_failing_row_is_named_and_counted_with_masks_on, Drop) {
  folder.write("t.csv", "id,email\n7,SECRET\n8,SECRET\n");
  folder.write("p.toml", "version = 1\nlimits.max_findings = 1\n[[files]]\nmatch = 't.csv'\n"
                         "sql = 'SELECT * FROM data'");
  const Arguments check{"check", "t.csv", "--policy", "p.toml"};
  for (const char* format : {"junit", "sarif"}) {
    const std::string text = report(format, check);
    CHECK_MENTIONS(text, "(id=7, email=");
    BOOST_TEST(!mentions(text, "SECRET"));
  }
  CHECK_MENTIONS(report("junit", check), "(the first of 2)");
}

BOOST_FIXTURE_TEST_CASE(the_page_shows_names_and_excerpts_as_text_with_masks_on, Drop,
                        *InBrowser()) {
  const std::string page = report("html");
  BOOST_TEST(!mentions(page, "SECRET"));
  const std::string shown = rendered(page);
  BOOST_TEST(shown.find("card coverage") < shown.find("entry failed"));
  CHECK_MENTIONS(shown, "&lt;img src=x onerror");
  CHECK_MENTIONS(shown, R"("&lt;/script&gt;&lt;b&gt;", "email": ***)");
  BOOST_TEST(!mentions(shown, "<img"));
  BOOST_TEST(occurrences(shown, "class=\"entry ") == 4U);
  BOOST_TEST(occurrences(rendered(page, "#filter=FIELD-count+csv"), "class=\"entry ") == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_long_list_is_drawn_in_parts, Drop, *InBrowser()) {
  for (int index = 0; index < 1000; ++index) {
    folder.write(fmt::format("d/many/{}.json", index), "1");
  }
  const std::string shown = rendered(report("html"));
  BOOST_TEST(occurrences(shown, "class=\"entry ") == 200U);
  CHECK_MENTIONS(shown, "Show more (804 left)");
}

BOOST_FIXTURE_TEST_CASE(a_profile_page_has_histograms_and_missing_values, Drop, *InBrowser()) {
  folder.write("t.csv", "n,<i>,email\n9007199254740993,<b>,SECRET\n,<b>,SECRET\n1,x,\n2,x,\n");
  const std::string page = report("html", {"profile", "t.csv"});
  BOOST_TEST(!mentions(page, "SECRET"));
  const std::string shown = rendered(page);
  for (const char* part : {"class=\"histogram\"", "width: 25%", "9007199254740993", "&lt;i&gt;",
                           "&lt;b&gt;", "Masked as personal data"}) {
    CHECK_MENTIONS(shown, part);
  }
}

BOOST_FIXTURE_TEST_CASE(a_baseline_reports_what_changed, Drop, *InBrowser()) {
  assay_in(folder, {"baseline", "save", "d", "--file", "b.json"});
  folder.write("d/good.json", "{");
  const Arguments verify{"baseline", "verify", "d", "--file", "b.json"};
  CHECK_MENTIONS(rendered(report("html", verify)), "good.json is now corrupt");
  CHECK_MENTIONS(report("sarif", verify), R"("ruleId":"baseline.changed","level":"error")");
  CHECK_MENTIONS(report("junit", verify), R"(name="d/good.json")");
}
