// Table Schemas: checking against them, and drafting them.
#include "contracts/drop.hpp"

#include <random>
#include <set>

using namespace assay;
using namespace assay::test;

BOOST_FIXTURE_TEST_SUITE(table_schema, Drop)

BOOST_AUTO_TEST_CASE(cells_are_judged_as_written) {
  struct Case {
    const char* field;
    std::vector<std::string> good;
    std::vector<std::string> bad;
  };
  const Case cases[] = {
      {R"("type": "integer")",
       {"7", "-0", "+3", "007", "123456789012345678901234"},
       {"1.0", "1e3", "1,000", "n/a", "-"}},
      {R"("type": "number")",
       {"1.", ".5", "-1E+5", "NaN", "-INF"},
       {"1,5", "1e", ".", "0x10", "1e9999999999"}},
      {R"("type": "number", "decimalChar": ",", "groupChar": ".")",
       {"1.234,5", "1,5"},
       {"1.5", "1.2345", "1,2,3"}},
      {R"("type": "number", "bareNumber": false, "constraints": {"minimum": 0})",
       {"€5", "95%", "5 (net)"},
       {"$-5", "-$5", "(5)", "none"}},
      {R"("type": "number", "constraints": {"exclusiveMinimum": 0.1, "maximum": "9007199254740992"})",
       {"0.10000000000000000001", "9007199254740992"},
       {"0.10", "9007199254740993", "INF"}},
      {R"("type": "integer", "constraints": {"enum": [1, "02", 30]})", {"01", "2", "30"}, {"3"}},
      {R"("type": "boolean")", {"true", "FALSE", "1"}, {"yes", "tRUE"}},
      {R"("type": "boolean", "trueValues": ["ja"], "constraints": {"enum": [true]})",
       {"ja"},
       {"true", "false"}},
      {R"("type": "date")",
       {"2024-02-29"},
       {"2026-02-29", "2026-3-2", "02/03/2026", "2026-03-02 00:00:00"}},
      {R"("type": "date", "format": "%d/%m/%Y", "constraints": {"minimum": "2026-03-02", "maximum": "31/12/2026"})",
       {"2/3/2026"},
       {"01/03/2026", "03/13/2026", "02/03/26", "1/1/2027"}},
      {R"("type": "date", "format": "any")", {"2 March 2026", "12/31/2026"}, {"31/31/2026"}},
      {R"("type": "datetime", "constraints": {"maximum": "2026-03-02T10:00:00Z"})",
       {"2026-03-02T11:00:00+01:00", "2026-03-02 09:59:59.999"},
       {"2026-03-02T10:00:00.000000001", "2026-03-02T09:30:00-01:00", "2026-03-02"}},
      {R"("type": "time", "format": "%I:%M %p", "constraints": {"maximum": "12:00:00"})",
       {"12:30 AM", "12:00 pm"},
       {"1:00 PM", "13:00 AM"}},
      {R"("type": "year")", {"2026"}, {"26", "2026.0"}},
      {R"("type": "yearmonth")", {"2026-03"}, {"2026-13", "2026-3"}},
      {R"("type": "duration")", {"P1Y2D", "PT0.5S"}, {"P", "P1DT", "1 day"}},
      {R"("type": "geopoint")", {"13.4, 52.5"}, {"52.5, 113.4", "1"}},
      {R"("type": "array", "constraints": {"minLength": 2})", {"[1, 2]"}, {"[1]", "{}", "[1,"}},
      {R"("type": "string", "format": "uuid")", {"123e4567-e89b-42d3-a456-426614174000"}, {"123"}},
      {R"("type": "string", "constraints": {"minLength": 2, "maxLength": 3})",
       {"äöü"},
       {"ä", "abcd"}},
      {R"("type": "string", "constraints": {"pattern": "a|b\\d"})", {"a", "b1"}, {"ab1", "b12"}},
      {R"("type": "integer", "missingValues": ["NA"])", {"NA"}, {""}},
      {R"("constraints": {"required": true})", {"n/a"}, {""}},
  };
  for (const auto& [field, good, bad] : cases) {
    std::string text = "key;value\n";
    std::vector<uint64_t> expected;
    for (const auto* cells : {&good, &bad}) {
      for (const std::string& cell : *cells) {
        text += fmt::format("row;{}\n", cell);
      }
    }
    for (size_t index = 0; index < bad.size(); ++index) {
      expected.push_back(good.size() + index + 2);
    }
    folder.write("a.csv", text);
    const Json result = contract(
        "a.csv",
        fmt::format(R"({{"fields": [{{"name": "key"}}, {{"name": "value", {}}}]}})", field),
        {"--delimiter", ";", "--header-row", "1"});
    std::vector<uint64_t> lines;
    for (const Json& finding : result["findings"].items()) {
      lines.push_back(finding["line"].count());
    }
    BOOST_TEST(lines == expected, field << ": " << listed(result));
  }
}

