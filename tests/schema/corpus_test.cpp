#include "schema/server.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

struct Draft {
  const char* folder;
  const char* uri;
  size_t required;
  size_t optional;
  size_t optional_misses; // docs/formats.md explains each
};

constexpr Draft drafts[] = {
    {"draft4", "http://json-schema.org/draft-04/schema#", 618, 319, 0},
    {"draft6", "http://json-schema.org/draft-06/schema#", 839, 431, 0},
    {"draft7", "http://json-schema.org/draft-07/schema#", 927, 794, 6},
    {"draft2019-09", "https://json-schema.org/draft/2019-09/schema", 1259, 915, 2},
    {"draft2020-12", "https://json-schema.org/draft/2020-12/schema", 1299, 926, 2},
};

struct Score {
  size_t cases = 0;
  size_t misses = 0;
  std::string missed;
};

// Repair must leave each valid instance alone, and settle each invalid one in a single go.
void check_repair(Server& server, Json arguments, const Json& instance, bool valid) {
  arguments.set("instance_or_text", instance.dump());
  const Json once = server.call("repair_json", arguments)["data"];
  BOOST_TEST_REQUIRE(once.has("repaired"), arguments);
  BOOST_TEST((once["repaired"] == instance) == once["changes"].items().empty(), arguments);
  if (valid) {
    BOOST_TEST(once["repaired"] == instance, arguments);
  } else if (once["repaired"] != instance) {
    arguments.set("instance_or_text", once["repaired"].dump());
    BOOST_TEST(server.call("repair_json", arguments)["data"]["changes"] == Json::array(),
               arguments);
  }
}

void run_file(Server& server, const Draft& draft, const std::string& path, Score& score) {
  const Json groups = Json::parse(read_file(path));
  for (const Json& group : groups.items()) {
    Json schema = group["schema"];
    if (schema.is_object() && !schema.has("$schema")) {
      schema.set("$schema", draft.uri);
    }
    const Json shared = Json::object({{"schema", schema}, {"formats", mentions(path, "/format/")}});
    for (const Json& test : group["tests"].items()) {
      Json arguments = shared;
      arguments.set("instance", test["data"]);
      ++score.cases;
      if (server.call("validate_json", arguments)["data"]["valid"] != test["valid"]) {
        ++score.misses;
        score.missed += fmt::format("\n{}: {}", path, test["description"].text());
      } else if (!mentions(path, "/optional/")) {
        check_repair(server, shared, test["data"], test["valid"].is_true());
      }
    }
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(official_suite) {
  const std::string suite = corpus("json-schema-test-suite");
  const Folder folder;
  Server server({"--policy", folder.write("policy.toml", fmt::format(R"(version = 1
[[schemas]]
prefix = "http://localhost:1234/"
folder = "{}/remotes")",
                                                                     suite))});
  for (const Draft& draft : drafts) {
    const std::string tests = fmt::format("{}/tests/{}/", suite, draft.folder);
    Score required;
    Score optional;
    for (const std::string& name : list_files(tests)) {
      run_file(server, draft, tests + name, name.starts_with("optional/") ? optional : required);
    }
    BOOST_TEST(required.cases == draft.required);
    BOOST_TEST(required.misses == 0, required.missed);
    BOOST_TEST(optional.cases == draft.optional);
    BOOST_TEST(optional.misses == draft.optional_misses, optional.missed);
  }
}

BOOST_AUTO_TEST_CASE(real_schemas) {
  const std::string folder = corpus("real-schemas");
  // One file is named like the key of a service account.
  const Folder settings;
  Server server({"--root", folder, "--no-mask", "--policy",
                 settings.write("policy.toml", "version = 1\nsecrets = []")});
  const Json expected = Json::parse(read_file(folder + "/expected.json"));
  BOOST_TEST(expected.members().size() == 122);
  for (const auto& [name, verdict] : expected.members()) {
    const Json reply = server.call(
        "inspect_file",
        Json::object({{"path", name}, {"schema_path", verdict["schema"]}, {"formats", false}}));
    BOOST_TEST(reply["result"]["validation"]["contract"]["valid"] == verdict["valid"],
               name << ": " << reply);
  }
}
