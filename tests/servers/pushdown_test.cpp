// The same rows, in a table of PostgreSQL and in a CSV file, must get the same answers.
#include "base/text.hpp"
#include "support/postgres.hpp"
#include "support/session.hpp"

#include <fmt/core.h>

#include <cmath>

using namespace assay;
using namespace assay::test;

namespace {

constexpr const char* tables = R"sql(
CREATE TABLE customers AS SELECT n AS id, 'user' || n || '@example.com' AS email
FROM generate_series(1, 40) n;

CREATE TABLE orders AS SELECT
  CASE WHEN n = 300 THEN 7 ELSE n END AS id,
  nullif(n * n % 47, 4) AS customer,
  (n * n % 1009 / 10.0 - 6)::numeric(8, 2) AS price,
  trim_scale(n % 121 / 10.0) AS weight,
  (n % 61 / 10.0)::real AS share,
  sqrt(n % 400) AS score,
  n % 3 = 0 AS paid,
  DATE '2026-01-01' + n * n % 200 AS ordered,
  TIMESTAMP '2026-03-01 08:30:00' + n * INTERVAL '7 hours' AS packed,
  (ARRAY['new', 'new', 'new', 'sent', 'sent', 'lost', 'Übrig', NULL])[1 + n % 8] AS status,
  CASE WHEN n % 50 = 0 THEN 'k-' ELSE 'K-' END || 1000 + n % 90 AS sku,
  'user' || n % 40 || '@example.com' AS email,
  CASE WHEN n % 5 = 0 THEN 'ask ann' || n % 2 || '@example.com first' ELSE 'box ' || n % 7 END AS note
FROM generate_series(1, 500) n;

CREATE TABLE texts AS SELECT n AS id,
  (ARRAY['1', '01', '1.0', '-5', '1e2', ' 7', 'x', 'NA', '12345678901234567890123', '1,000', NULL])[1 + n % 11] AS figure,
  (ARRAY['2026-02-28', '2026-02-29', '2024-02-29', '2026-2-3', '28/02/2026', '1900-02-29', NULL])[1 + n % 7] AS day,
  (ARRAY['2026-01-01T10:00:00Z', '2026-01-01 10:00:00', '2026-01-01T12:00:00+02:00', '2026-01-01T25:00:00Z'])[1 + n % 4] AS moment,
  (ARRAY['true', 'FALSE', '1', 'yes', 'no'])[1 + n % 5] AS flag,
  (ARRAY['a''b', 'a\b', E'a\nb', 'añb', 'a.b', 'ab', 'a%b', 'a😀b', 'x@y.org'])[1 + n % 9] AS word
FROM generate_series(1, 900) n;

CREATE VIEW large AS SELECT n AS id, n % 4 AS kind FROM generate_series(1, 1100000) n;
)sql";

struct Shop {
  Shop() {
    server.sql(tables);
    for (const char* table : {"customers", "orders", "texts"}) {
      const std::string columns = table == std::string("orders")
                                      ? "id, customer, price, weight, share, score, paid::text, "
                                        "ordered, packed, status, sku, email, note"
                                      : "*";
      folder.write(
          fmt::format("{}.csv", table),
          server.sql(fmt::format("COPY (SELECT {} FROM {}) TO STDOUT CSV HEADER", columns, table)) +
              '\n');
    }
    write_policy("");
  }

  void write_policy(const std::string& rules, const std::string& granted = R"(["*"])") const {
    folder.write("policy.toml", "version = 2\n" + server.connection("warehouse", granted) + rules);
  }

  Outcome run(Arguments arguments) const {
    arguments.insert(arguments.end(), {"--policy", folder.path("policy.toml")});
    return test::assay(arguments,
                       {.environment = Postgres::environment(), .directory = folder.path()});
  }

  Json json(Arguments arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Outcome outcome = run(arguments);
    BOOST_TEST_REQUIRE(outcome.status != 2, outcome.err << outcome.out);
    return outcome.json();
  }

  Session serve() const {
    return Session({"--policy", folder.path("policy.toml"), "--root", folder.path()},
                   Postgres::environment());
  }

  Postgres server;
  Folder folder;
};

const Shop& shop() {
  static const Shop only;
  only.write_policy("");
  return only;
}

Json counts_of(const Json& top_values) {
  Json counts = Json::array();
  for (const Json& top : top_values.items()) {
    counts.push(top["count"]);
  }
  return counts;
}

