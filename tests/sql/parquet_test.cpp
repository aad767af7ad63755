// Statements, profiles and masks on the files of tests/formats/pyarrow.
#include "formats/probed.hpp"

using namespace assay;
using namespace assay::test;

namespace {

std::string fixture(const std::string& name) {
  return "tests/formats/pyarrow/" + name + ".parquet";
}

Outcome query(const std::string& sql, const std::string& path, Arguments flags = {}) {
  flags.insert(flags.begin(), {"query", sql, path, "--format", "csv", "--exact"});
  return test::assay(flags);
}

// Without the header.
std::string answer(const std::string& sql, const std::string& path, const Arguments& flags = {}) {
  const Outcome outcome = query(sql, path, flags);
  return outcome.status == 0 ? outcome.out.substr(outcome.out.find('\n') + 1) : outcome.err;
}

// The ids of the second of three row groups fail their checksum.
std::string damaged_orders(const Folder& folder) {
  const std::string good = read_file(fixture("orders"));
  const int64_t id = 1006;
  const size_t at = good.find(std::string_view(reinterpret_cast<const char*>(&id), sizeof id));
  return folder.write("orders.parquet", overwritten(good, at, "x"));
}

} // namespace

BOOST_AUTO_TEST_CASE(columns_keep_their_declared_types) {
  for (const auto& [column, rows] : std::vector<std::pair<std::string, std::string>>{
           {"flag", "true\nfalse"},
           {"tiny", "-128\n127"},
           {"huge", "18446744073709551615\n0"},
           {"single = 1.1", "true\nfalse"},
           {"\"double\"", "NaN\n1e+300"},
           {"money", "-0.05\n12.50"},
           {"long", "12345678901234567890.123\n-1.000"},
           {"day + 1", "0001-01-02\n2024-03-01"},
           {"clock", "09:30:00\n23:59:59.999"},
           {"\"local\"", "1969-12-31 23:59:59.5\n9999-12-31 00:00:00"},
           {"instant", "2023-11-14 22:13:20.123456+00\n1970-01-01 00:00:00+00"},
           {"code", "007\n03/01/09"},
           {"octet_length(bytes::BLOB)", "3\n0"},
           {"json_type(document)", "OBJECT\nARRAY"}}) {
    BOOST_TEST(answer("SELECT " + column + " FROM types", fixture("types")) == rows + "\n\"\"\n");
  }
  BOOST_TEST(
      mentions(query("SELECT instant FROM types", fixture("types")).err, "cut to microseconds"));
  BOOST_TEST(answer("SELECT instant FROM types LIMIT 1", fixture("types"),
                    {"--text-columns", "instant"}) == "2023-11-14T22:13:20.123456789Z\n");
  BOOST_TEST(answer("SELECT sum(total), max(day) FROM orders", fixture("orders")) ==
             "7.80,2026-12-01\n");
  BOOST_TEST(answer("SELECT max(total), max(day) FROM orders", fixture("orders"),
                    {"--dialect", "sqlite"}) == "1.2,2026-12-01\n");
}

BOOST_AUTO_TEST_CASE(a_profile_leaves_nan_out_of_its_figures) {
  const Json profile = call("profile_table", Json::object({{"source", "types"}}),
                            {"--root", "tests/formats/pyarrow"})
                           .json();
  const Json& column = profile["columns"].items().at(4);
  BOOST_TEST(column["min"].real() == 1e300, column.dump());
  BOOST_TEST(column["odd_count"].count() == 1U);
}

BOOST_AUTO_TEST_CASE(a_row_group_that_is_read_in_parts_keeps_its_order) {
  BOOST_TEST(answer("SELECT count(*), count(*) FILTER (n = (rowid - 1) % 1000), count(n), "
                    "count(*) FILTER (word = 'w' || (rowid - 1) % 500) FROM long",
                    fixture("long")) == "300000,257142,257142,300000\n");
}

BOOST_AUTO_TEST_CASE(only_the_needed_columns_and_row_groups_are_read) {
  const Folder folder;
  const std::string path = damaged_orders(folder);
  BOOST_TEST(answer("SELECT count(region) FROM orders", path) == "8\n");
  for (const auto& [test, sum] : std::vector<std::pair<std::string, std::string>>{
           {"id >= 1009", "4042"},
           {"o.id BETWEEN 1002 AND 1003 AND (id > 0 OR id < 0)", "2005"},
           {"day < DATE '2026-03-01'", "2003"},
           {"total = 1.2", "1012"},
           {"email > 'user7@example.con'", "2019"},
           {"id IS NULL", "\"\""}}) {
    BOOST_TEST(answer("SELECT sum(id) FROM orders o WHERE " + test, path) == sum + "\n", test);
  }
  BOOST_TEST(mentions(answer("SELECT sum(id) FROM orders WHERE id >= 1008", path),
                      "row group 2, column id: the page does not match its CRC-32"));
}

// A subquery hides the filter from the source.
BOOST_AUTO_TEST_CASE(skipping_changes_no_answer) {
  for (const std::string test :
       {"id > 1008 OR id = 1001", "NOT id > 1004", "(id > 1004) = false", "id <> 1001",
        "id > 1010 - 5", "id < 1004.5", "id = '1004.5'", "id NOT BETWEEN 1001 AND 1004",
        "total <= 0.499", "CASE WHEN id > 1 AND id > 1010 AND id > 1 THEN false ELSE true END",
        "true BETWEEN false AND id > 1010 IS NOT NULL", "day >= '2026-04-01 10:00:00'",
        "region IS NULL", "region = 'NORTH' COLLATE NOCASE", "id > 1008 AND rowid = 10"}) {
    const std::string tail = " WHERE " + test;
    const std::string skipping =
        answer("SELECT count(*), sum(id) FROM orders" + tail, fixture("orders"));
    BOOST_TEST(skipping == answer("SELECT count(*), (SELECT sum(id)) FROM orders" + tail,
                                  fixture("orders")),
               test);
    BOOST_TEST(!mentions(skipping, "assay"), skipping);
  }
  BOOST_TEST(answer("SELECT count(*) FROM types WHERE \"double\" > 5", fixture("types")) == "2\n");
}

BOOST_AUTO_TEST_CASE(the_files_of_a_folder_keep_their_types) {
  const Folder folder;
  for (const char* name : {"all/a.parquet", "all/b.parquet"}) {
    folder.write(name, read_file(fixture("types")));
  }
  folder.write("all/c.parquet", read_file(fixture("orders")));
  BOOST_TEST(
      answer("SELECT _file, max(code), sum(money), count(id) FROM \"all\" GROUP BY 1 ORDER BY 1",
             folder.path("all")) ==
      "a.parquet,03/01/09,12.45,0\nb.parquet,03/01/09,12.45,0\nc.parquet,,,12\n");
}

BOOST_AUTO_TEST_CASE(masks_cover_columns_and_nested_fields) {
  for (const std::string name : {"orders", "nested"}) {
    const Outcome outcome = call("preview_table", Json::object({{"source", name}}),
                                 {"--root", "tests/formats/pyarrow"});
    BOOST_TEST(outcome.json()["row_count"].count() >= 3U, outcome.out << outcome.err);
    BOOST_TEST(!mentions(outcome.out, "example.com"), outcome.out);
  }
}
