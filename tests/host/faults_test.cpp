// Changing files, full disks and swelling tables, across the families of tools.
#include "host/helpers.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <thread>

using namespace assay;
using namespace assay::test;

namespace {

Json query(const std::string& source, const std::string& sql) {
  return Json::object({{"source", source}, {"sql", sql}});
}

std::string column_of(char digit, int rows) {
  std::string text = "v\n";
  for (int row = 0; row < rows; ++row) {
    text.append({digit, '\n'});
  }
  return text;
}

// No file may grow past 20 blocks, of 512 or 1,024 bytes.
Outcome with_little_room(const Folder& folder, const std::string& command) {
  return run({"sh", "-c", "ulimit -f 20; " + command, built("bin/assay")},
             {.directory = folder.path()});
}

} // namespace

BOOST_AUTO_TEST_CASE(no_cache_outlives_a_rewrite_of_the_same_size) {
  const Folder folder;
  Session session({"--root", folder.path()});
  const Json against_schema = with(at(folder.write("one.json", "1")), "schema_path",
                                   folder.write("main.json", R"({"$ref": "part.json"})"));
  for (int round = 0; round < 40; ++round) {
    const int digit = round % 2;
    folder.write("part.json", fmt::format(R"({{"const": {}}})", digit));
    const Json checked = session.call("inspect_file", against_schema);
    BOOST_TEST(checked["result"]["validation"]["contract"]["valid"] == Json(digit == 1));
    folder.write("t.csv", fmt::format("v\n{}\n", digit));
    BOOST_TEST(session.call("run_query", query("t", "SELECT v FROM t"))["rows"].dump() ==
               fmt::format("[[{}]]", digit));
  }
}

BOOST_AUTO_TEST_CASE(a_query_sees_one_version_of_a_file_or_says_that_it_changed) {
  constexpr int rows = 700'000;
  const Folder folder;
  Session session({"--root", folder.path()});
  for (int delay_ms = 0; delay_ms < 16; delay_ms += 2) {
    const std::string path = folder.write("t.csv", column_of('1', rows));
    const std::string other = folder.write("other", column_of('2', rows));
    const int64_t id = session.send_call("run_query", query("t", "SELECT sum(v) FROM t"));
    std::this_thread::sleep_for(std::chrono::milliseconds(delay_ms));
    const bool truncates = delay_ms % 4 == 0;
    BOOST_TEST((truncates ? truncate(path.c_str(), 12) : rename(other.c_str(), path.c_str())) == 0);
    const std::string answer = session.await(id).dump();
    const int new_sum = truncates ? 5 : 2 * rows;
    BOOST_TEST((mentions(answer, "changed while it was read") ||
                mentions(answer, fmt::format("[[{}]]", rows)) ||
                mentions(answer, fmt::format("[[{}]]", new_sum))),
               answer);
    BOOST_TEST(session.call("run_query", query("t", "SELECT sum(v) FROM t"))["rows"].dump() ==
               fmt::format("[[{}]]", new_sum));
  }
}

BOOST_AUTO_TEST_CASE(a_write_that_finds_no_room_names_its_place_and_leaves_nothing) {
  const Folder folder;
  const std::string broken = '[' + std::string(50'000, ' ') + "1,]";
  folder.write("a.json", broken);
  for (const auto& [command, place] : std::vector<std::pair<std::string, std::string>>{
           {"$0 repair a.json --write", "not written"},
           {"cat a.json | $0 check -", "standard input, in the temporary folder"}}) {
    const Outcome outcome = with_little_room(folder, command);
    BOOST_TEST(outcome.status == 2);
    CHECK_MENTIONS(outcome.err, place);
  }
  BOOST_TEST(folder.list() == std::vector<std::string>{"a.json"});
  BOOST_TEST(read_file(folder.path("a.json")) == broken);
}

BOOST_AUTO_TEST_CASE(a_table_too_wide_or_too_sparse_is_refused) {
  const Folder folder;
  std::string records;
  for (int row = 0; row < 60'000; ++row) {
    records += fmt::format("{{\"k{}\":1}}\n", row % 2500);
  }
  folder.write("t.jsonl", records);
  CHECK_MENTIONS(assay_in(folder, {"query", "SELECT k1 FROM t", "t.jsonl"}).err,
                 "2500 columns, and SQL takes at most 2000");
  const Outcome profile = assay_in(folder, {"profile", "t.jsonl"});
  BOOST_TEST(profile.status == 2);
  CHECK_MENTIONS(profile.err, "limits.max_table_ratio");
}

BOOST_AUTO_TEST_CASE(a_closed_standard_input_is_an_empty_one) {
  const Outcome outcome =
      run({"sh", "-c", R"(timeout 60 "$0" check - --as json <&-)", built("bin/assay")});
  BOOST_TEST(outcome.status == 1, outcome.out << outcome.err);
}
