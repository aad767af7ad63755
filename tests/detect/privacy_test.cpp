#include "base/text.hpp"
#include "host/helpers.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

struct Project {
  Project() {
    std::string leads = "Name,Emails Sent,Note\n";
    for (size_t row = 0; row < 3000; ++row) {
      leads += fmt::format("{},{},paid\n", row % 2 == 0 ? "Ann Kowalski" : "José García", row);
    }
    folder.write("data/leads.csv", leads + "Ann Kowalski,1,ring +44 20 7946 0958\n");
    folder.write("data/app.json", R"({"smtp": {"password": "swordfish", "port": 25},
                                      "seen": {"ann@example.com": {"from": "203.0.113.7"}}})");
    folder.write("data/web.log", "started\nGET /?to=ann%40example.com\n");
    folder.write("data/stock.csv", "sku,brand\n336-75-7794,Calvin Klein\n");
    folder.write("data/logo.bin", std::string_view("\x89\0\1\2", 4));
  }

  Outcome privacy(Arguments arguments) const {
    arguments.insert(arguments.begin(), "privacy");
    return test::assay(arguments, {.directory = folder.path()});
  }

  // Each field as "name kinds action".
  std::string fields_of(const std::string& file, const std::string& policy = "") const {
    const Json result =
        privacy({file, "--format", "json", "--policy", folder.write("p.toml", policy)}).json();
    std::vector<std::string> fields;
    for (const Json& field : result["files"].items().at(0)["fields"].items()) {
      fields.push_back(fmt::format("{} {} {}", field["name"].text(),
                                   join(field["kinds"].strings(), "+"), field["action"].text()));
    }
    return join(fields, "; ");
  }

  Folder folder;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(privacy_command, Project)

BOOST_AUTO_TEST_CASE(columns_keys_and_lines_are_listed_with_what_is_done) {
  BOOST_TEST(fields_of("data/leads.csv") == "Name person_name tokens; Note phone spans_replaced");
  BOOST_TEST(fields_of("data/app.json") ==
             "seen email spans_replaced; seen.***.from ip tokens; smtp.password secret hidden");
  BOOST_TEST(fields_of("data/web.log") == "text email spans_replaced");
  BOOST_TEST(fields_of("data/stock.csv") == "");
}

BOOST_AUTO_TEST_CASE(the_printed_policy_passes_the_check_until_new_data_comes) {
  BOOST_TEST(privacy({"data"}).status == 0);
  const Outcome first = privacy({"data", "--check"});
  BOOST_TEST(first.status == 1);
  CHECK_MENTIONS(first.out, "Neither data nor text: 1 file");
  const std::string snippet = first.out.substr(first.out.find("# For the policy"));
  const std::string policy = folder.write("known.toml", snippet);
  BOOST_TEST(privacy({"data", "--check", "--policy", policy}).status == 0);
  BOOST_TEST(fields_of("data/leads.csv", snippet) == fields_of("data/leads.csv"));

  folder.write("data/stock.csv", "sku,buyer\n1,ann@example.com\n");
  const Outcome later = privacy({"data", "--check", "--policy", policy, "--format", "junit"});
  BOOST_TEST(later.status == 1);
  CHECK_MENTIONS(later.out, "failures=\"1\"");
  CHECK_MENTIONS(later.out, "`buyer` holds email");
}

BOOST_AUTO_TEST_CASE(the_owners_overrides_are_listed) {
  BOOST_TEST(fields_of("data/leads.csv", R"(
[[files]]
match = "leads.csv"
mask = { show = ["Name"], hide = ["Note"] })") == "Name person_name shown; Note  tokens");
}

BOOST_AUTO_TEST_CASE(what_cannot_be_searched_never_passes) {
  for (const auto& [name, bytes] : {std::pair<std::string, std::string>{"cut.json", "{\"a\": [1,"},
                                    {"wide.log", std::string("a\0b\0", 4)},
                                    {"cut.xlsx", "PK\3\4"}}) {
    const Outcome outcome = privacy({folder.write(name, bytes), "data/stock.csv", "--check"});
    BOOST_TEST(outcome.status == 3, name);
    CHECK_MENTIONS(outcome.out, "not searched");
  }
  const Outcome unmasked = privacy({"data", "--check", "--no-mask"});
  BOOST_TEST(unmasked.status == 2);
  CHECK_MENTIONS(unmasked.err, "mask.detect");
}

BOOST_AUTO_TEST_CASE(a_policy_adds_words_and_patterns_and_picks_kinds) {
  folder.write("staff.csv", "Sími heima,Note,To\n5550100,see STAFF-123456,ann@example.com\n");
  BOOST_TEST(fields_of("staff.csv") == "To email tokens");
  BOOST_TEST(fields_of("staff.csv", R"(
mask.detect = ["phone", "national_id"]
mask.words = [{ list = "phone", add = ["SIMI"] }]
mask.patterns = [{ kind = "national_id", pattern = 'STAFF-(\d{6})' }])") ==
             "Sími heima phone tokens; Note national_id spans_replaced");
}

BOOST_AUTO_TEST_CASE(a_mistake_in_them_is_named_with_its_place) {
  for (const auto& [policy, message] :
       {std::pair{"mask.detect = ['mail']", "there is no kind `mail`"},
        {"mask.words = [{ list = 'fone', add = ['x'] }]", "there is no word list `fone`"},
        {"mask.patterns = [{ kind = 'ip', pattern = '(a' }]", "the pattern is not valid"},
        {"mask.patterns = [{ kind = 'ip', pattern = 'a*' }]", "the pattern matches an empty"}}) {
    const Outcome outcome = privacy({"data", "--policy", folder.write("bad.toml", policy)});
    BOOST_TEST(outcome.status == 2);
    CHECK_MENTIONS(outcome.err, fmt::format("bad.toml:1: {}", message));
  }
}

BOOST_AUTO_TEST_SUITE_END()
