// The [[files]] rules of a policy, and the bundled packs.
#include "contracts/drop.hpp"

using namespace assay;
using namespace assay::test;

namespace {

constexpr std::string_view emails =
    R"({"fields": [{"name": "id"}, {"name": "email", "type": "string", "format": "email"}]})";

std::string xsd(std::string_view body) {
  return fmt::format(R"(<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{}</xs:schema>)",
                     body);
}

struct Rules : Drop {
  Json scan(std::string_view rules, int status) const {
    const Outcome outcome = run(with_policy(rules, {"scan", "data", "--format", "json"}));
    BOOST_TEST_REQUIRE(outcome.status == status, outcome.out << outcome.err);
    return outcome.json();
  }

  Json first_file(std::string_view rules, int status) const {
    return scan(rules, status)["files"].items().at(0);
  }

  Outcome inspect(std::string_view name, const Arguments& flags, Json arguments = {}) const {
    arguments.set("path", name);
    Arguments all{"--root", folder.path("data")};
    all.insert(all.end(), flags.begin(), flags.end());
    return call("inspect_file", arguments, all);
  }

  void write_good_drop() const {
    folder.write("data/customers.csv",
                 "customer_id,email,email_opt_in,country\n1,ann@a.example,yes,DE\n");
    folder.write("data/orders-2026-10.csv",
                 "Week 10\n\norder_id,customer_id,ordered,shipped,status,"
                 "total\n7,1,2026-03-02,n/a,paid,12.50\n");
    folder.write("data/shipments.jsonl", R"({"order_id": 7, "parcels": [{"kg": 2}]})");
    folder.write("data/invoices/7.xml",
                 R"(<invoice order="7"><issued>2026-03-02</issued><total>12.5</total></invoice>)");
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(rules, Rules)

BOOST_AUTO_TEST_CASE(the_example_pack_passes_a_good_drop_and_fails_a_bad_one) {
  const Arguments command{"scan", "data", "--policy", "example-org"};
  write_good_drop();
  const Outcome good = run(command);
  BOOST_TEST(good.status == 0, good.out << good.err);
  BOOST_TEST(mentions(good.out, "Contracts: 4 kept"));

  folder.write("data/customers.csv", "customer_id,email,email_opt_in,country\n2,,no,XX\n");
  folder.write("data/shipments.jsonl", R"({"order_id": 7, "parcels": [{"kg": 50}]})");
  folder.write("data/invoices/7.xml", R"(<invoice order="7"/>)");
  folder.write("data/a.json", "{}");
  const Outcome bad = call("scan_data", Json::object({{"path", "."}}),
                           {"--root", folder.path("data"), "--policy", "example-org"});
  const Json result = bad.json()["result"];
  BOOST_TEST(result["summary"]["valid"].count() == 5);
  BOOST_TEST(result["summary"]["contracts"]["invalid"].count() == 4);
  BOOST_TEST(mentions(result["files"].items().back()["path"].text(), "a.json"));
  BOOST_TEST(run(command).status == 1);
  BOOST_TEST(mentions(run({"scan", "data", "--policy", "example-org", "--no-mask"}).err, "locked"));
}

BOOST_AUTO_TEST_CASE(the_manual_leads_from_a_good_file_to_a_failing_run) {
  const std::string page = read_file("docs/contracts.md");
  const size_t policy = page.find("version = 2");
  folder.write("team.toml", page.substr(policy, page.find("```", policy) - policy));
  const std::string header = "order_id,ordered,shipped,total\n";
  folder.write("drop/orders-10.csv", header + "5,2026-03-02,2026-03-03,12.5\n6,2026-03-02,,3\n");
  folder.write("orders.schema.json",
               run({"profile", "drop/orders-10.csv", "--format", "schema"}).out);
  const Arguments command{"scan", "drop", "--policy", "team.toml"};
  BOOST_TEST(run(command).status == 0);
  folder.write("drop/orders-11.csv", header + "7,2026-03-09,,4\n8,2026-03-09,2026-03-10,-4\n");
  BOOST_TEST(run(command).status == 1);
  std::string shown = run({"check", "drop/orders-11.csv", "--policy", "team.toml"}).out;
  shown.replace(shown.find(folder.path()), folder.path().size(), "/data");
  BOOST_TEST(mentions(page, shown), shown);
}

BOOST_AUTO_TEST_CASE(the_other_packs_do_what_they_say) {
  folder.write("a.xml", "<!DOCTYPE a><a/>");
  folder.write("a.csv", "Title\n\nid,total\n1,2\n");
  for (const char* name : {"a.xml", "a.csv"}) {
    BOOST_TEST(run({"check", name}).status == 0);
    BOOST_TEST(run({"check", name, "--policy", "strict"}).status == 1);
  }
  folder.write("b.json", R"({"Date of Birth": "1990-01-02", "a": 1, "a": 2})");
  BOOST_TEST(mentions(run({"check", "b.json"}).out, "1990"));
  const Outcome masked = run({"check", "b.json", "--policy", "privacy"});
  BOOST_TEST(mentions(masked.out, "***"), masked.out << masked.err);
  BOOST_TEST(!mentions(masked.out, "1990"));
}

BOOST_AUTO_TEST_CASE(the_strict_pack_caps_profiles) {
  std::string rows = "id,kind\n";
  for (int row = 0; row <= 100000; ++row) {
    rows += fmt::format("{},k{}\n", row, row % 3);
  }
  folder.write("data/long.csv", rows);
  folder.write("data/wide.csv",
               "a" + std::string(500, ',') + "z\n1" + std::string(500, ',') + "2\n");
  const auto profiled = [&](const char* name, std::string_view rules, Json arguments = {}) {
    arguments.set("path", name);
    return call("profile_dataset", arguments, with_policy(rules, {"--root", folder.path("data")}));
  };
  const std::string strict = "extends = ['strict']\n";
  const Json capped = profiled("long.csv", strict).json()["result"];
  BOOST_TEST(capped["profile_status"] == "partial");
  BOOST_TEST(capped["summary"]["row_limit"] == 100000);
  BOOST_TEST(capped["column_profiles"].items().at(0)["distinct_count_lower_bound"] == 10000);
  BOOST_TEST(capped["column_profiles"].items().at(0)["distinct_count_exact"] == false);
  const Json shared = profiled("long.csv", "limits.profile_distinct_total = 50").json()["result"];
  BOOST_TEST(shared["profile_status"] == "complete");
  BOOST_TEST(shared["column_profiles"].items().at(0)["distinct_count_lower_bound"] == 47);
  BOOST_TEST(shared["column_profiles"].items().at(1)["distinct_count_exact"] == true);
  BOOST_TEST(profiled("long.csv", strict, Json::object({{"max_rows", 1000000}})).status == 0);
  BOOST_TEST(profiled("long.csv", strict, Json::object({{"max_rows", 1000001}})).status == 2);
  BOOST_TEST(profiled("wide.csv", strict).status == 2);
  BOOST_TEST(profiled("wide.csv", "").status == 0);
}

BOOST_AUTO_TEST_CASE(a_rule_that_matches_nothing_is_reported) {
  folder.write("data/a.json", "{}");
  folder.write("data/deep/b.json", "{}");
  const Json warned = scan("[[files]]\nmatch = '*.csv'\nread.delimiter = ';'", 0);
  BOOST_TEST(listed(warned) == "contract.no-match");
  BOOST_TEST(warned["findings"].items().at(0)["rule"].text().ends_with("policy.toml:2"));
  BOOST_TEST(listed(scan("[[files]]\nmatch = '*.csv'\nrequired = true", 1)) ==
             "contract.missing-file");
  BOOST_TEST(listed(scan("[[files]]\nmatch = '*.csv'\nrequired = false", 0)) == "");
  BOOST_TEST(listed(scan("[[files]]\nmatch = 'deep/B.json'\nrequired = true", 0)) == "");
  scan("limits.max_depth = 0\n[[files]]\nmatch = 'b.json'\nrequired = true", 3);
}

BOOST_AUTO_TEST_CASE(a_broken_rule_stops_the_run_with_its_line) {
  folder.write("data/a.json", "{}");
  folder.write("pack/bad.json", R"({"type": "text"})");
  folder.write("pack/bad.xsd", xsd(R"(<xs:element name="a" type="nothing"/>)"));
  folder.write("pack/table.json", R"({"fields": [{"name": "a", "type": "text"}]})");
  folder.write("pack/outside.json", R"({"$ref": "../other.json"})");
  folder.write("other.json", "{}");
  folder.write("pack/outside.xsd", xsd(R"(<xs:include schemaLocation="../other.xsd"/>)"));
  folder.write("other.xsd", xsd(""));
  for (const char* key :
       {"schema = 'none.json'", "schema = 'bad.json'", "schema = 'bad.xsd'",
        "schema = 'table.json'", "schema = 'outside.json'", "schema = 'outside.xsd'", "table = 'a'",
        "severity.csv.title = 'fatal'", "severity.title = 'error'", "sql = 'DELETE FROM data'",
        "sql = 'SELECT * FROM data WHER a > 1'", "sql = 'SELECT * FROM data; SELECT 2'"}) {
    for (const Arguments& command : {Arguments{"scan", "data"}, Arguments{"policy", "check"}}) {
      const Outcome outcome =
          run(with_policy(fmt::format("[[files]]\nmatch = 'none.csv'\n{}", key), command));
      BOOST_TEST(outcome.status == 2, key);
      BOOST_TEST(outcome.out == "");
      BOOST_TEST(mentions(outcome.err, "policy.toml:2: "), outcome.err);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_pack_is_read_for_its_rules_and_not_for_a_client) {
  folder.write("data/a.xml", "<a>x</a>");
  folder.write("pack/parts/a.xsd", xsd(R"(<xs:element name="a" type="xs:int"/>)"));
  const std::string main =
      folder.write("pack/a.xsd", xsd(R"(<xs:include schemaLocation="parts/a.xsd"/>)"));
  const Arguments flags = with_policy("[[files]]\nmatch = '*.xml'\nschema = 'a.xsd'");
  BOOST_TEST(listed(inspect("a.xml", flags).json()["result"]["validation"]["contract"]) ==
             "schema.type@1");
  folder.write("data/own.xsd", xsd(R"(<xs:include schemaLocation="../pack/parts/a.xsd"/>)"));
  folder.write("pack/any.json", "{}");
  folder.write("data/own.json", R"({"$ref": "../pack/any.json"})");
  for (const std::string& schema : {main, std::string("own.xsd"), std::string("own.json")}) {
    BOOST_TEST(inspect("a.xml", flags, Json::object({{"schema_path", schema}})).status == 2);
  }
  BOOST_TEST(inspect(main, flags).status == 2);
  BOOST_TEST(
      test::assay({"check", "-", "--as", "xml", "--schema", main}, {.input = "<a>1</a>"}).status ==
      0);
}

BOOST_AUTO_TEST_CASE(what_cannot_be_checked_does_not_pass) {
  folder.write("pack/emails.json", emails);
  folder.write("data/a.yaml", "a: 1\n");
  const Json file =
      first_file("[[files]]\nmatch = '*'\nschema = 'emails.json'\nseverity.'*' = 'ignore'", 3);
  BOOST_TEST(file["valid"] == true);
  BOOST_TEST(file["contract"]["valid"].is_null());
  BOOST_TEST(listed(file["contract"]) == "schema.not-applied");
}

BOOST_AUTO_TEST_CASE(severities_change_verdicts_and_counts) {
  std::string text = "Title\n\nid,email\n";
  for (int row = 0; row < 150; ++row) {
    text += "1,x\n";
  }
  folder.write("data/a.csv", text);
  folder.write("pack/emails.json", emails);
  const auto rule = [](std::string_view rest) {
    return fmt::format("[[files]]\nmatch = 'a.*'\n{}", rest);
  };
  const Json raised = first_file(rule("severity.'csv.title' = 'error'"), 1);
  BOOST_TEST(raised["findings"].items().at(0).has("rule"));
  BOOST_TEST(raised["error"].is_string());
  const Json lowered = first_file(
      rule("schema = 'emails.json'\nseverity = {'csv.*' = 'ignore', table.type = 'ignore'}"), 0);
  BOOST_TEST(!lowered.has("findings"));
  BOOST_TEST(lowered["contract"]["finding_counts"]["warning"].count() == 150);

  // The fault that stays an error lies past the findings that are kept.
  std::string list = "[";
  for (int item = 0; item < 150; ++item) {
    list += "-1,";
  }
  folder.write("data/b.json", list + "null]");
  folder.write("pack/list.json", R"({"items": {"type": "integer", "minimum": 0}})");
  const Json mixed = first_file(
      "[[files]]\nmatch = 'b.json'\nschema = 'list.json'\nseverity.'schema.minimum' = 'warning'",
      1);
  BOOST_TEST(listed(mixed["contract"]).starts_with("schema.further-faults "));
}

BOOST_AUTO_TEST_CASE(a_query_must_return_no_rows) {
  folder.write("data/a.csv",
               "Title\n\nid,paid,due,note\n1,5,5,\"two\nlines\"\n2,9,5,\n3,1,5,\n4,7,5,\n");
  const auto checked = [&](std::string_view name, std::string_view sql, int status) {
    return first_file(fmt::format("limits.max_findings = 2\n[[files]]\nmatch = '{}'\nsql = \"{}\"\n"
                                  "message = 'overpaid'\nseverity.'csv.title' = 'ignore'",
                                  name, sql),
                      status)["contract"];
  };
  for (const char* sql :
       {"SELECT * FROM data WHERE paid > due", "SELECT rowid, id FROM data WHERE paid > due"}) {
    const Json result = checked("a.csv", sql, 1);
    BOOST_TEST(listed(result) == "contract.sql@6 contract.sql@8");
    BOOST_TEST(result["findings"].items().at(0)["message"].text() == "overpaid");
  }
  BOOST_TEST(checked("a.csv", "SELECT id FROM data", 1)["finding_counts"]["error"].count() == 4);
  BOOST_TEST(checked("a.csv", "SELECT * FROM data WHERE paid > 9", 0)["valid"] == true);
  BOOST_TEST(checked("a.csv", "SELECT * FROM data WHERE lost > 9", 3)["valid"].is_null());
  make_database("data/b.db", "CREATE TABLE t(n); INSERT INTO t VALUES (1), (1)");
  BOOST_TEST(
      checked("b.db", "SELECT n, count(*) AS c FROM t GROUP BY n HAVING c > 1", 1)["findings"]
          .items()
          .at(0)["value"]
          .text() == "n=1, c=2");
}

BOOST_AUTO_TEST_CASE(the_policy_tests_masked_values_and_never_shows_them) {
  folder.write("data/a.csv", "id,email\n1,ann@a.example\n2,secret\n");
  make_database("data/a.db", "CREATE TABLE data(id, email); INSERT INTO data VALUES (2, 'secret')");
  folder.write("pack/emails.json", emails);
  const Arguments flags = with_policy(R"([[files]]
match = "a.*"
schema = "emails.json"
sql = "SELECT *, upper(email) AS loud FROM data WHERE email NOT LIKE '%@%'")");
  for (const char* name : {"a.csv", "a.db"}) {
    const Outcome outcome = inspect(name, flags);
    BOOST_TEST(outcome.json()["result"]["validation"]["contract"]["finding_counts"]["error"] == 2,
               outcome.out);
    BOOST_TEST(!(mentions(outcome.out, "secret") || mentions(outcome.out, "SECRET")), outcome.out);
  }
}

BOOST_AUTO_TEST_CASE(a_failing_query_does_not_quote_a_masked_value) {
  folder.write("data/a.csv", "id,email\n1,secret\n");
  const Outcome outcome = inspect("a.csv", with_policy(R"([[files]]
match = "a.csv"
sql = "SELECT json_extract('{}', email) FROM data")"));
  BOOST_TEST(mentions(outcome.out, "contract.not-applied"), outcome.out);
  BOOST_TEST(!mentions(outcome.out, "secret"), outcome.out);
}

BOOST_AUTO_TEST_CASE(a_file_with_no_record_does_not_pass_a_json_schema) {
  folder.write("pack/a.json", R"({"required": ["a"]})");
  folder.write("data/a.jsonl", "");
  BOOST_TEST(
      first_file("[[files]]\nmatch = '*'\nschema = 'a.json'", 3)["contract"]["valid"].is_null());
}

BOOST_AUTO_TEST_CASE(a_data_package_is_not_taken_for_a_schema_that_passes_all) {
  folder.write("a.csv", "id\n1\n");
  for (const char* schema : {R"({"resources": [{"schema": "b.json"}]})",
                             R"({"schema": {"fields": []}})", R"({"Fields": []})"}) {
    BOOST_TEST(run({"check", "a.csv", "--schema", folder.write("s.json", schema)}).status == 2);
  }
}

BOOST_AUTO_TEST_CASE(a_masked_key_is_no_rows_place) {
  make_database(
      "data/a.db",
      "CREATE TABLE a(phone INTEGER PRIMARY KEY, n); INSERT INTO a VALUES (5550123, 'x')");
  folder.write("pack/n.json",
               R"({"fields": [{"name": "phone"}, {"name": "n", "type": "integer"}]})");
  const Outcome outcome =
      inspect("a.db", with_policy("[[files]]\nmatch = 'a.db'\nschema = 'n.json'"));
  BOOST_TEST(listed(outcome.json()["result"]["validation"]["contract"]) == "table.type@1");
  BOOST_TEST(!mentions(outcome.out, "5550123"));
}

BOOST_AUTO_TEST_CASE(a_workbook_is_judged_by_sheet_and_row) {
  folder.write("data/a.xlsx", read_file("docs/examples/budget.xlsx"));
  folder.write("pack/b.json", R"({"fields": [{"name": "budget", "type": "integer",
    "constraints": {"maximum": 0}}], "fieldsMatch": "subset"})");
  const Json file = first_file("[[files]]\nmatch = 'a.xlsx'\nschema = 'b.json'\n"
                               "sql = 'SELECT * FROM data WHERE budget > 0'\n"
                               "severity.'xlsx.title' = 'warning'",
                               1);
  const Json::Array& findings = file["contract"]["findings"].items();
  const Json& by_query = findings.at(file["contract"]["finding_counts"]["error"].count() / 2);
  BOOST_TEST(file["contract"]["finding_counts"]["warning"].count() == 1);
  BOOST_TEST(by_query["code"].text() == "contract.sql");
  BOOST_TEST(by_query["member"].is_string());
  BOOST_TEST(by_query["member"] == findings.front()["member"]);
  BOOST_TEST(by_query["line"] == findings.front()["line"]);
}

BOOST_AUTO_TEST_CASE(a_callers_schema_cannot_test_a_masked_value) {
  folder.write("data/a.csv", "id,email\n1,secret\n");
  folder.write("data/a.jsonl", R"({"id": 1, "user": {"email": "secret"}})");
  folder.write("data/ids.csv", "id,n\nsecret,1\n");
  folder.write("data/a.xml", "<a><email>secret</email></a>");
  const auto judged = [&](const char* name, const char* schema_name, std::string_view schema) {
    return inspect(
        name, {},
        Json::object({{"schema_path", folder.write(fmt::format("data/{}", schema_name), schema)}}));
  };
  const std::pair<const char*, std::string_view> cases[] = {
      {"a.csv", emails},
      {"a.csv", R"({"fields": [{"name": "EMAIL", "constraints": {"pattern": "s.*"}}]})"},
      {"a.csv", R"({"fields": [{"name": "email"}], "primaryKey": "email"})"},
      {"a.csv",
       R"({"fields": [{"name": "email", "constraints": {"required": true}}], "missingValues": ["secret"]})"},
      {"a.jsonl", R"({"fields": [{"name": "user", "constraints": {"pattern": ".*secret.*"}}]})"},
      {"ids.csv",
       R"({"fields": [{"name": "id"}], "foreignKeys": [{"fields": "id", "reference": {"resource": "a.csv", "fields": "email"}}]})"},
  };
  for (const auto& [name, schema] : cases) {
    const Outcome outcome = judged(name, "s.json", schema);
    BOOST_TEST(mentions(outcome.out + outcome.err, "Refused:"), schema << outcome.out);
  }
  const Outcome by_xsd = judged("a.xml", "s.xsd", xsd(R"(<xs:element name="a"/>)"));
  BOOST_TEST(mentions(by_xsd.out + by_xsd.err, "Refused:"));
  BOOST_TEST(judged("a.csv", "s.json",
                    R"({"fields": [{"name": "email", "constraints": {"required": true}}]})")
                 .json()["result"]["validation"]["contract"]["valid"] == true);
}

BOOST_AUTO_TEST_SUITE_END()
