// A pass covers everything: what was not parsed, not applied or left out never passes.
#include "contracts/drop.hpp"
#include "formats/xlsx_support.hpp"

#include <unistd.h>

#include <algorithm>

using namespace assay;
using namespace assay::test;

namespace {

constexpr const char* required_pair =
    R"({"fields": [{"name": "id", "constraints": {"required": true}},
                   {"name": "land", "constraints": {"enum": ["US"]}}]})";
constexpr const char* required_keys =
    R"({"properties": {"id": {"minLength": 1}, "land": {"enum": ["US", ""]}}})";

struct Coverage : Drop {
  Outcome under(std::string_view keys, const Arguments& command) const {
    return run(with_policy(fmt::format("[[files]]\nmatch = '*'\n{}", keys), command));
  }

  void expect(const Outcome& outcome, int status, std::string_view words = "") const {
    BOOST_TEST(outcome.status == status, outcome.out << outcome.err);
    BOOST_TEST(mentions(outcome.out + outcome.err, words), words << " in\n"
                                                                 << outcome.out << outcome.err);
  }

  std::string found(std::string_view text, const char* schema) const {
    folder.write("a.csv", text);
    return listed(contract("a.csv", schema));
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(coverage, Coverage)

BOOST_AUTO_TEST_CASE(what_follows_a_tolerated_comment_is_checked) {
  const auto with_comments = [&](const char* text) {
    folder.write("a.json", text);
    return under("severity = {'json.comment' = 'ignore'}", {"check", "a.json"});
  };
  expect(with_comments("{\n// c\n@@@ [[["), 1, "json.syntax");
  expect(with_comments("{/* c */ \"a\": [1,]}"), 1, "json.trailing-comma");
  expect(with_comments("{\"a\": // c,\n}"), 1, "json.syntax");
  expect(with_comments("{} /* open"), 1, "json.truncated");
  expect(with_comments("{} // \xFF"), 1, "text.encoding");
  expect(with_comments("// a\n{\"a\": /* b */ [1, 2] # c\n}"), 0, "valid");
}

BOOST_AUTO_TEST_CASE(no_severity_passes_what_stopped_a_parser) {
  for (const auto& [name, text] : {std::pair{"a.json", "{'a': @@@"},
                                   {"a.jsonl", "{}\n{ // c @@@\n"},
                                   {"a.yaml", "a: [1\nb: {{{"},
                                   {"a.toml", "a = 1\na = 2\n@@@"},
                                   {"a.xml", "<a>&nbsp;<<<"},
                                   {"a.csv", "a,b\n1,\"2\n3,4\n"},
                                   {"b.csv", "\x89PNG\r\n\x1a\n"},
                                   {"a.txt", "\xFF"},
                                   {"a.zip", "PK"},
                                   {"a.sqlite", "text"}}) {
    folder.write(name, text);
    for (const char* level : {"ignore", "warning"}) {
      expect(under(fmt::format("severity.'*' = '{}'", level), {"check", name}), 3, "unchecked[");
    }
  }
  folder.write("ragged.csv", "a,b\n1,2\n3\n4,5\n");
  expect(under("severity.'*' = 'ignore'", {"check", "ragged.csv"}), 0);
}

BOOST_AUTO_TEST_CASE(a_schema_that_tests_nothing_is_refused) {
  folder.write("a.csv", "id\n1\n");
  const auto checked = [&](const char* name, const char* text) {
    return run({"check", "a.csv", "--schema", folder.write(name, text)});
  };
  expect(checked("schema.yml", "version: 2\nmodels:\n  - name: a\n"), 2, "dbt");
  expect(checked("checks.yml", "checks for a:\n  - row_count > 0\n"), 2, "Soda");
  expect(checked("a.json", R"({"url": "a.csv", "tableSchema": {"columns": []}})"), 2, "CSVW");
  expect(checked("b.json", R"({"requried": ["id"]})"), 2, "`required`");
  expect(checked("c.json", R"({"properties": {"id": {"title": "Id"}}})"), 2, "tests nothing");
  for (const char* schema : {"{}", "true", R"({"items": {"$ref": "#"}})"}) {
    expect(checked("d.json", schema), 2, "tests nothing");
  }
  expect(checked("e.json", R"({"items": {"type": "object"}})"), 3, "schema.no-effect");
}

BOOST_AUTO_TEST_CASE(what_escapes_a_schema_for_objects_does_not_pass) {
  const auto checked = [&](const char* name, const char* text) {
    return run({"check", folder.write(name, text), "--schema",
                folder.write("s.json", R"({"required": ["id"]})")});
  };
  expect(checked("a.jsonl", "{\"id\": 1}\n\"connection lost\"\n"), 3, "a record is none");
  expect(checked("a.yaml", "# nothing\n"), 3, "the document is none");
  expect(checked("b.yaml", "id: 1\n---\n"), 0);
}

BOOST_AUTO_TEST_CASE(a_line_that_was_left_out_breaks_every_kind_of_contract) {
  folder.write("pack/table.json", required_pair);
  folder.write("pack/keys.json", required_keys);
  for (const auto& [code, text] :
       {std::pair{"csv.footer", "id,land\n1,US\n2,US\n3,US\nERROR: connection to database lost\n"},
        {"csv.title", "Sales by land\n\nid,land\n1,US\n2,US\n"},
        {"csv.repeated-header", "id,land\n1,US\nid,land\n2,US\n"},
        {"csv.units-row", "id,land\n--,----\n1,US\n2,US\n"}}) {
    folder.write("a.csv", text);
    for (const char* check : {"schema = 'table.json'", "schema = 'keys.json'",
                              "sql = 'SELECT * FROM data WHERE id IS NULL'"}) {
      const Outcome broken = under(check, {"check", "a.csv"});
      expect(broken, 1, fmt::format("error[{}]", code));
      BOOST_TEST(!mentions(broken.out, fmt::format("warning[{}]", code)), broken.out);
      expect(under(fmt::format("{}\nseverity.'{}' = 'warning'", check, code), {"check", "a.csv"}),
             0, "keeps its contract");
    }
  }
  folder.write("a.json", R"([{"id": 1, "land": "US"}, "lost"])");
  expect(under("schema = 'table.json'", {"check", "a.json"}), 1, "error[json.not-an-object]");
}

BOOST_AUTO_TEST_CASE(a_row_with_no_values_is_a_row) {
  BOOST_TEST(found("id,land\n1,US\n,\n2,US\n", required_pair) == "table.required@3");
  BOOST_TEST(found("id,land\n1,US\n,\n2,US\n", required_keys) == "schema.min-length@3");
  BOOST_TEST(found("id,land\n1,US\n\n2,US\n\n", required_pair) == "");
  const char* score = R"({"fields": [{"name": "score", "constraints": {"required": true}}]})";
  BOOST_TEST(found("score\n4\n\n6\n", score) == "table.required@3");
  BOOST_TEST(found("score\n4\n6\n\n", score) == "");
  folder.write("a.csv", "id,land\n1,US\n,\n");
  expect(under("sql = 'SELECT * FROM data WHERE id IS NULL'", {"check", "a.csv"}), 1,
         "csv.blank-row");
}

BOOST_AUTO_TEST_CASE(cells_are_judged_as_written) {
  BOOST_TEST(found("id,land\n1,US \n2, US\n3,US\n", required_pair) == "table.enum@2 table.enum@3");
  BOOST_TEST(found("id,land\n1,US \n", required_keys) == "schema.enum@2");
  BOOST_TEST(found("id, land\n1, US\n2, US \n", required_pair) == "table.enum@3");
  BOOST_TEST(found("id,land\n ,US\n", required_pair) == "table.required@2");
}

BOOST_AUTO_TEST_CASE(a_sheet_is_judged_as_its_export_would_be) {
  folder.write("a.xlsx",
               Book(sheet_data("id|land\n1|US \n\n2|US\nid|land\n3|US\n\nERROR: lost")).bytes());
  BOOST_TEST(listed(contract("a.xlsx", required_pair)) ==
             "table.enum@2 table.required@3 xlsx.repeated-header@5 xlsx.footer@8");
}

BOOST_AUTO_TEST_CASE(what_lies_beside_a_table_is_named) {
  const auto beside = [&](std::string_view members) {
    folder.write("a.json", fmt::format(R"({{"data": [{{"id": 1, "land": "US"}}]{}}})", members));
    return contract("a.json", required_pair);
  };
  BOOST_TEST(listed(beside("")) == "");
  const Json envelope = beside(R"(, "page": {"next": 2}, "error": null, "errors": [ ])");
  BOOST_TEST(envelope["valid"].is_true());
  BOOST_TEST(mentions(envelope.dump(), "not checked: page, error, errors"), envelope.dump());
  const Json failed = beside(R"(, "error": "lost")");
  BOOST_TEST(listed(failed) == "json.error-key");
  BOOST_TEST((failed["valid"] == Json(false)));

  folder.write(
      "a.xlsx",
      Book(sheet_data("id|land\n1|US")).with("xl/customData/item1.data", "packed").bytes());
  const Json modelled = contract("a.xlsx", required_pair);
  BOOST_TEST(listed(modelled) == "xlsx.data-model");
  BOOST_TEST((modelled["valid"] == Json(false)));
}

BOOST_AUTO_TEST_CASE(a_rule_that_cannot_be_computed_leaves_the_other_findings) {
  folder.write("a.csv", "id,land,ordered,shipped\n1,DE,2026-03-02,soon\n");
  folder.write("pack/a.json", required_pair);
  const Outcome outcome = under("schema = 'a.json'\ndialect = 'duckdb'\n"
                                "sql = 'SELECT * FROM data WHERE shipped < ordered'",
                                {"check", "a.csv"});
  expect(outcome, 1, "error[table.enum]");
  expect(outcome, 1, "unchecked[contract.not-applied]");
}

BOOST_AUTO_TEST_CASE(geojson_is_more_than_an_object_with_a_type) {
  folder.write("a.jsonl", R"({"at": {"type": "Point", "coordinates": [1, 2]}}
{"at": {"type": "Feature", "geometry": {"type": "Point"}}}
{"at": {"type": "shop"}})");
  BOOST_TEST(listed(contract("a.jsonl", R"({"fields": [{"name": "at", "type": "geojson"}]})")) ==
             "table.type@2 table.type@3");
}

BOOST_AUTO_TEST_CASE(exact_fields_are_in_order) {
  const auto schema = [](const char* match) {
    return fmt::format(
        R"({{"fields": [{{"name": "id"}}, {{"name": "amount"}}], "fieldsMatch": "{}"}})", match);
  };
  BOOST_TEST(found("amount,id\n5,1\n", schema("exact").c_str()) == "table.column-order");
  BOOST_TEST(found("amount,id\n5,1\n", schema("equal").c_str()) == "");
  folder.write("a.json", R"([{"amount": 5, "id": 1}])");
  BOOST_TEST(listed(contract("a.json", schema("exact"))) == "");
}

BOOST_AUTO_TEST_CASE(a_required_file_is_judged_and_has_rows) {
  folder.write("drop/sound.json", "{}");
  const auto scanned = [&](std::string_view name, const char* text) {
    folder.write(fmt::format("drop/{}", name), text);
    return run(with_policy(fmt::format("[[files]]\nmatch = '{}'\nrequired = true", name),
                           {"scan", "drop"}));
  };
  expect(scanned("a.unknown", "x"), 3, "required, and was not judged");
  expect(scanned("a.csv", "id,land\n"), 0, "has no rows");
  expect(scanned("a.json", "[]"), 0, "has no rows");
  BOOST_TEST(!mentions(scanned("a.csv", "id,land\n1,US\n").out, "no rows"));
  BOOST_TEST(!mentions(scanned("a.json", R"({"debug": true})").out, "no rows"));
}

BOOST_AUTO_TEST_CASE(an_empty_table_does_not_pass_in_silence) {
  BOOST_TEST(found("id,land\n", required_pair) == "contract.no-rows");
}

BOOST_AUTO_TEST_CASE(a_link_under_a_contract_is_not_passed_over) {
  folder.write("pack/table.json", required_pair);
  folder.write("drop/a.csv", "id,land\n1,US\n");
  const std::string target = folder.write("bad.csv", "id,land\n1,FR\n");
  BOOST_TEST_REQUIRE(symlink(target.c_str(), folder.path("drop/b.csv").c_str()) == 0);
  expect(under("schema = 'table.json'", {"scan", "drop"}), 3, "b.csv is a link");
  expect(run({"scan", "drop"}), 0);
}

BOOST_AUTO_TEST_CASE(a_severity_reaches_the_warnings_of_a_table_reader) {
  folder.write("a.csv", "land,n\nUS,1\nFR,2\nTotal,3\n");
  expect(under("severity.'csv.totals-row' = 'error'", {"check", "a.csv"}), 1, "csv.totals-row");
}

BOOST_AUTO_TEST_CASE(no_option_changes_how_a_locked_rule_reads) {
  folder.write("pack/table.json", required_pair);
  folder.write("a.csv", "id,land\n1,FR\nid,land\n2,US\n");
  const auto checked = [&](const char* row) {
    return run(with_policy("locked = ['files']\n[[files]]\nmatch = '*'\nschema = 'table.json'\n"
                           "read.header_row = 1",
                           {"check", "a.csv", "--header-row", row}));
  };
  expect(checked("3"), 2, "locked by");
  expect(checked("1"), 1, "table.enum");
}

BOOST_AUTO_TEST_CASE(an_option_that_does_nothing_is_an_error) {
  folder.write("drop/feed.txt", "a,b\n1,2,3\n");
  folder.write("drop/a.json", "{}");
  folder.write("a.csv", "a;b\n1;2\n");
  folder.write("keys.json", required_keys);
  expect(run({"check", "drop/feed.txt", "--delimiter", ","}), 2, "delimiter option");
  expect(run({"scan", "drop", "--header-row", "2"}), 2, "header_row option");
  expect(run({"check", "a.csv", "--decimal-mark", ","}), 2, "decimal_mark option");
  expect(run({"check", "a.csv", "--table", "t"}), 2, "--schema");
  expect(run({"check", "a.csv", "--table", "t", "--schema", "keys.json"}), 2, "`table`");
  expect(run({"check", "a.csv", "drop/a.json", "--delimiter", ";"}), 0);
}

BOOST_AUTO_TEST_CASE(an_encoding_that_garbles_plain_text_is_named) {
  folder.write("a.csv", "id,n\n1,22\n");
  expect(run({"check", "a.csv", "--encoding", "utf-16"}), 1, "not utf-16");
  expect(run({"profile", "a.csv", "--encoding", "utf-16"}), 2, "not utf-16");
  expect(run({"check", "a.csv", "--encoding", "windows-1252"}), 0);
}

BOOST_AUTO_TEST_CASE(a_stray_quote_swallows_no_rows_in_silence) {
  std::string rows = "id\ttitle\tyear\n";
  for (const int more : {0, 5000}) {
    for (int row = 0; row < more; ++row) {
      rows += "0\tPlain\t2000\n";
    }
    std::string text =
        rows + "1\t\"Open road\t1999\n2\tPlain\t2001\n3\tDisk 5\"\t2003\n4\tEnd\t4\n";
    folder.write("a.tsv", text);
    BOOST_TEST(run({"check", "a.tsv", "--format", "json"}).json()["validation"]["rows"].count() ==
               more + 5);
    std::ranges::replace(text, '\t', ',');
    folder.write("a.csv", text);
    expect(run({"check", "a.csv"}), 0, "csv.rows-in-cell");
  }
  folder.write("b.csv", "id,address,n\n1,\"1 Main St, Apt 4\nSalem, OR\",2\n");
  BOOST_TEST(run({"check", "b.csv"}).out == "b.csv: valid csv\n");
}

BOOST_AUTO_TEST_CASE(a_file_beside_the_schema_stands_for_its_id) {
  folder.write("a.json", "{}");
  folder.write("broken.json", "{");
  for (const std::string name : {"base", "other"}) {
    const std::string id = fmt::format("https://x.example/{}.json", name);
    folder.write(name == "base" ? "base.json" : "renamed.json",
                 fmt::format(R"({{"$id": "{}", "required": ["a"]}})", id));
    folder.write("main.json", fmt::format(R"({{"$ref": "{}"}})", id));
    expect(run({"check", "a.json", "--schema", "main.json"}), 1, "schema.required");
  }
}

BOOST_AUTO_TEST_CASE(an_instance_sent_as_text_is_named) {
  const auto warnings = [](const Json& instance) {
    const Json schema = Json::object({{"required", Json::array({"a"})}});
    return call("validate_json", Json::object({{"schema", schema}, {"instance", instance}}))
        .json()["meta"]["warnings"]
        .dump();
  };
  BOOST_TEST(mentions(warnings(R"({"b": 1})"), "judged as a string"));
  BOOST_TEST(warnings("{name}") == "[]");
}

BOOST_AUTO_TEST_CASE(files_of_credentials_are_withheld_from_clients) {
  folder.write("orders.json", "{}");
  for (const char* name :
       {"credentials.json", "secrets.json", "Secrets.yaml", "client_secret_1.json",
        "service-account.json", "app_service_account.json", "main.tfstate"}) {
    folder.write(name, R"({"token": "abc"})");
    BOOST_TEST(
        call("inspect_file", Json::object({{"path", name}}), {"--root", folder.path()}).status == 2,
        name);
  }
  const Outcome scan = call("scan_data", Json::object({{"path", "."}}), {"--root", folder.path()});
  BOOST_TEST(scan.json()["result"]["summary"]["files_seen"].count() == 1, scan.out << scan.err);
}

BOOST_AUTO_TEST_SUITE_END()
