// What the policy and the detectors decide, and what stands in for a value.
#include "base/text.hpp"
#include "sql/sql_support.hpp"

#include <openssl/hmac.h>

using namespace assay;
using namespace assay::test;

namespace {

struct People {
  People() {
    folder.write("people.csv",
                 "id,email,Emails Sent,Telefon,password,salary,note\n"
                 "1,Ann@X.example,3,+49 30 1234567,hunter2x,900,ask ann@x.example now\n"
                 "2,ann@x.example,4,+49 (30) 123-4567,swordfish9,950,fine\n"
                 "3,bob@x.example,5,+49 30 7654321,letmein77,990,ask ann@x.example now\n");
  }

  Arguments policy(const std::string& text) const {
    return {"--policy", aside.write("p.toml", text)};
  }
  // The names of the masked columns.
  std::string masked(const Arguments& flags, const Arguments& environment = {}) const {
    return join(Analyst(folder, flags, environment)
                    .ask("SELECT * FROM people", "people")["masked_columns"]
                    .strings(),
                ",");
  }
  std::string filtered(Analyst& analyst, const std::string& file, const std::string& expression,
                       Json arguments = Json::object()) const {
    const std::string code = "def filter_item(data):\n  return " + expression;
    arguments.set("filter_id",
                  analyst.call("register_filter", Json::object({{"code", code}}))["filter_id"]);
    arguments.set("file_path", folder.path(file));
    const Json result = analyst.call("run_filter", arguments);
    return result[result.has("isError") ? "text" : "result_text"].text();
  }

  Folder folder;
  Folder aside;
};

} // namespace

BOOST_FIXTURE_TEST_CASE(values_overrule_a_default_name_but_not_the_owners, People) {
  BOOST_TEST(masked({}) == "email,Telefon,password");
  BOOST_TEST(masked({"--mask", "email,salary"}) == "email,Emails Sent,Telefon,password,salary");
  BOOST_TEST(masked({"--no-mask"}) == "");
  BOOST_TEST(masked({"--no-mask", "--mask", "salary"}) == "salary");
  BOOST_TEST(masked(policy("mask.detect = ['phone']")) == "Telefon");
  BOOST_TEST(masked(policy("mask.allow = ['telefon']")) == "email,password");
}

BOOST_FIXTURE_TEST_CASE(a_default_name_masks_all_but_flags_dates_and_counts, People) {
  folder.write("a.json",
               R"([{"email": true, "phone": 12}, {"email": "2026-01-05", "phone": "ext 5"},
                            {"customerName": {"a": "b"}}])");
  Analyst analyst(folder, policy("mask.mode = 'refuse'"));
  BOOST_TEST(filtered(analyst, "a.json", "str([data[0]['email'], data[1], data[2]])") ==
             "[True, {'email': '2026-01-05', 'phone': '***'}, {'customerName': '***'}]");
  folder.write("people.csv", "email,phone,Customer Name\nyes,12,x\nno,30,z\n");
  BOOST_TEST(masked({}) == "Customer Name");
}

BOOST_FIXTURE_TEST_CASE(a_list_of_version_1_takes_the_place_of_the_default_names, People) {
  BOOST_TEST(masked(policy("version = 1\nmask.fields = ['salary']")) == "Telefon,password,salary");
  BOOST_TEST(masked({}, {"DATABRIDGE_MASK=salary"}) == "Telefon,password,salary");
  BOOST_TEST(masked(policy("version = 1\nmask.fields = []")) == "");
}

BOOST_FIXTURE_TEST_CASE(the_owner_sees_all_that_no_policy_or_flag_names, People) {
  const std::string out =
      test::assay({"query", "SELECT * FROM people", folder.path("people.csv"), "--mask", "salary"})
          .out;
  BOOST_TEST((mentions(out, "bob@x.example") && !mentions(out, "990")), out);
}

