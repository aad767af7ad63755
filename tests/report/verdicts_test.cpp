// The verdict does not depend on who sees it, and a report shows no masked value.
#include "contracts/drop.hpp"

#include <array>
#include <random>
#include <set>

using namespace assay;
using namespace assay::test;

namespace {

constexpr std::array reports{"sarif", "junit", "html"};
// In every masked value, sound or not.
constexpr std::string_view secret = "zqx";

// Files of people, with faults of structure, layout and value, and contracts for them.
class Generator {
public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  bool one_in(uint32_t count) { return random_() % count == 0; }
  std::string any_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::string csv() {
    std::string text = one_in(6) ? "Members by land\n\n" : "";
    text += any_of(
        {"id,email,n\n", "id,email,n\n", "id,email,n\n", "id,Email,n,more\n", "id,email,email\n"});
    for (int row = 1; row <= 3; ++row) {
      text += fmt::format("{},{},{}\n", row, email(), number());
    }
    return text + (one_in(4) ? any_of({",,\n", "id,email,n\n", "ERROR: lost\n", "4,\"a\n"}) : "");
  }

  std::string record() {
    return fmt::format(R"({{"id": 1, "email": "{}", "n": {}}})", email(), number());
  }

  std::string file(std::string_view extension) {
    if (extension == "csv") {
      return csv();
    }
    const std::string text = record();
    const std::string whole = extension == "jsonl" ? text + "\n" + record()
                              : one_in(2)          ? text
                                                   : fmt::format(R"({{"phone": [{}]}})", text);
    return one_in(8) ? whole.substr(0, whole.size() - 2) : whole;
  }

  std::string schema() {
    return any_of({R"({"properties": {"email": {"format": "email"}}})",
                   R"({"additionalProperties": {"items": {"required": ["land"]}}})",
                   R"({"properties": {"email": {"maxLength": 8}}, "required": ["id"]})",
                   R"({"fields": [{"name": "email", "type": "string", "format": "email"}]})",
                   R"({"fields": [{"name": "email", "constraints": {"unique": true}},
                                  {"name": "n", "type": "integer"}], "fieldsMatch": "subset"})"});
  }

private:
  std::string email() {
    return fmt::format("{}{}{}", secret, random_() % 9, one_in(8) ? "" : "@x.example");
  }
  std::string number() { return one_in(8) ? "-1.5" : "7"; }

  std::mt19937 random_;
};

struct Verdicts : Drop {
  // Returns the exit code.
  int expect_one_verdict(const Arguments& command, const std::string& input = "") const {
    const auto in_format = [&](const char* format) {
      Arguments arguments = command;
      arguments.insert(arguments.end(), {"--format", format});
      return test::assay(arguments, {.input = input, .directory = folder.path()});
    };
    const Outcome text = in_format("text");
    BOOST_TEST(in_format("json").status == text.status);
    for (const char* format : reports) {
      const Outcome report = in_format(format);
      BOOST_TEST(report.status == text.status,
                 format << ": " << report.err << text.out << text.err);
      BOOST_TEST(!mentions(report.out, secret), format << " shows a value of\n" << text.out);
    }
    return text.status;
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(verdicts, Verdicts)

BOOST_AUTO_TEST_CASE(the_owners_schema_tests_masked_values_in_every_format) {
  folder.write("s.json", R"({"properties": {"email": {"format": "email"}}})");
  const Arguments check{"check", "-", "--as", "json", "--schema", "s.json"};
  BOOST_TEST(expect_one_verdict(check, R"({"email": "zqx@x.example"})") == 0);
  BOOST_TEST(expect_one_verdict(check, R"({"email": "zqx"})") == 1);
}

BOOST_AUTO_TEST_CASE(options_that_masks_refuse_change_no_verdict) {
  folder.write("a.csv", "id,email\n1,zqx\n");
  folder.write("s.json", R"({"fields": [{"name": "column_1", "type": "integer"}]})");
  BOOST_TEST(expect_one_verdict({"check", "a.csv", "--schema", "s.json", "--delimiter", "none",
                                 "--header-row", "0"}) == 1);
}

BOOST_AUTO_TEST_CASE(every_format_gives_one_exit_code) {
  std::set<int> statuses;
  for (uint32_t seed = 1; seed <= 30; ++seed) {
    Generator generator(seed);
    const std::string extension = generator.any_of({"csv", "csv", "json", "jsonl"});
    const std::string text = generator.file(extension);
    const std::string path = folder.write(fmt::format("{}/a.{}", seed, extension), text);
    const std::string schema = folder.write("pack/s.json", generator.schema());
    const std::string rule = generator.any_of(
        {"schema = 's.json'", "schema = 's.json'\nseverity.'*' = 'warning'", "required = true",
         "sql = \"SELECT * FROM data WHERE email NOT LIKE '%@%'\""});
    Arguments command = generator.one_in(2) ? Arguments{"check", path, "--schema", schema}
                                            : with_policy("[[files]]\nmatch = 'a.*'\n" + rule,
                                                          {"scan", std::to_string(seed)});
    if (extension == "csv" && generator.one_in(3)) {
      command.insert(command.end(), {"--header-row", generator.any_of({"0", "1", "2"})});
    }
    BOOST_TEST_CONTEXT("seed " << seed << ":\n" << text) {
      statuses.insert(expect_one_verdict(command));
    }
  }
  BOOST_TEST((statuses.contains(0) && statuses.contains(1) && statuses.contains(3)));
}

BOOST_AUTO_TEST_SUITE_END()
