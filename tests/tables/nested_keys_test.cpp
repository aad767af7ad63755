#include "formats/probed.hpp"

using namespace assay;
using namespace assay::test;

namespace {

Json user_column(const std::string& lines, Arguments flags = {}) {
  const Folder folder;
  flags.insert(flags.begin(), {"profile", folder.write("e.jsonl", lines), "--format", "json"});
  return test::assay(flags).json()["columns"].items().at(0);
}

const std::string events = R"({"user":{"age":30,"at":{"country":"DE"},"email":"a@b.example"}}
{"user":{"age":40,"tags":[1]}}
{"user":null}
)";

} // namespace

BOOST_AUTO_TEST_CASE(each_nested_key_is_profiled_by_its_path) {
  const Json user = user_column(events);
  std::string seen;
  for (const Json& key : user["keys"].items()) {
    seen += key["name"].text() + ":" + key["type"].text() + ":" + key["null_count"].text() + " ";
  }
  BOOST_TEST(seen ==
             "user.age:integer:1 user.at.country:text:2 user.email:text:2 user.tags:json:2 ");
  BOOST_TEST(user["keys"].items().at(0)["mean"].real() == 35);
  BOOST_TEST(!user.has("keys_sampled_rows"));
}

BOOST_AUTO_TEST_CASE(a_masked_key_shows_no_value) {
  const Json user = user_column(events, {"--mask", "email"});
  BOOST_TEST(user["keys"].items().at(2)["masked"].is_true());
  BOOST_TEST(!mentions(user.dump(), "b.example"));
  BOOST_TEST(!user_column(events, {"--mask", "user"}).has("keys"));
}

BOOST_AUTO_TEST_CASE(a_sample_says_that_it_is_one) {
  BOOST_TEST(user_column(repeated("{\"user\":{\"a\":1}}\n", 50'001))["keys_sampled_rows"].count() ==
             50'000U);
}
