#include "support/support.hpp"

using namespace assay;
using namespace assay::test;

namespace {

bool has_error(const Json& result) {
  const Json::Array& findings = result["findings"].items();
  return std::any_of(findings.begin(), findings.end(),
                     [](const Json& finding) { return finding["severity"].text() == "error"; });
}

} // namespace

BOOST_AUTO_TEST_CASE(json_test_suite_is_judged_rightly_by_validator_and_reader) {
  const std::string folder = corpus("json-parsing") + "/";
  size_t judged = 0;
  for (const std::string& name : list_files(folder)) {
    if (!name.ends_with(".json")) {
      continue;
    }
    BOOST_TEST_CONTEXT(name) {
      const Json verdict = probe({"validate", folder + name});
      BOOST_TEST(!verdict.has("failure"));
      if (!name.starts_with("i_")) {
        BOOST_TEST(has_error(verdict) == name.starts_with("n_"));
        ++judged;
      }
      // The deepest cases are more than a test's own JSON can hold.
      if (read_file(folder + name).size() < 500) {
        BOOST_TEST(has_error(probe({"read", folder + name})) == has_error(verdict));
      }
    }
  }
  BOOST_TEST(judged == 283U);
}
