#include "support/support.hpp"

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(csv_spectrum_reads_as_its_json) {
  const std::string folder = corpus("csv-spectrum");
  const std::vector<std::string> names = list_files(folder + "/csvs");
  for (const std::string& name : names) {
    const std::string stem = name.substr(0, name.rfind('.'));
    const Json expected = Json::parse_bytes(read_file(folder + "/json/" + stem + ".json"));
    BOOST_TEST(probe({"read", folder + "/csvs/" + name})["documents"] == expected, name);
  }
  BOOST_TEST(names.size() == 11U);
}

BOOST_AUTO_TEST_CASE(each_dialect_gives_its_delimiter_and_size) {
  const std::string folder = corpus("csv-dialects") + "/";
  const Json files = Json::parse_bytes(read_file(folder + "expected.json"));
  for (const auto& [name, expected] : files.members()) {
    BOOST_TEST_CONTEXT(name) {
      const std::string encoding = expected["encoding"].text() == "utf-8" ? "utf-8" : "latin1";
      const Json verdict = probe({"validate", folder + name, "read.encoding=" + encoding});
      for (const Json& finding : verdict["findings"].items()) {
        BOOST_TEST(finding["severity"].text() == "warning");
      }
      BOOST_TEST(verdict["facts"]["columns"] == expected["columns"]);
      if (!expected["delimiter"].is_null()) {
        BOOST_TEST(verdict["facts"]["delimiter"] == expected["delimiter"]);
      }
      // The corpus counts the header, and rows of bare separators.
      const Json read = probe({"source", folder + name, "read.encoding=" + encoding});
      uint64_t records = 1 + read["tables"].items().at(0)["rows"].items().size();
      for (const Json& finding : read["findings"].items()) {
        if (finding["code"].text() == "csv.blank-row") {
          records += finding.has("count") ? finding["count"].count() : 1;
        }
      }
      BOOST_TEST(records == expected["records"].count());
    }
  }
  BOOST_TEST(files.members().size() == 64U);
}
