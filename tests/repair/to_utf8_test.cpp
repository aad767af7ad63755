#include "support/drop.hpp"

using namespace assay;
using namespace assay::test;

BOOST_FIXTURE_TEST_CASE(a_file_is_converted_once_and_can_be_put_back, Drop) {
  const std::string latin = "name,price\nM\xFCller,5 \x80\n";
  write("a.csv", latin);
  const Arguments convert{"repair",     "a.csv",        "--strategy", "to_utf8",
                          "--encoding", "windows-1252", "--write"};
  BOOST_TEST(says(command({"repair", "a.csv", "--strategy", "to_utf8"}), "never guessed"));
  BOOST_TEST(says(command({"repair", "a.csv", "--encoding", "windows-1252"}), "to_utf8"));
  BOOST_TEST(read_file(path("a.csv")) == latin);
  BOOST_TEST(command(convert).status == 0);
  BOOST_TEST(read_file(path("a.csv")) == "name,price\nMüller,5 €\n");
  BOOST_TEST(says(command(convert), "UTF-8 already"));
  BOOST_TEST(command({"repair", "a.csv", "--undo"}).status == 0);
  BOOST_TEST(read_file(path("a.csv")) == latin);
}

BOOST_FIXTURE_TEST_CASE(other_faults_stay_for_the_next_repair, Drop) {
  write("a.json", "{a: \"\xE9\"}");
  BOOST_TEST(command({"repair", "a.json", "--encoding", "latin1", "--write"}).status == 1);
  BOOST_TEST(command({"repair", "a.json", "--write"}).status == 0);
  BOOST_TEST(read_file(path("a.json")) == "{\"a\": \"é\"}");
}

BOOST_FIXTURE_TEST_CASE(nothing_is_written_that_would_be_garbled, Drop) {
  write("a.txt", "\x81\xFC");
  BOOST_TEST(says(command({"repair", "a.txt", "--encoding", "windows-1252", "--write"}),
                  "not windows-1252"));
  write("policy.toml", "[[files]]\nmatch = '*.txt'\nread = { encoding = 'latin1' }\n");
  BOOST_TEST(
      says(command({"repair", "a.txt", "--policy", "policy.toml", "--write"}), "out of the rule"));
  BOOST_TEST(read_file(path("a.txt")) == "\x81\xFC");
}
