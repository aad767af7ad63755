// The host's side of assay.source/2.
#include "support/support.hpp"

#include <map>

using namespace assay;
using namespace assay::test;

namespace {

Outcome query(const std::string& sql, const std::string& path) {
  return test::assay({"query", sql, path, "--format", "csv", "--plugin-dir", built("tests/typed")});
}

Outcome check(const std::string& sample) {
  return test::assay({"plugins", "check", built("tests/typed/typed.so"), sample});
}

} // namespace

BOOST_AUTO_TEST_CASE(a_sound_plugin_passes_check_and_answers) {
  const Folder folder;
  const std::string path = folder.write("t.typed", "sound");
  const Outcome checked = check(path);
  BOOST_TEST(checked.status == 0, checked.out << checked.err);
  BOOST_TEST(query("SELECT small + 1 AS n, word FROM t", path).out ==
             "n,word\n0,yes\n,no\n8,yes\n");
}

BOOST_AUTO_TEST_CASE(a_broken_batch_is_named_and_never_read) {
  for (const auto& [order, report] :
       std::map<std::string, std::string>{{"index", "an index lies outside its dictionary"},
                                          {"offsets", "offsets fall, or lie outside its text"},
                                          {"type", "is not the one that `describe` gave"},
                                          {"columns", "are not those that were asked for"}}) {
    const Folder folder;
    const std::string path = folder.write("t.typed", order);
    BOOST_TEST(mentions(check(path).out, report), order);
    const Outcome answer = query("SELECT * FROM t", path);
    BOOST_TEST(answer.status != 0);
    BOOST_TEST(mentions(answer.err, report), answer.err);
  }
}

BOOST_AUTO_TEST_CASE(check_holds_the_row_count_to_the_rows) {
  const Folder folder;
  BOOST_TEST(mentions(check(folder.write("t.typed", "count")).out, "another count of rows"));
}