BOOST_AUTO_TEST_CASE(columns_are_matched_by_name) {
  constexpr std::string_view fields =
      R"("fields": [{"name": "id", "type": "integer"}, {"name": "total", "type": "number"}])";
  const auto judged = [&](std::string_view text, std::string_view more = "") {
    folder.write("a.csv", text);
    return contract("a.csv", fmt::format("{{{}{}}}", fields, more));
  };
  for (const char* text : {"id,total\n1,2.5\n", "\xEF\xBB\xBFTotal ; ID\r\n2.5;1\r\n"}) {
    const Json result = judged(text);
    BOOST_TEST(result["valid"] == true);
    BOOST_TEST(listed(result) == "");
  }
  const Json renamed = judged("id,totals\n1,2\n");
  BOOST_TEST(listed(renamed) == "table.missing-column table.extra-column");
  BOOST_TEST(mentions(renamed["findings"].items().front()["help"].text(), "`totals`"));
  BOOST_TEST(judged("id,total,note\n1,2,a\n")["valid"] == true);
  BOOST_TEST(judged("id,total,note\n1,2,a\n", R"(, "fieldsMatch": "equal")")["valid"] == false);
  BOOST_TEST(judged("id,total,total\n1,2,x\n")["valid"] == false);
  BOOST_TEST(judged("")["valid"] == false);
  // The long row was not judged, so the others cannot earn a pass.
  BOOST_TEST(judged("id,total\n1,2\n2,3\n3,1,250\n4,5\n")["valid"].is_null());
}

BOOST_AUTO_TEST_CASE(keys_compare_values) {
  folder.write("people.jsonl", "{\"id\": 1.0}\n{\"id\": \"02\"}\n");
  folder.write("a.csv", "id,part,owner,parent\n1,a,1,\n01,b,2,1\n1.0,a,3,\n,a,,7\n");
  constexpr std::string_view schema = R"({{
    "fields": [{{"name": "id", "type": "number"}}, {{"name": "part"}},
               {{"name": "owner", "type": "integer"}}, {{"name": "parent", "type": "integer"}}],
    "primaryKey": ["id", "part"],
    "foreignKeys": [{{"fields": "owner", "reference": {{"resource": "{}", "fields": "id"}}}},
                    {{"fields": "parent", "reference": {{"fields": "owner"}}}}]}})";
  const Json result = contract("a.csv", fmt::format(schema, "people"));
  BOOST_TEST(listed(result) ==
             "table.primary-key@4 table.foreign-key@4 table.required@5 table.foreign-key@5");
  BOOST_TEST(result["checks"].items().front()["failing_rows"].count() == 2);
  BOOST_TEST(mentions(listed(contract("a.csv", fmt::format(schema, "../people"))),
                      "table.missing-reference"));
}

BOOST_AUTO_TEST_CASE(every_failing_row_of_a_split_file_is_counted) {
  std::mt19937 random(6);
  std::string text = "id,amount\n";
  std::set<uint32_t> seen;
  uint64_t faults = 0;
  uint64_t failing_rows = 0;
  uint64_t first_line = 0;
  for (uint64_t line = 2; line < 200000; ++line) {
    const uint32_t id = random() % 5000000;
    const int amount = static_cast<int>(random() % 1000) - 10;
    const int failed = (seen.insert(id).second ? 0 : 1) + (amount < 0 ? 1 : 0);
    faults += failed;
    failing_rows += failed > 0 ? 1 : 0;
    first_line = first_line == 0 && failed > 0 ? line : first_line;
    text += fmt::format("{},{}\n", id, amount);
  }
  folder.write("a.csv", text);
  const Json result = contract("a.csv", R"({"fields": [
    {"name": "id", "type": "integer", "constraints": {"unique": true}},
    {"name": "amount", "type": "integer", "constraints": {"minimum": 0}}]})");
  BOOST_TEST(result["finding_counts"]["error"].count() == faults);
  BOOST_TEST(result["checks"].items().front()["failing_rows"].count() == failing_rows);
  BOOST_TEST(result["findings"].items().size() == 100);
  BOOST_TEST(result["findings"].items().front()["line"].count() == first_line);
  BOOST_TEST(mentions(listed(result), "table.unique"));
}

