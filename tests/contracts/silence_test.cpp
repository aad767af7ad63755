// Rules that would pass a file without testing it must say so.
#include "base/text.hpp"
#include "contracts/codes.hpp"
#include "contracts/drop.hpp"

#include <set>

using namespace assay;
using namespace assay::test;

namespace {

struct Silence : Drop {
  Outcome with_severity(std::string_view code, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"policy", "check"});
    return run(
        with_policy(fmt::format("[[files]]\nmatch = '*'\nseverity.'{}' = 'error'", code), flags));
  }

  void expect(const char* name, std::string_view condition, int status) const {
    const Outcome outcome = run(with_policy(
        fmt::format("[[files]]\nmatch = '*'\nsql = \"SELECT * FROM data WHERE {}\"", condition),
        {"check", name}));
    BOOST_TEST(outcome.status == status, name << ": " << condition << "\n"
                                              << outcome.out << outcome.err);
    BOOST_TEST(!mentions(outcome.out, "not-applied"), outcome.out);
  }
};

std::string family_of(const std::string& code) { return code.substr(0, code.find('.')); }

// Each string of the form "family.kind" in the sources below a folder, outside a manifest's list.
std::set<std::string> written_codes(const std::string& folder,
                                    const std::set<std::string>& families) {
  std::set<std::string> codes;
  for (const std::string& name : list_files(folder)) {
    std::string text = read_file(fmt::format("{}/{}", folder, name));
    if (const size_t list = text.find("\ncodes = ["); list != std::string::npos) {
      text.erase(list, text.find(']', list) - list);
    }
    for (const std::string& piece : split(text, '"')) {
      if (name.ends_with("pp") &&
          piece.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string::npos &&
          split(piece, '.').size() == 2 && families.contains(family_of(piece)) &&
          !piece.ends_with('.') && !piece.ends_with(".hpp") && !piece.ends_with(".h")) {
        codes.insert(piece);
      }
    }
  }
  return codes;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(silence, Silence)

BOOST_AUTO_TEST_CASE(a_misspelled_code_is_reported_with_the_right_one) {
  for (const auto& [wrong, right] : {std::pair{"csv.titel", "`csv.title`?"},
                                     {"cvs.title", "`csv.title`?"},
                                     {"tabel.*", "`table.*`?"},
                                     {"csv", "`csv.*`?"},
                                     {"schema.minLength", "`schema.min-length`?"},
                                     {"contract.no-match", "`required`"}}) {
    const Outcome outcome = with_severity(wrong);
    BOOST_TEST(outcome.status == 2);
    BOOST_TEST((mentions(outcome.err, "policy.toml:2: ") && mentions(outcome.err, right)),
               outcome.err);
  }
  for (const char* code : {"*", "jsonl.*", "zip.crc", "schema.range", "table.odd-cell"}) {
    BOOST_TEST(with_severity(code).status == 0, code);
  }
}

BOOST_AUTO_TEST_CASE(a_plugin_that_lists_no_codes_may_have_any_of_its_own) {
  const Arguments flags{"--plugin-dir", built("tests/first_abi")};
  BOOST_TEST(with_severity("lines.shout", flags).status == 0);
  BOOST_TEST(with_severity("acme.*", flags).status == 0);
  BOOST_TEST(with_severity("csv.titel", flags).status == 2);
}

BOOST_AUTO_TEST_CASE(the_listed_codes_are_those_in_the_sources) {
  const Catalog catalog = Catalog::discover({built("lib/assay/plugins")});
  const std::vector<std::string> declared = catalog.declared_codes();
  std::set<std::string> families{"schema"};
  for (const Plugin& plugin : catalog.plugins()) {
    BOOST_TEST(plugin.manifest.has("codes"), plugin.name << " has no `codes` in its manifest");
    families.insert(plugin.name);
    for (const Json::Member& format : plugin.manifest["formats"].members()) {
      families.insert(format.value.has("offers") ? format.key : plugin.name);
    }
    for (const Json::Member& writer : plugin.manifest["writers"].members()) {
      families.insert(writer.key);
    }
  }
  const std::set<std::string> of_plugins = written_codes("plugins", families);
  for (const std::string& code : of_plugins) {
    BOOST_TEST(contains(declared, code), "add " << code << " to `codes` in its plugin's manifest");
  }
  std::string grid_sources;
  for (const std::string& name : list_files("sdk/src/grid")) {
    grid_sources += read_file("sdk/src/grid/" + name);
  }
  for (const std::string& code : declared) {
    // The grid library puts the format's name before its codes.
    const bool is_of_grid = mentions(grid_sources, '"' + code.substr(code.find('.') + 1) + '"');
    BOOST_TEST((of_plugins.contains(code) || is_of_grid || code == "xlsx.duration"),
               code << " is in a manifest, and no plugin reports it");
  }

  std::set<std::string> of_host =
      written_codes("host", {"contract", "format", "package", "schema", "table", "text"});
  of_host.erase("contract.no-match");
  of_host.erase("contract.missing-file");
  for (const std::string& code : of_host) {
    BOOST_TEST(contains(contracts::host_codes(), code),
               "add " << code << " to host/contracts/codes.cpp");
  }
  for (const std::string& code : contracts::host_codes()) {
    BOOST_TEST((of_host.contains(code) || family_of(code) == "schema"), "nothing reports " << code);
  }
}

BOOST_AUTO_TEST_CASE(each_keyword_of_json_schema_has_a_listed_code) {
  const Json cases = Json::parse(R"([
    [{"type": "null", "enum": [1], "const": 1, "not": {}, "if": {}, "then": false, "multipleOf": 2,
      "oneOf": [{}, {}], "anyOf": [false, false], "minimum": 9, "maximum": 0,
      "exclusiveMinimum": 9, "exclusiveMaximum": 0}, 5],
    [{"minLength": 9, "maxLength": 0, "pattern": "x", "format": "date"}, "a"],
    [{"minItems": 9, "maxItems": 0, "uniqueItems": true, "contains": false, "items": [{}],
      "additionalItems": false}, [1, 1]],
    [{"contains": {}, "maxContains": 1, "unevaluatedItems": false}, [1, 1]],
    [{"contains": {}, "minContains": 3, "items": false}, [1, 1]],
    [{"minProperties": 9, "maxProperties": 0, "required": ["b"], "propertyNames": false,
      "dependencies": {"a": ["b"]}, "dependentRequired": {"a": ["b"]},
      "additionalProperties": false}, {"a": 1}],
    [{"unevaluatedProperties": false}, {"a": 1}]])");
  for (const Json& each : cases.items()) {
    Json schema = each.items().at(0);
    schema.set("$schema", "https://json-schema.org/draft/2019-09/schema");
    folder.write("a.json", each.items().at(1).dump());
    const Json found = contract("a.json", schema.dump());
    BOOST_TEST(found["valid"] == false);
    for (const Json& finding : found["findings"].items()) {
      BOOST_TEST(contains(contracts::host_codes(), finding["code"].text()), finding);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_query_does_not_pass_a_cell_that_it_cannot_compare) {
  folder.write("a.csv", "id,total\n1,1\n2,2\n3,3\n4,-3x\n");
  expect("a.csv", "Total < 0", 3);
  expect("a.csv", "id < 0", 0);
  expect("a.csv", "total < 0 AND typeof(total) <> 'text'", 0);
  folder.write("b.csv", "id,total\n1,\"1,234\"\n2,\"2,500\"\n");
  expect("b.csv", "total < 10", 3);
}

BOOST_AUTO_TEST_CASE(a_query_does_not_pass_text_that_it_takes_for_numbers) {
  folder.write("a.csv",
               "id,amount,note\n1,open,a\n2,open,b\n3,open,c\n4,open,d\n5,open,e\n6,(5),f\n");
  make_database("a.db", "CREATE TABLE data(id INTEGER, amount TEXT, note TEXT);"
                        "INSERT INTO data VALUES (1, 'open', 'a'), (2, '(5)', 'b')");
  for (const char* name : {"a.csv", "a.db"}) {
    for (const char* condition :
         {"amount < -9 AND id > 9", "id > 9 AND 0 >= data.Amount", "amount BETWEEN 1 AND 5",
          "coalesce(amount, 0) <= 0 AND id > 9", "amount < id AND id > 9", "amount * 2 = 7",
          "abs(amount) = 7", "amount < 0 AND typeof(amount) <> 'text'"}) {
      expect(name, condition, 3);
    }
    for (const char* condition :
         {"id < 0", "CAST(amount AS REAL) < -9", "note > 'x'", "amount = 0", "length(note) > 3",
          "id < 0 AND note <> 1", "note < amount AND id < 0"}) {
      expect(name, condition, 0);
    }
  }
  make_database("b.db", "CREATE TABLE data(n REAL, day TEXT);"
                        "INSERT INTO data VALUES (1, '2026-01-02'), ('-3,5', '2026-01-03')");
  expect("b.db", "n < 0", 3);
  expect("b.db", "n < 0 AND typeof(n) <> 'text'", 0);
  expect("b.db", "day < '2026-01-01'", 0);
}

BOOST_AUTO_TEST_CASE(a_query_does_not_pass_dates_that_it_compares_as_text) {
  folder.write("a.csv", "ordered,shipped\n01/04/2026,02/03/2026\n");
  expect("a.csv", "shipped < ordered", 3);
  folder.write("b.csv",
               "ordered,shipped\n2026-04-01,soon\n2026-04-01,soon\n2026-04-01,31.03.2026\n");
  expect("b.csv", "shipped < ordered", 3);
  expect("b.csv", "shipped < '2026-04-01'", 3);
  expect("b.csv", "ordered < '2026-04-01'", 0);
  folder.write("c.csv", "ordered,shipped\n2026-04-01,n/a\n");
  expect("c.csv", "shipped < ordered", 0);
}

BOOST_AUTO_TEST_CASE(a_query_does_not_pass_what_a_date_function_cannot_read) {
  folder.write("a.csv", "id,ordered,shipped,at,due\n1,05/04/2026,01/04/2026,9:30,2026-04-05\n");
  make_database("a.db", "CREATE TABLE data(id, ordered TEXT, shipped TEXT, at TEXT, due TEXT);"
                        "INSERT INTO data VALUES (1, '05/04/2026', '01/04/2026', '9:30', "
                        "'2026-04-05'), (2, '', 'n/a', NULL, NULL)");
  for (const char* name : {"a.csv", "a.db"}) {
    for (const char* condition :
         {"date(shipped) < date(ordered)", "julianday(data.shipped) - julianday(due) > 9",
          "strftime('%Y', ordered) > '2030'", "time(at) > '10:00'", "date(id) > due",
          "id = 1 AND shipped > ordered", "(SELECT unixepoch(max(shipped)) FROM data) < 0"}) {
      expect(name, condition, 3);
    }
    for (const char* condition :
         {"date(due, '+1 day') < date('2026-01-01')", "date(id, 'unixepoch') > due",
          "date(shipped) IS NOT NULL AND date(shipped) < due", "date() < '2000-01-01'",
          "date(substr(due, 1, 7) || '-01') > due"}) {
      expect(name, condition, 0);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_query_does_not_pass_numerals_that_it_orders_as_text) {
  folder.write("a.json", R"([{"paid": "1000", "due": "900", "cap": "2500"},
                             {"paid": "2000", "due": "950", "cap": "2500"}])");
  make_database("a.db", "CREATE TABLE data(paid TEXT, due TEXT, cap TEXT);"
                        "INSERT INTO data VALUES (1000, 900, 2500), (2000, 950, 2500)");
  for (const char* name : {"a.json", "a.db"}) {
    expect(name, "paid > due", 3);
    expect(name, "paid > '900'", 3);
    expect(name, "paid > cap", 0);
    expect(name, "paid > '3000'", 0);
  }
}

BOOST_AUTO_TEST_CASE(a_query_does_not_pass_a_number_that_it_compares_with_text) {
  folder.write("a.csv",
               "price,qty,ordered,month,period,sku\n46000,2,2026-04-05,2026-04,2026-Q2,a\n");
  for (const char* condition :
       {"price > ordered", "price * qty > '2'", "trim(month) < 2030", "lower(sku) IN (2025, 2026)",
        "coalesce(qty, 0) BETWEEN '1' AND '3'", "julianday(ordered) > date('now')",
        "month > '2026-04-01'",
        "qty IN (SELECT sku FROM (SELECT trim(sku) AS sku FROM data) WHERE sku < 5)"}) {
    expect("a.csv", condition, 3);
  }
  for (const char* condition :
       {"qty > '2'", "strftime('%Y', ordered) > '2030'", "ordered < 2020", "coalesce(qty, '') = ''",
        "CAST(strftime('%Y', ordered) AS INTEGER) > 2030", "json_array(qty) ->> '$[0]' > 5",
        "month < '2026-01'", "period < '2026-Q1'",
        "qty IN (SELECT q FROM (SELECT qty q, count(*) AS sku FROM data) WHERE sku > 5)"}) {
    expect("a.csv", condition, 0);
  }
}

BOOST_AUTO_TEST_CASE(a_severity_for_a_code_of_typing_needs_no_query) {
  folder.write("a.csv", "id,total\n1,1\n2,2\n3,3\n4,-3x\n");
  folder.write("b.csv", "id,total\n1,1\n");
  folder.write("c.txt", "text");
  const std::string rule = "[[files]]\nmatch = '*'\nseverity.'table.odd-cell' = 'error'\n";
  for (const char* query : {"", "sql = 'SELECT * FROM data WHERE total = 9'"}) {
    const Outcome outcome = run(with_policy(rule + query, {"check", "a.csv", "--format", "json"}));
    BOOST_TEST(outcome.status == 1);
    BOOST_TEST(listed(outcome.json()["validation"]["contract"]) == "table.odd-cell@5");
  }
  BOOST_TEST(run(with_policy(rule, {"check", "b.csv", "c.txt"})).status == 0);
}

BOOST_AUTO_TEST_CASE(a_json_schema_for_another_kind_of_value_says_so) {
  folder.write("a.json", R"([{"a": 1}])");
  folder.write("a.jsonl", R"({"a": 1})");
  const char* for_object = R"({"required": ["a"]})";
  const char* for_array = R"({"items": {"required": ["a"]}})";
  BOOST_TEST(listed(contract("a.json", for_object)) == "schema.no-effect");
  BOOST_TEST(listed(contract("a.jsonl", for_array)) == "schema.no-effect");
  BOOST_TEST(listed(contract("a.json", for_array)) == "");
  BOOST_TEST(listed(contract("a.jsonl", for_object)) == "");
  BOOST_TEST(listed(contract("a.json", R"({"type": ["array", "object"], "required": ["a"]})")) ==
             "");
  folder.write("a.csv", "id,amount\n1,-5\n");
  folder.write("a.xml", "<amount>-5</amount>");
  for (const char* name : {"a.csv", "a.xml"}) {
    BOOST_TEST(contract(name, R"({"properties": {"amount": {"minimum": 0}}})")["valid"].is_null());
  }
}

BOOST_AUTO_TEST_CASE(a_misspelled_key_of_a_schema_is_a_warning) {
  folder.write("a.jsonl", R"({"a": 1})");
  for (const char* schema :
       {R"({"type": "object", "requried": ["b"]})", R"({"type": "object", "then": false})",
        R"({"type": "object", "properties": {"a": {"minimun": 2}}})",
        R"({"type": "object", "if": {}})", R"({"fields": [{"name": "a", "typ": "date"}]})"}) {
    BOOST_TEST(listed(contract("a.jsonl", schema)) == "schema.no-effect", schema);
  }
  BOOST_TEST(listed(contract("a.jsonl", R"({"type": "object", "_enum": 1, "unit": 1})")) == "");
}

BOOST_AUTO_TEST_CASE(strict_has_usual_limits_that_a_caller_may_raise) {
  folder.write("d/1/2/3/4/5/6/7/8/9/a.txt", "a");
  folder.write("d/b.txt", "bb");
  BOOST_TEST(mentions(run({"scan", "d", "--policy", "strict"}).out, "max_depth"));
  BOOST_TEST(run({"scan", "d", "--policy", "strict", "--max-depth", "20"}).status == 0);
  const Outcome diff =
      run(with_policy("limits.max_file_bytes = 1", {"diff", "d/b.txt", "d/b.txt"}));
  BOOST_TEST(mentions(diff.err, "limits.max_file_bytes"));
}

BOOST_AUTO_TEST_SUITE_END()
