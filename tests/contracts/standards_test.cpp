// Contracts in other standards: ODCS, dbt and Data Packages.
#include "contracts/drop.hpp"

#include <filesystem>

using namespace assay;
using namespace assay::test;

namespace {

constexpr std::string_view odcs_head = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n";

constexpr std::string_view shop = R"(  - name: orders
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - name: buyer
        physicalName: client_id
        logicalType: integer
        relationships: [{to: clients.id}]
      - name: day
        logicalType: date
        required: true
        logicalTypeOptions: {format: dd.MM.yyyy, minimum: "2026-01-01"}
      - name: land
        logicalType: string
        quality:
          - {metric: nullValues, mustBeLessOrEqualTo: 25, unit: percent}
          - {metric: invalidValues, arguments: {validValues: [DE, FR]}, mustBe: 0, severity: warning}
    quality:
      - {metric: rowCount, mustBeGreaterThan: 2}
      - type: sql
        query: SELECT count(*) FROM {object} o JOIN clients c ON c.id = o.client_id WHERE c.closed
        mustBe: 0
  - name: clients
    properties: [{name: id, logicalType: integer, unique: true}, {name: closed}]
)";

struct Standards : Drop {
  Json under(std::string_view name, std::string_view yaml, int status, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"check", std::string(name), "--format", "json", "--schema",
                                 folder.write("contract.yaml", yaml)});
    const Outcome outcome = run(flags);
    BOOST_TEST_REQUIRE(outcome.status == status, outcome.out << outcome.err);
    return outcome.json()["validation"]["contract"];
  }

  void expect(const Arguments& command, int status, std::string_view words) const {
    const Outcome outcome = run(command);
    BOOST_TEST(outcome.status == status, outcome.out << outcome.err);
    BOOST_TEST(mentions(outcome.out + outcome.err, words), words << " in\n"
                                                                 << outcome.out << outcome.err);
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(standards, Standards)

BOOST_AUTO_TEST_CASE(an_odcs_contract_holds_cells_keys_metrics_and_queries) {
  const std::string yaml = fmt::format("{}{}", odcs_head, shop);
  const std::string header = "id,client_id,day,land\n";
  folder.write("clients.csv", "id,closed\n1,false\n2,true\n");
  folder.write("orders-10.csv",
               header +
                   "1,1,02.03.2026,DE\n2,1,13.03.2026,\n3,1,14.03.2026,NL\n4,1,15.03.2026,FR\n");
  const Json kept = under("orders-10.csv", yaml, 0);
  BOOST_TEST(listed(kept) == "table.required@3 table.enum@4");
  const Json& tests = kept["checks"].items().front()["tests"];
  BOOST_TEST(mentions(tests.dump(), R"("rows":4,"failing_rows":1,"passed":true)"), tests.dump());

  folder.write("orders-11.csv", header + "1,2,31.12.2025,\n1,9,2026-03-02,DE\n");
  BOOST_TEST(listed(under("orders-11.csv", yaml, 1)) ==
             "table.required@2 table.minimum@2 table.primary-key@3 table.foreign-key@3 "
             "table.type@3 contract.row-count contract.measure");
  folder.write("other.csv", header);
  expect({"check", "other.csv", "--schema", "contract.yaml"}, 2, "orders, clients");
}

BOOST_AUTO_TEST_CASE(a_database_is_held_to_every_table_of_a_contract) {
  make_database("shop.db", "CREATE TABLE log(a); CREATE TABLE clients(id, closed); INSERT INTO "
                           "clients VALUES (1,0),(1,0)");
  BOOST_TEST(listed(under("shop.db", fmt::format("{}{}", odcs_head, shop), 1)) ==
             "table.missing table.unique");
}

BOOST_AUTO_TEST_CASE(a_check_that_cannot_be_applied_is_named) {
  folder.write("a.csv", "id,n\n1,2\n");
  const Json odcs = under("a.csv", std::string(odcs_head) + R"(  - name: a
    properties:
      - {name: id, logicalType: integer, logicalTypeOptions: {multipleOf: 2}}
      - {name: n, quality: [{type: custom, engine: soda}]}
    quality: [{type: sql, query: "SELECT oracle_only(n) FROM a", mustBe: 0}]
)",
                          3);
  BOOST_TEST(listed(odcs) == "contract.unsupported contract.unsupported contract.not-applied");
  BOOST_TEST(mentions(odcs.dump(), "`multipleOf` of `id` (contract.yaml:6)"), odcs.dump());
  const Json dbt = under("a.csv", R"(models:
  - name: a
    columns:
      - {name: id, tests: [unique, is_even, {not_null: {config: {where: "n > 1"}}}]}
)",
                         3);
  BOOST_TEST(listed(dbt) == "contract.unsupported contract.unsupported");
  BOOST_TEST(mentions(dbt.dump(), "is_even"));
}

BOOST_AUTO_TEST_CASE(dbt_tests_apply_in_each_spelling) {
  constexpr std::string_view yaml = R"(version: 2
models:
  - name: orders
    data_tests:
      - dbt_utils.expression_is_true: {expression: "total >= 0"}
    columns:
      - {name: only_described, description: "{{ doc('x') }}"}
      - {name: id, tests: [unique, not_null]}
      - name: state
        data_tests:
          - accepted_values: {arguments: {values: [new, paid]}, config: {severity: warn}}
      - name: client
        tests:
          - relationships: {to: ref('clients'), field: id}
sources:
  - name: shop
    loaded_at_field: seen
    freshness: {error_after: {count: 2, period: day}}
    tables: [{name: clients}]
)";
  folder.write("clients.csv", "id,seen\n7,2020-01-01 10:00:00\n");
  folder.write("orders.csv", "id,state,client,total\n1,new,7,5\n");
  BOOST_TEST(listed(under("orders.csv", yaml, 0)) == "");
  folder.write("orders.csv", "id,state,client,total\n1,new,7,5\n1,lost,8,5\n,new,7,-1\n");
  BOOST_TEST(listed(under("orders.csv", yaml, 1)) ==
             "table.unique@3 table.foreign-key@3 table.required@4 contract.sql@4 table.enum@3");
  BOOST_TEST(listed(under("clients.csv", yaml, 1)) == "contract.freshness");
}