void require_same_figures(const Json& table, const Json& file) {
  BOOST_TEST(table["row_count"] == file["row_count"]);
  BOOST_TEST_REQUIRE(table["columns"].items().size() == file["columns"].items().size(), table);
  for (size_t index = 0; const Json& expected : file["columns"].items()) {
    const Json& column = table["columns"].items()[index++];
    BOOST_TEST_CONTEXT(expected["name"].text()) {
      for (const char* key : {"name", "type", "masked", "null_count", "null_pct", "distinct", "min",
                              "max", "odd_count", "quantiles", "histogram"}) {
        BOOST_TEST(column[key].dump() == expected[key].dump(),
                   key << ": " << column[key] << " != " << expected[key]);
      }
      BOOST_TEST(std::abs(column["mean"].real() - expected["mean"].real()) < 1e-9);
      // Of equally frequent values, a file lists the earlier and a server the smaller.
      BOOST_TEST(counts_of(column["top_values"]) == counts_of(expected["top_values"]));
    }
  }
}

// Each test's outcome, and the number of findings of each kind.
Json verdicts_of(const Json& checked) {
  const Json& contract = checked["validation"]["contract"];
  Json verdicts =
      Json::object({{"valid", contract["valid"]}, {"counts", contract["finding_counts"]}});
  for (const Json& check : contract["checks"].items()) {
    verdicts.slot("tests").push(check["tests"]);
    verdicts.slot("failing_rows").push(check["failing_rows"]);
  }
  return verdicts;
}

// Returns the number of errors.
uint64_t require_same_verdicts(const std::string& table, const std::string& schema,
                               const std::string& name = "schema.json") {
  const Shop& both = shop();
  both.folder.write(name, schema);
  const Json on_server = both.json({"check", "warehouse:" + table, "--schema", name});
  const Json in_file = both.json({"check", table + ".csv", "--schema", name});
  BOOST_TEST(verdicts_of(on_server) == verdicts_of(in_file), schema << "\n"
                                                                    << on_server << "\n"
                                                                    << verdicts_of(in_file));
  return in_file["validation"]["contract"]["finding_counts"]["error"].count();
}

std::string with_fields(const std::string& fields, const std::string& more = "") {
  return fmt::format(R"({{"fieldsMatch": "subset", "fields": [{}]{}}})", fields, more);
}

} // namespace

BOOST_AUTO_TEST_CASE(a_profile_has_the_figures_of_a_file) {
  const Json table = shop().json({"profile", "warehouse:orders", "--no-mask"});
  require_same_figures(table, shop().json({"profile", "orders.csv", "--no-mask"}));
  BOOST_TEST(!mentions(table.dump(), "approximate"));
}

BOOST_AUTO_TEST_CASE(a_profile_has_the_masks_of_a_file) {
  Session session = shop().serve();
  const Json table =
      session.call("profile_table", Json::object({{"source", "warehouse"}, {"table", "orders"}}));
  const Json file = session.call("profile_table", Json::object({{"source", "orders"}}));
  require_same_figures(table, file);
  BOOST_TEST(!mentions(table.dump(), "example.com"));
  BOOST_TEST(table["reading"].items().at(0)["masked_spans"] ==
             file["reading"].items().at(0)["masked_spans"]);
}

BOOST_AUTO_TEST_CASE(a_profile_takes_every_type) {
  shop().server.sql(R"(
    CREATE TABLE kinds (big bigint, odd float8, day date, at timestamptz, doc jsonb, raw bytea,
                        code char(4), list int[], clock time, nothing int, "a ""b" numeric);
    INSERT INTO kinds VALUES
      (9223372036854775807, 'NaN', 'infinity', '2026-01-01 01:00+02', '{"a": 1}', 'ann@example.com', 'x', '{1}', '10:00', NULL, 'NaN'),
      (9223372036854775807, 1e300, '2026-01-01', '2026-01-02 00:00+00', '{"a": 3}', NULL, 'x ', '{2}', '09:00', NULL, 2),
      (-1, 1, '2026-01-03', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 4);
    CREATE TABLE no_rows AS SELECT * FROM kinds LIMIT 0)");
  const Json::Array columns = shop().json({"profile", "warehouse:kinds"})["columns"].items();
  BOOST_TEST(columns.at(0)["max"] == Json(INT64_MAX));
  BOOST_TEST(columns.at(1)["max"].real() == 1e300);
  BOOST_TEST(columns.at(1)["odd_count"].count() == 1U);
  BOOST_TEST(columns.at(2)["quantiles"]["p50"].text() == "2026-01-02");
  BOOST_TEST(columns.at(3)["min"].text() == "2025-12-31 23:00:00Z");
  BOOST_TEST(columns.at(4)["keys"].items().at(0)["mean"].real() == 2);
  BOOST_TEST(columns.at(5)["top_values"].items().empty());
  BOOST_TEST(columns.at(6)["distinct"].count() == 1U);
  BOOST_TEST(columns.at(8)["min"].text() == "09:00:00");
  BOOST_TEST(columns.at(9)["null_count"].count() == 3U);
  BOOST_TEST(columns.at(10)["mean"].real() == 3);
  BOOST_TEST(shop().json({"profile", "warehouse:no_rows"})["row_count"] == Json(0));
}