BOOST_FIXTURE_TEST_CASE(a_rule_hides_and_shows_by_file_and_column, People) {
  folder.write("other.json", R"({"user": {"salary": 7, "email": "cy@x.example"}, "salary": 8})");
  const Arguments flags = policy(R"(
[[files]]
match = "people.csv"
mask = { hide = ["Salary"], show = ["email", "note"] }
[[files]]
match = "*.json"
mask.hide = ["user.salary"]
)");
  BOOST_TEST(masked(flags) == "Telefon,password,salary");
  Analyst analyst(folder, flags);
  check_has(analyst.rows("SELECT note FROM people", "people"), "ask ann@x.example now");
  check_has(filtered(analyst, "people.csv", "data[2]['email'].upper()"), "BOB@X");
  const std::string other = filtered(analyst, "other.json", "str(data)");
  BOOST_TEST((mentions(other, "{'salary': 'tok_") && mentions(other, "'salary': 8") &&
              !mentions(other, "cy@")),
             other);

  Arguments lifted = flags;
  lifted.emplace_back("--no-mask");
  BOOST_TEST(masked(lifted) == "");
}

BOOST_FIXTURE_TEST_CASE(a_lock_on_masks_holds_against_every_way_to_lift_one, People) {
  aside.write("base.toml", "locked = ['mask.fields']");
  for (const char* text : {"mask.detect = []", "mask.fields = []", "mask.skip = ['email']",
                           "[[files]]\nmatch = '*'\nmask.show = ['*']"}) {
    const std::string path =
        aside.write("p.toml", fmt::format("extends = ['base.toml']\n{}", text));
    check_has(test::assay({"policy", "show", "--policy", path}).err, "is locked by");
  }
}

BOOST_FIXTURE_TEST_CASE(a_token_is_the_hmac_of_the_normalised_value_and_a_secret_has_none, People) {
  for (const std::string& key : {std::string(20, 'k'), std::string(100, 'k')}) {
    aside.write("key", key);
    const std::string value = "ann@x.example";
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
         reinterpret_cast<const unsigned char*>(value.data()), value.size(), digest.data(),
         nullptr);
    const std::string token = "tok_" + to_hex({reinterpret_cast<const char*>(digest.data()), 16});

    Analyst analyst(folder, policy("mask.key_file = 'key'"));
    const Json result = analyst.ask("SELECT email, note, password, Telefon FROM people", "people");
    const Json::Array& rows = result["rows"].items();
    BOOST_REQUIRE_MESSAGE(rows.size() == 3, result);
    BOOST_TEST(rows[0] == Json::array({token, "ask " + token + " now", "***", rows[1].items()[3]}));
    BOOST_TEST(result["reading"].items()[0]["masked_spans"] == 2);
    BOOST_TEST(filtered(analyst, "people.csv", "f\"{data[0]['email']} {data[0]['password']}\"") ==
               token + " ***");
  }
}

BOOST_FIXTURE_TEST_CASE(tokens_are_made_where_no_key_can_be_stored, People) {
  Analyst analyst(folder, policy("audit.enabled = false"),
                  {"XDG_STATE_HOME=" + aside.write("file", "")});
  const Json rows = analyst.ask("SELECT email FROM people", "people")["rows"];
  BOOST_REQUIRE(rows.items().size() == 3);
  BOOST_TEST(filtered(analyst, "people.csv", "data[0]['email']") ==
             rows.items()[1].items()[0].text());
}

BOOST_FIXTURE_TEST_CASE(a_filter_passes_tokens_along_and_refuses_the_rest, People) {
  Analyst analyst(folder);
  BOOST_TEST(filtered(analyst, "people.csv", "str(sum(1 for row in data if row['email']))") == "3");
  for (const char* use : {"'x.example' in data[0]['email']", "data[0]['email'] == 'ann@x.example'",
                          "len(data[0]['email'])", "sorted(row['email'] for row in data)",
                          "data[0]['email'] in {'ann@x.example'}"}) {
    const std::string text = filtered(analyst, "people.csv", fmt::format("str({})", use));
    BOOST_TEST((mentions(text, "Refused") && mentions(text, "SQL can count")), text);
  }
}

