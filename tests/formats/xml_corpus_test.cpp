#include "formats/probed.hpp"

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(w3c_suite_is_judged_rightly_but_for_the_documented_miss) {
  const std::string folder = corpus("xml-w3c") + "/";
  const Json expected = Json::parse(read_file(folder + "expected.json"));
  std::string misses;
  for (const auto& [name, truth] : expected.members()) {
    const bool namespaces = truth["namespaces"].text() != "off";
    const std::string found = summary(
        probe({"validate", folder + name, namespaces ? "namespaces=true" : "namespaces=false"}));
    if (truth["well_formed"].is_true() ? !found.empty() : !found.starts_with("error xml.")) {
      misses += name + " ";
    }
  }
  BOOST_TEST(expected.members().size() == 1428U);
  BOOST_TEST(misses == "eduni/namespaces/1.0/012.xml ");
}