BOOST_AUTO_TEST_CASE(a_database_is_judged_by_table) {
  make_database("a.db", R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY); INSERT INTO people VALUES (1);
    CREATE TABLE orders(id INTEGER PRIMARY KEY, total, person);
    INSERT INTO orders VALUES (-5, 'lots', 1), (0, 2.5, 1), (40, x'00', 2);
    CREATE VIEW recent AS SELECT * FROM orders WHERE id >= 0;)");
  constexpr std::string_view schema = R"({"fields": [{"name": "id"},
    {"name": "total", "type": "number"}, {"name": "person", "type": "integer"}],
    "foreignKeys": [{"fields": "person", "reference": {"resource": "people", "fields": "id"}}]})";
  const Json result = contract("a.db", schema, {"--table", "orders"});
  BOOST_TEST(listed(result) == "table.type table.foreign-key table.type");
  const Json& first = result["findings"].items().at(0);
  BOOST_TEST(first["member"].text() == "orders");
  BOOST_TEST(first["rowid"].integer() == -5);
  BOOST_TEST(first["value"].text() == "lots");
  BOOST_TEST(listed(contract("a.db", schema, {"--table", "recent"})) ==
             "table.foreign-key@2 table.type@2");
  BOOST_TEST(listed(contract("a.db", schema, {"--table", "order"})) == "table.missing");
  BOOST_TEST(
      mentions(run({"check", "a.db", "--schema", "table.schema.json"}).err, "several tables"));
}

BOOST_AUTO_TEST_CASE(a_mistake_in_a_schema_is_named) {
  folder.write("a.csv", "a\n1\n");
  const std::pair<const char*, const char*> cases[] = {
      {R"({"fields": []})", "at least one"},
      {R"({"fields": [{"name": "a", "type": "int"}]})", "field `a`: the type `int`"},
      {R"({"fields": [{"name": "a", "required": true}]})", "inside `constraints`"},
      {R"({"fields": [{"name": "a", "constraint": {}}]})", "`constraints`?"},
      {R"({"fields": [{"name": "a", "constraints": {"min": 1}}]})", "`min` is not one of"},
      {R"({"fields": [{"name": "a", "constraints": {"minimum": 1}}]})", "needs a `type`"},
      {R"({"fields": [{"name": "a", "constraints": {"pattern": "a)|(b"}}]})", "pattern"},
      {R"({"fields": [{"name": "a", "type": "date", "format": "YYYY-MM-DD"}]})", "%d/%m/%Y"},
      {R"({"fields": [{"name": "a", "type": "year", "constraints": {"enum": ["x"]}}]})", "`enum`"},
      {R"({"fields": [{"name": "a"}], "primary_key": "a"})", "`primaryKey`?"},
      {R"({"fields": [{"name": "a"}], "primaryKey": "b"})", "not in `fields`"},
  };
  for (const auto& [schema, words] : cases) {
    const Outcome outcome = run({"check", "a.csv", "--schema", folder.write("s.json", schema)});
    BOOST_TEST(outcome.status == 2);
    BOOST_TEST(mentions(outcome.err, words), outcome.err);
  }
}

BOOST_AUTO_TEST_CASE(a_draft_fits_its_data_and_catches_the_next_files_faults) {
  std::string text = "order_id;zip;total;day;status;email\n";
  for (int row = 0; row < 60; ++row) {
    text += fmt::format("{};0{};{};{}.03.2026;{};secret@a.example\n", row, 1000 + row,
                        row == 9 ? "n/a" : "1.234,5", row % 28 + 1, row % 2 == 0 ? "paid" : "sent");
  }
  folder.write("a.csv", text);
  const Outcome draft = run({"profile", "a.csv", "--format", "schema"});
  BOOST_TEST(!mentions(draft.out, "secret"));
  const Json fields = draft.json()["fields"];
  BOOST_TEST(fields.items().at(1)["type"].text() == "string");
  BOOST_TEST(!fields.items().at(5).has("constraints"));
  BOOST_TEST(listed(contract("a.csv", draft.out)) == "");
  folder.write("a.csv", text + "59;;-1;2026-03-02;lost;\n");
  BOOST_TEST(listed(contract("a.csv", draft.out)) ==
             "table.primary-key@62 table.required@62 table.minimum@62 table.type@62 table.enum@62");

  folder.write("b.csv", "day,n\n03/04/2026,1\n05/06/2026,2\n");
  const auto day = [&](Arguments flags) {
    flags.insert(flags.begin(), {"profile", "b.csv", "--format", "schema"});
    return run(flags).json()["fields"].items().at(0);
  };
  BOOST_TEST(mentions(day({})["description"].text(), "%m/%d/%Y"));
  BOOST_TEST(day({"--date-order", "mdy"})["format"].text() == "%m/%d/%Y");
}

BOOST_AUTO_TEST_SUITE_END()