BOOST_FIXTURE_TEST_CASE(a_file_with_tokens_is_written_only_if_the_owner_asks_for_tokens, People) {
  const auto convert = [&](Arguments flags, const std::string& column) {
    flags.insert(flags.end(), {"--workdir", folder.path()});
    Analyst analyst(folder, flags);
    const std::string code = fmt::format("def filter_item(data):\n  return data[0]['{}']", column);
    return analyst
        .call(
            "convert_file",
            Json::object({{"filter_id", analyst.call("register_filter",
                                                     Json::object({{"code", code}}))["filter_id"]},
                          {"source_file_path", "people.csv"},
                          {"destination_file_path", "out.txt"},
                          {"overwrite", true}}))
        .has("bytes_written");
  };
  BOOST_TEST((!convert({}, "email") && !convert({}, "note") && convert({}, "id")));
  const Arguments tokens = policy("mask.mode = 'token'");
  BOOST_TEST((convert(tokens, "email") && convert(tokens, "note") && !convert(tokens, "password")));
}

BOOST_FIXTURE_TEST_CASE(a_source_is_described_with_kind_and_reason, People) {
  const Json source = Analyst(folder).call("describe_source", Json::object({{"source", "people"}}));
  const Json::Array& columns = source["tables"].items().at(0)["columns"].items();
  BOOST_TEST((columns.at(3)["kind"] == "phone" && !columns.at(3)["reason"].text().empty()), source);
  BOOST_TEST(!columns.at(2).has("kind"));
}

BOOST_FIXTURE_TEST_CASE(no_reading_option_takes_a_value_from_under_its_name, People) {
  Analyst analyst(folder, {"--mask", "salary"});
  for (const char* options :
       {R"({"header_row": 0})", R"({"header_row": 2})", R"({"header_row": 4})",
        R"({"delimiter": "none"})", R"({"delimiter": "9"})", R"({"quote": "a"})",
        R"({"range": "E3:F4"})", R"({"data_row": 3})"}) {
    Json arguments = Json::parse(options);
    const std::string text = filtered(analyst, "people.csv", "str(data)", arguments);
    arguments.set("source", "people");
    for (const std::string& shown : {text, analyst.call("preview_table", arguments).dump()}) {
      BOOST_TEST((!mentions(shown, "letmein") && !mentions(shown, "\"990") &&
                  !mentions(shown, ",990") && !mentions(shown, "'990")),
                 options << shown);
    }
  }
  folder.write("keys.csv", "id,password\n1,hunter2x\n2,MyPassword\n3,letmein77\n4,swordfish9\n");
  const Json lower =
      analyst.call("preview_table", Json::parse(R"({"source": "keys", "header_row": 3})"));
  BOOST_TEST(lower["columns"] == Json::array({"2", "column_2"}));
  folder.write("a.log", "from ann@x.example\n\n");
  check_has(filtered(analyst, "a.log", "str(data)", Json::parse(R"({"encoding": "utf-16le"})")),
            "Refused");
  check_has(filtered(analyst, "a.log", "str(data)", Json::parse(R"({"encoding": "windows-1252"})")),
            "from tok_");
}

BOOST_FIXTURE_TEST_CASE(text_that_cannot_be_scanned_is_withheld, People) {
  std::string wide;
  for (const char letter : std::string("from ann@x.example\n")) {
    wide += {letter, '\0'};
  }
  folder.write("wide.log", wide);
  Analyst analyst(folder);
  check_has(filtered(analyst, "wide.log", "str(data)"), "name the encoding");
  check_has(filtered(analyst, "wide.log", "str(data)", Json::parse(R"({"encoding": "utf-16le"})")),
            "from tok_");
}

BOOST_FIXTURE_TEST_CASE(keys_that_are_personal_stay_apart, People) {
  folder.write("a.json", R"({"ann@x.example": 1, "bob@x.example": 2})");
  Analyst analyst(folder, policy("mask.mode = 'refuse'"));
  BOOST_TEST(filtered(analyst, "a.json", "str(data)") == "{'*** 1': 1, '*** 2': 2}");
}
