#include "formats/probed.hpp"

#include <assay/values/times.hpp>

#include <cmath>
#include <map>

using namespace assay;
using namespace assay::test;

namespace {

// Whether a cell, as "kind:text", has the value that the corpus gives.
bool agrees(const std::string& cell, const Json& truth) {
  const std::string text = cell.substr(cell.find(':') + 1);
  if (truth.has("datetime")) {
    const std::string& moment = truth["datetime"].text();
    return cell.starts_with("datetime:") && (text == moment || text + "T00:00:00" == moment);
  }
  if (truth.is_object()) {
    const auto duration = values::read_duration(text);
    return duration &&
           duration->microseconds == std::llround(truth["duration_seconds"].real() * 1e6);
  }
  if (truth.is_number()) {
    return cell.starts_with("number:") && Json::number(text).real() == truth.real();
  }
  return cell == (truth.is_bool() ? "boolean:" + truth.dump() : "text:" + truth.text());
}

// With no header, columns go by their letters.
std::map<std::string, std::string> cells_by_address(const Json& table) {
  std::map<std::string, std::string> cells;
  const std::vector<std::string> columns = table["columns"].strings();
  for (size_t row = 0; row < table["rows"].items().size(); ++row) {
    for (size_t column = 0; column < columns.size(); ++column) {
      if (const Json& cell = table["rows"].items()[row].items()[column]; !cell.is_null()) {
        cells[columns[column] + table["places"].items()[row].text()] = cell.text();
      }
    }
  }
  return cells;
}

} // namespace

BOOST_AUTO_TEST_CASE(real_workbooks_are_valid_and_give_every_cell) {
  const std::string folder = corpus("xlsx") + "/";
  const Json expected = Json::parse(read_file(folder + "expected.json"));
  size_t compared = 0;
  for (const auto& [name, workbook] : expected.members()) {
    BOOST_TEST_CONTEXT(name) {
      BOOST_TEST(summary(probe({"validate", folder + name})) == "");
      const Json read = probe({"source", folder + name, "read.header_row=0"});
      size_t index = 0;
      for (const Json& sheet : workbook["sheets"].items()) {
        if (sheet["kind"].text() != "worksheet") {
          continue;
        }
        const Json& table = read["tables"].items().at(index++);
        BOOST_TEST(table["name"] == sheet["name"]);
        auto cells = cells_by_address(table);
        for (const auto& [address, truth] : sheet["cells"].members()) {
          BOOST_TEST(agrees(cells[address], truth), address << " is " << cells[address]);
          ++compared;
        }
        BOOST_TEST(cells.size() == sheet["cells"].members().size());
      }
      BOOST_TEST(index == read["tables"].items().size());
    }
  }
  BOOST_TEST(compared == 1086U);
}
