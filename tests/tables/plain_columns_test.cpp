// Columns of plain numbers skip the dictionary, and must read just as they do with one.
#include "policy/policy.hpp"
#include "support/support.hpp"
#include "tables/gatherer.hpp"

#include <fmt/core.h>

#include <random>

using namespace assay;
using namespace assay::test;

namespace {

bool skips_the_dictionary(const std::vector<std::string>& texts) {
  const Policy policy(Audience::owner,
                      {{"limits.table_memory_mb", 64, ""}, {"limits.worker_memory_mb", 256, ""}},
                      {});
  tables::Workspace workspace(policy, nullptr);
  tables::Gatherer gatherer(workspace, 1);
  gatherer.allow_plain(0);
  std::vector<assay_cell> cells;
  cells.reserve(texts.size());
  for (const std::string& text : texts) {
    cells.push_back({text.data(), static_cast<uint32_t>(text.size()), ASSAY_CELL_UNTYPED});
  }
  const assay_cell* const column = cells.data();
  const std::vector<uint64_t> places(cells.size());
  gatherer.add(
      {sizeof(assay_batch), ASSAY_PLACES_ARE_ROWS, 0, cells.size(), &column, places.data()});
  gatherer.finish(UINT64_MAX);
  return gatherer.take(0).numbers.has_value();
}

class Columns {
public:
  // Mostly numbers of one style, and now and then a cell that breaks it.
  std::vector<std::string> next(size_t rows) {
    static const std::vector<std::string> odd_cells{"n/a",
                                                    "-0",
                                                    "007",
                                                    "1e3",
                                                    "1.10",
                                                    "1.1",
                                                    "1.200",
                                                    "1.0000001",
                                                    "45000",
                                                    "-0.5",
                                                    "12 kg",
                                                    "true",
                                                    "2026-01-02",
                                                    "0.000",
                                                    "-32768",
                                                    "-9223372036854775808",
                                                    "9223372036854775807",
                                                    "999999999999999",
                                                    "0.123456789012345",
                                                    "4111111111111111"};
    const size_t digits = 1 + pick(17);
    const size_t decimals = pick(2) * pick(8);
    const bool trims_zeros = pick(2) == 0;
    const bool has_signs = pick(3) == 0;
    const bool has_gaps = pick(3) == 0;
    std::vector<std::string> cells;
    for (size_t row = 0; row < rows; ++row) {
      std::string cell = std::to_string(std::stoull(figures(1 + pick(digits))));
      if (decimals > 0) {
        cell += "." + figures(decimals);
        while (trims_zeros && mentions(cell, ".") && (cell.ends_with('0') || cell.ends_with('.'))) {
          cell.pop_back();
        }
      }
      cells.push_back(has_gaps && pick(9) == 0 ? ""
                                               : (has_signs && pick(2) == 0 ? "-" : "") + cell);
    }
    if (pick(3) == 0) {
      cells[pick(rows)] = odd_cells[pick(odd_cells.size())];
    }
    return cells;
  }

private:
  size_t pick(size_t count) { return random_() % count; }
  std::string figures(size_t count) {
    std::string text;
    while (text.size() < count) {
      text += static_cast<char>('0' + pick(10));
    }
    return text;
  }

  std::mt19937 random_{5};
};

// The option null_values keeps every column on the dictionary's path.
void check_both_paths_agree(const std::string& path) {
  for (const char* sql : {"SELECT * FROM t", "DESCRIBE t"}) {
    Arguments words{"query", sql, "t=" + path, "--format", "json"};
    const Outcome plain = test::assay(words);
    words.insert(words.end(), {"--read", "t:null_values=no such cell"});
    const Outcome coded = test::assay(words);
    BOOST_TEST_REQUIRE(plain.status == 0, plain.err);
    BOOST_TEST(plain.err == coded.err);
    BOOST_TEST((plain.json()["rows"].dump() == coded.json()["rows"].dump()), path << ": " << sql);
    BOOST_TEST(plain.json()["reading"].items().at(0)["warnings"].dump() ==
               coded.json()["reading"].items().at(0)["warnings"].dump());
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(only_numbers_with_one_spelling_skip_the_dictionary) {
  BOOST_TEST(skips_the_dictionary({"1", "-20", "3000000000"}));
  BOOST_TEST(skips_the_dictionary({"1.50", "2.25"}));
  BOOST_TEST(skips_the_dictionary({"1.5", "2.25", "3"}));
  BOOST_TEST(!skips_the_dictionary({"1.5", "1.50"}));
  BOOST_TEST(!skips_the_dictionary({"1", "007"}));
  BOOST_TEST(!skips_the_dictionary({"1", "n/a"}));
}

BOOST_AUTO_TEST_CASE(columns_read_the_same_with_and_without_a_dictionary) {
  const Folder folder;
  Columns made;
  for (const size_t rows : {3, 40, 1500}) {
    constexpr size_t width = 150;
    std::vector<std::string> lines(rows + 1, "x");
    for (size_t column = 0; column < width; ++column) {
      lines[0] += fmt::format(";{}{}", column % 10 == 0 ? "date " : "c", column);
      for (size_t row = 1; const std::string& cell : made.next(rows)) {
        lines[row++] += ";" + cell;
      }
    }
    std::string text;
    for (const std::string& line : lines) {
      text += line + "\n";
    }
    check_both_paths_agree(folder.write("semicolons.csv", text));
    std::ranges::replace(text, ';', ',');
    const std::string path = folder.write("commas.csv", text);
    check_both_paths_agree(path);
    for (const char* name : {"saved.parquet", "saved.jsonl"}) {
      const Outcome saved =
          test::assay({"query", "SELECT COLUMNS(*) FROM t", "t=" + path, "-o", folder.path(name),
                       "--overwrite", "--read", "t:null_values=n/a,12 kg,true,2026-01-02,007"});
      BOOST_TEST_REQUIRE(saved.status == 0, saved.err);
      check_both_paths_agree(folder.path(name));
    }
  }
  for (const char* name : {"orders", "types", "long"}) {
    check_both_paths_agree(fmt::format("tests/formats/pyarrow/{}.parquet", name));
  }
}

BOOST_AUTO_TEST_CASE(long_texts_that_repeat_only_late_are_still_counted_once) {
  const Folder folder;
  std::string text = "id,note\n";
  for (int row = 0; row < 120000; ++row) {
    text += fmt::format("{},a note that is rather long {}\n", row, row % 100000);
  }
  const Outcome outcome = test::assay({"query", "SELECT count(DISTINCT note) n FROM t",
                                       folder.write("t.csv", text), "--format", "csv"});
  BOOST_TEST(outcome.out == "n\n100000\n", outcome.err);
}