BOOST_AUTO_TEST_CASE(a_large_profile_says_what_is_approximate) {
  const Json profile = shop().json({"profile", "warehouse:large"});
  const Json& id = profile["columns"].items().at(0);
  BOOST_TEST(id["approximate"] == Json::array({"distinct", "top_values", "quantiles"}));
  BOOST_TEST(id["distinct"].real() == 1.1e6, boost::test_tools::tolerance(0.05));
  BOOST_TEST(id["quantiles"]["p50"].real() == 5.5e5, boost::test_tools::tolerance(0.05));
  BOOST_TEST(id["mean"].real() == 550000.5);
  BOOST_TEST(id["histogram"]["counts"].items().at(0).count() == 91667U);
  BOOST_TEST(!profile["columns"].items().at(1).has("approximate"));
  BOOST_TEST(profile["reading"].items().at(0)["warnings"].items().at(0)["code"].text() ==
             "table.approximate");
}

BOOST_AUTO_TEST_CASE(typed_columns_get_the_verdicts_of_a_file) {
  for (
      const char* fields :
      {R"({"name": "id", "type": "integer", "constraints": {"unique": true}})",
       R"({"name": "customer", "type": "integer", "constraints": {"required": true, "minimum": 1, "exclusiveMaximum": 42}},
              {"name": "price", "type": "number", "constraints": {"exclusiveMinimum": 0, "maximum": 90.1}},
              {"name": "weight", "type": "integer"},
              {"name": "share", "type": "number", "constraints": {"maximum": 5.9, "minimum": 0.1}},
              {"name": "score", "type": "number", "constraints": {"enum": [0, 1, 2]}})",
       R"({"name": "customer", "type": "string", "constraints": {"pattern": "[0-9]"}},
              {"name": "price", "type": "string", "constraints": {"maxLength": 4}},
              {"name": "paid", "type": "boolean", "constraints": {"enum": [true]}},
              {"name": "ordered", "type": "date", "constraints": {"minimum": "2026-02-01"}},
              {"name": "packed", "type": "datetime", "constraints": {"maximum": "2026-06-01T00:00:00"}})",
       R"({"name": "status", "constraints": {"required": true, "enum": ["new", "sent", "Übrig"], "maxLength": 4}},
              {"name": "sku", "constraints": {"pattern": "K-\\d{4}"}},
              {"name": "email", "type": "string", "format": "email", "constraints": {"minLength": 18}},
              {"name": "absent"})"}) {
    BOOST_TEST(require_same_verdicts("orders", with_fields(fields)) > 0U);
  }
  BOOST_TEST(require_same_verdicts("customers", R"({"primaryKey": "id", "fields": [
      {"name": "id", "type": "integer"}, {"name": "email", "type": "string", "format": "email"}]})") ==
             0U);
}

BOOST_AUTO_TEST_CASE(texts_get_the_verdicts_of_a_file) {
  for (
      const char* fields : {
          R"({"name": "figure", "type": "integer", "constraints": {"minimum": 0}},
              {"name": "day", "type": "date", "constraints": {"minimum": "2025-01-01"}},
              {"name": "moment", "type": "datetime"}, {"name": "flag", "type": "boolean"},
              {"name": "word", "constraints": {"pattern": "a.b", "maxLength": 3}})",
          R"({"name": "figure", "type": "number", "groupChar": ",", "missingValues": ["", "NA"], "constraints": {"required": true, "maximum": 100}},
              {"name": "day", "type": "date", "format": "%d/%m/%Y"},
              {"name": "flag", "type": "boolean", "trueValues": ["yes"], "falseValues": ["no"]},
              {"name": "word", "constraints": {"enum": ["a'b", "a\\b", "añb"], "pattern": "(?=a)\\w+"}})",
          R"({"name": "figure", "type": "number", "constraints": {"unique": true}})",
          R"({"name": "moment", "type": "datetime", "constraints": {"unique": true}})",
          R"({"name": "word", "type": "string", "format": "email"})"}) {
    BOOST_TEST(require_same_verdicts("texts", with_fields(fields)) > 0U);
  }
}

