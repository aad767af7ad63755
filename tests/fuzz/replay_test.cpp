// The fuzzers' seeds and finds, run by the ordinary compiler.
#include "fuzz/targets.hpp"
#include "support/support.hpp"

using namespace assay::test;

BOOST_AUTO_TEST_CASE(every_property_holds_for_every_kept_input) {
  for (const auto& [name, target] : assay::fuzz::targets) {
    const std::string folder = "tests/fuzz/inputs/" + std::string(name) + "/";
    const std::vector<std::string> files = list_files(folder);
    BOOST_TEST(!files.empty(), name);
    for (const std::string& file : files) {
      try {
        target(read_file(folder + file));
      } catch (const std::exception& error) {
        BOOST_ERROR(folder << file << ": " << error.what());
      }
    }
  }
}