BOOST_AUTO_TEST_CASE(a_broken_contract_is_an_error_with_its_line) {
  folder.write("a.csv", "id\n1\n");
  const std::pair<std::string, const char*> cases[] = {
      {std::string(odcs_head) +
           "  - name: a\n    properties:\n      - name: id\n        logicalType: int\n",
       "c.yaml:7:"},
      {std::string(odcs_head) +
           "  - name: a\n    quality:\n      - metric: rowCount\n        mustBe: many\n",
       "c.yaml:7:"},
      {"models:\n  - name: a\n    columns:\n      - name: id\n        tests:\n          - "
       "accepted_values\n",
       "c.yaml:6:"},
      {"fields:\n  - name: id\n  - name: n\n    constraints:\n      pattern: '('\n", "c.yaml:5:"},
      {"resources:\n  - name: a\n    path: ../a.csv\n", "c.yaml:3:"}};
  for (const auto& [text, place] : cases) {
    expect({"check", "a.csv", "--schema", folder.write("c.yaml", text)}, 2, place);
  }
}

BOOST_AUTO_TEST_CASE(a_clients_contract_computes_on_no_masked_value) {
  folder.write("data/a.csv", "id,email\n1,ann@a.example\n");
  const std::string path = folder.write("data/c.yaml", std::string(odcs_head) + R"(  - name: a
    quality: [{type: sql, query: "SELECT count(*) FROM a WHERE email LIKE 'ann%'", mustBe: 0}]
)");
  const Outcome outcome =
      call("inspect_file", Json::object({{"path", "a.csv"}, {"schema_path", path}}),
           {"--root", folder.path("data")});
  BOOST_TEST(listed(outcome.json()["result"]["validation"]["contract"]) == "contract.not-applied");
  BOOST_TEST(mentions(outcome.out, "Refused"), outcome.out);
}

BOOST_AUTO_TEST_CASE(a_package_is_checked_whole) {
  folder.write("p/datapackage.json", R"({"resources": [
    {"name": "lands", "path": "ref/l.txt", "format": "csv", "encoding": "latin1", "bytes": 15,
     "dialect": {"delimiter": ";"}, "schema": "ref/lands.json"},
    {"name": "towns", "path": ["t1.csv", "t2.csv"],
     "schema": {"fields": [{"name": "town"}, {"name": "land"}], "primaryKey": "town",
       "foreignKeys": [{"fields": "land", "reference": {"resource": "lands", "fields": "code"}}]}}]})");
  folder.write("p/ref/lands.json",
               R"({"fields": [{"name": "code"}, {"name": "n", "type": "integer"}]})");
  folder.write("p/ref/l.txt", "code;n\n\xD6;1\nD;2\n");
  folder.write("p/t1.csv", "town,land\nWien,Ö\n");
  folder.write("p/t2.csv", "town,land\nBonn,D\n");
  const Arguments command{"check", "p/datapackage.json"};
  expect(command, 0, "Contracts: 3 kept");
  folder.write("p/t2.csv", "town,land\nWien,F\n");
  expect(command, 1, "and t1.csv has the same");
  expect(command, 1, "t2.csv:2:6: error[table.foreign-key]");
  folder.write("p/t2.csv", "town,land\n\nBonn,D\n,\n");
  expect(command, 1, "t2.csv: error[table.blank-row]");
  expect(command, 1, "t2.csv:4:1: error[table.blank-row]");
  folder.write("p/ref/l.txt", "code;n\nD;2\n");
  expect(command, 1, "datapackage.json:2: error[package.digest]");
  std::filesystem::remove(folder.path("p/t2.csv"));
  expect(command, 1, "datapackage.json:4: error[package.missing-file]");
}

BOOST_AUTO_TEST_CASE(a_drop_keeps_the_contract_drafted_from_it) {
  folder.write("drop/shops.csv", "Our shops\n\nid,floor\n1,3\n2,3\n");
  folder.write("drop/sales-1.csv", "id,shop_id,items\n1,1,2\n2,1,1\n");
  folder.write("drop/sales-2.csv", "id,shop_id,items\n3,2,1\n");
  folder.write("drop/manifest.json", R"({"week": 10})");
  const Outcome draft = run({"profile", "drop", "--format", "schema"});
  BOOST_TEST_REQUIRE(draft.status == 0, draft.err);
  const Json sales = draft.json()["resources"].items().front();
  BOOST_TEST(sales["path"].dump() == R"(["sales-1.csv","sales-2.csv"])");
  BOOST_TEST(sales["schema"]["foreignKeys"].dump() ==
             R"([{"fields":["shop_id"],"reference":{"resource":"shops","fields":["id"]}}])");
  expect({"check", folder.write("drop/datapackage.json", draft.out)}, 0, "Contracts: 3 kept");
  folder.write("next/shops-11.csv", "Our shops\n\nid,floor\n1,3\n");
  folder.write("next/sales-11.csv", "id,shop_id,items\n9,2,1\n");
  expect({"check", "next/sales-11.csv", "--schema", "drop/datapackage.json"}, 1,
         "table.foreign-key");
}

BOOST_AUTO_TEST_SUITE_END()