BOOST_AUTO_TEST_CASE(arrays_and_documents_are_json) {
  const Shop& both = shop();
  both.server.sql(R"(CREATE TABLE nested (id int PRIMARY KEY, tags int[], doc jsonb);
                     INSERT INTO nested VALUES (1, '{1, 2}', '{}'), (2, '{}', '[1]'))");
  both.folder.write("schema.json", with_fields(R"({"name": "doc", "type": "object"},
      {"name": "tags", "type": "array", "constraints": {"maxLength": 2}})"));
  const Outcome outcome = both.run({"check", "warehouse:nested", "--schema", "schema.json"});
  BOOST_TEST(outcome.out.starts_with("warehouse:nested: error[table.type]: id 2: `doc`"),
             outcome.out);
  BOOST_TEST(mentions(outcome.out, "(1 error; 1 of 2 rows failed)"), outcome.out);
  BOOST_TEST(both.run({"check", "warehouse:orders", "--table", "nested", "--schema", "schema.json"})
                 .status == 2);
}

BOOST_AUTO_TEST_CASE(keys_get_the_verdicts_of_a_file) {
  const std::string to_customers =
      R"(, "foreignKeys": [{{"fields": "{}", "reference": {{"resource": "customers", "fields": "{}"}}}}])";
  const auto refers = [&](const char* field, const char* to) {
    return fmt::format(fmt::runtime(to_customers), field, to);
  };
  BOOST_TEST(require_same_verdicts("orders", with_fields(R"({"name": "customer", "type": "integer"},
      {"name": "status", "constraints": {"required": true}})",
                                                         refers("customer", "id"))) > 0U);
  BOOST_TEST(require_same_verdicts(
                 "orders", with_fields(R"({"name": "email"})", refers("email", "email"))) > 0U);
  BOOST_TEST(require_same_verdicts("texts", with_fields(R"({"name": "figure", "type": "number"})",
                                                        refers("figure", "id"))) > 0U);
  BOOST_TEST(
      require_same_verdicts("orders", with_fields(R"({"name": "customer", "type": "integer"},
      {"name": "sku"})",
                                                  R"(, "primaryKey": ["customer", "sku"])")) > 0U);
}

BOOST_AUTO_TEST_CASE(other_standards_get_the_verdicts_of_a_file) {
  const char* dbt = R"yaml(
version: 2
models:
  - name: orders
    columns:
      - {name: status, data_tests: [not_null, {accepted_values: {values: [new, sent]}}]}
      - {name: customer, data_tests: [{relationships: {to: "ref('customers')", field: id}}]}
)yaml";
  BOOST_TEST(require_same_verdicts("orders", dbt, "dbt.yml") > 0U);
  const char* odcs = R"(
apiVersion: v3.0.2
kind: DataContract
id: shop
version: 1.0.0
status: active
schema:
  - name: customers
    quality: [{rule: rowCount, mustBeGreaterThan: 100}]
    properties:
      - {name: id, logicalType: integer, primaryKey: true, logicalTypeOptions: {maximum: 30}}
      - {name: email, logicalType: string, required: true}
)";
  BOOST_TEST(require_same_verdicts("customers", odcs, "shop.odcs.yaml") == 11U);
}

