// What an MCP client with default settings is shown of two labelled sets.
#include "support/support.hpp"

using namespace assay::test;

namespace {

void check_score(const std::string& set) {
  const Outcome outcome = run({"python3", corpus("personal-data") + "/../../bench/score_masks.py",
                               built("bin/assay"), set});
  BOOST_TEST_INFO_SCOPE(outcome.out << outcome.err);
  BOOST_REQUIRE(outcome.status == 0);
  for (const auto& [measure, least] : {std::pair{"personal columns hidden", 95.0},
                                       {"spans hidden", 85.0},
                                       {"harmless columns still usable", 97.0},
                                       {"ordinary words still readable", 99.0}}) {
    const size_t percentage = outcome.out.find('(', outcome.out.find(measure)) + 1;
    BOOST_TEST(std::stod(outcome.out.substr(percentage)) >= least, measure);
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(the_shared_corpus_is_masked_and_stays_usable) {
  check_score(corpus("personal-data"));
}

BOOST_AUTO_TEST_CASE(so_are_other_layouts_languages_and_names) {
  check_score("tests/detect/labelled");
}