BOOST_AUTO_TEST_CASE(a_policys_rules_bind_a_connection) {
  const Shop& both = shop();
  const Outcome unbound = both.run({"check", "warehouse"});
  BOOST_TEST(unbound.status == 2);
  BOOST_TEST(mentions(unbound.err, "no contract binds it"), unbound.err);

  both.write_policy(R"(
[[files]]
match = "warehouse"
table = "orders"
min_rows = 501
freshness = { column = "ordered", max_age = "2 days" }
sql = "SELECT id, email FROM orders WHERE price > 10;"

[[files]]
match = "warehouse"
table = "customers"
max_rows = 40
)");
  const Json contract = both.json({"check", "warehouse"})["validation"]["contract"];
  const uint64_t dear = std::stoul(both.server.sql("SELECT count(*) FROM orders WHERE price > 10"));
  BOOST_TEST(contract["finding_counts"]["error"].count() == dear + 2, contract);
  BOOST_TEST(contract["finding_counts"]["unchecked"].count() == 0U);
  BOOST_TEST(both.run({"check", "warehouse:customers"}).status == 0);
  const Json shown =
      both.serve().call("inspect_file", Json::object({{"path", "warehouse"}}))["result"];
  BOOST_TEST(shown["validation"]["contract"]["finding_counts"] == contract["finding_counts"],
             shown);
  BOOST_TEST(!mentions(shown.dump(), "example.com"));
  BOOST_TEST(!mentions(both.run({"scan", "."}).out, "warehouse"));

  both.write_policy("[[files]]\nmatch = 'warehouse:orders'\nmin_rows = 1\n");
  BOOST_TEST(mentions(both.run({"check", "warehouse"}).err, "name alone"));
}

BOOST_AUTO_TEST_CASE(a_clients_schema_tests_nothing_masked_or_ungranted) {
  const Shop& both = shop();
  both.write_policy("", R"(["orders"])");
  Session session = both.serve();
  const auto inspect = [&](const std::string& schema) {
    return session
        .call("inspect_file",
              Json::object(
                  {{"path", "warehouse"}, {"schema_path", both.folder.write("own.json", schema)}}))
        .dump();
  };
  for (const char* column : {"email", "note"}) {
    const std::string refusal = inspect(with_fields(
        fmt::format(R"({{"name": "{}", "constraints": {{"pattern": "a.*"}}}})", column)));
    BOOST_TEST(mentions(refusal, "Refused"), refusal);
  }
  const std::string missing = inspect(with_fields(
      R"({"name": "customer"})",
      R"(, "foreignKeys": [{"fields": "customer", "reference": {"resource": "customers", "fields": "id"}}])"));
  BOOST_TEST(mentions(missing, "table.missing-reference"), missing);
}

BOOST_AUTO_TEST_CASE(a_baseline_finds_the_drift_that_it_finds_in_a_file) {
  const Shop& both = shop();
  both.write_policy("", R"(["sales"])");
  const auto change = [&](const std::string& sql) {
    both.server.sql(sql);
    both.folder.write("drop/sales.csv", both.server.sql("COPY sales TO STDOUT CSV HEADER") + '\n');
  };
  const auto verify = [&](const std::string& subject) {
    return both.json({"baseline", "verify", subject, "--file", subject + ".json", "--drift"});
  };
  change("CREATE TABLE sales AS SELECT id, price, ordered, status, email, note FROM orders");
  for (const std::string subject : {"warehouse", "drop"}) {
    both.json({"baseline", "save", subject, "--file", subject + ".json"});
  }
  BOOST_TEST(!mentions(read_file(both.folder.path("warehouse.json")), "example.com"));
  BOOST_TEST(verify("warehouse")["summary"]["unchanged"].count() == 1U);

  change("UPDATE sales SET price = price * 100, ordered = ordered + 2000, email = NULL, status = "
         "replace(status, 'sent', 'new'); DELETE FROM sales WHERE id > 200");
  const auto drifted = [&](const std::string& subject) {
    const std::string message = verify(subject)["changes"].items().at(0)["message"].text();
    return message.substr(message.find(':'));
  };
  BOOST_TEST(drifted("warehouse") == drifted("drop"));
  BOOST_TEST(mentions(drifted("warehouse"), "the mean of price"));

  both.server.sql("DROP TABLE sales");
  BOOST_TEST(verify("warehouse")["summary"]["missing"].count() == 1U);
}

BOOST_AUTO_TEST_CASE(a_statement_that_fails_gives_no_verdict) {
  const Shop& both = shop();
  both.server.sql(
      "CREATE VIEW failing AS SELECT 1 / (20000 - n) AS id FROM generate_series(1, 20000) n");
  both.folder.write(
      "schema.json",
      with_fields(R"({"name": "id", "type": "integer", "constraints": {"minimum": 0}})"));
  BOOST_TEST(both.run({"check", "warehouse:failing", "--schema", "schema.json"}).status == 2);
  BOOST_TEST(both.run({"profile", "warehouse:failing"}).status == 2);
}
