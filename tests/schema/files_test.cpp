// `assay check --schema` and the `schema_path` of inspect_file.
#include "os/sanitizer.hpp"
#include "schema/server.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace assay;
using namespace assay::test;

namespace {

constexpr std::string_view person = R"({"type": "object", "required": ["name"],
  "properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 0}},
  "additionalProperties": false})";

struct Files {
  Outcome check(std::string_view name, std::string_view bytes, std::string_view schema,
                Arguments flags = {}) const {
    folder.write(name, bytes);
    folder.write("schema.json", schema);
    flags.insert(flags.begin(), {"check", std::string(name), "--schema", "schema.json"});
    return test::assay(flags, {.directory = folder.path()});
  }

  Json inspect(Server& server, std::string_view bytes, std::string_view schema) const {
    return server.call("inspect_file",
                       Json::object({{"path", folder.write("data.json", bytes)},
                                     {"schema_path", folder.write("schema.json", schema)}}));
  }

  Folder folder;
};

// Over a megabyte, so that it is split. `odd` stands at the index 25000.
std::string long_array(std::string_view odd) {
  std::string text = "[";
  for (int index = 0; index < 30000; ++index) {
    text += index == 0 ? "" : ",\n";
    text += index == 25000 ? std::string(odd)
                           : fmt::format(R"({{"name": "line\n{}", "age": {}}})", index, index);
  }
  return text + "]";
}

Json first_line(const Json& contract) {
  const Json::Array& findings = contract["findings"].items();
  return findings.empty() ? Json() : findings.front()["line"];
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(files, Files)

BOOST_AUTO_TEST_CASE(each_format_gives_line_and_column) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"a.json", "\xEF\xBB\xBF{\"name\": \"é\",\r\n \"age\": -1}", "a.json:2:9"},
      {"a.jsonl", "{\"name\": \"a\"}\n\n{\"name\": \"é\", \"age\": -1}\n", "a.jsonl:3:22"},
      {"a.yaml", "name: a\n---\nname: b\nage: -0x1\n", "a.yaml:4:6"},
      {"a.toml", "name = 'a'\nage = -1_0\n", "a.toml:2:7"},
  };
  for (const auto& [name, bytes, place] : cases) {
    const Outcome outcome = check(name, bytes, person);
    BOOST_TEST(outcome.status == 1);
    BOOST_TEST(outcome.out.starts_with(fmt::format("{}: error[schema.", place)), outcome.out);
  }
  BOOST_TEST(mentions(check("a.json", R"({"name": "a", "nick": 1})", person).out,
                      "a.json:1:15: error[schema.additional-properties]"));
  BOOST_TEST(check("a.json", R"({"name": "a"})", person).out ==
             "a.json: valid json, and matches the schema\n");
}

BOOST_AUTO_TEST_CASE(nothing_passes_unseen) {
  BOOST_TEST(check("empty.yaml", "# nothing\n", person).status == 1);
  BOOST_TEST(check("empty.toml", "", person).status == 1);
  BOOST_TEST(check("a.json", R"({"name": "a", "name": 1})", person).status == 1);
  const Outcome damaged = check("a.json", R"({"name": "a",})", person);
  BOOST_TEST(damaged.status == 1);
  BOOST_TEST(mentions(damaged.out, "schema.not-applied"));
  for (const char* name : {"a.bin", "a.txt"}) {
    BOOST_TEST(check(name, "{}", person).status == 2);
  }
  const Outcome broken = check("a.json", "{}", "{\n\"type\": }");
  BOOST_TEST(broken.status == 2);
  BOOST_TEST(mentions(broken.err, "schema.json:2:9"), broken.err);
}

BOOST_AUTO_TEST_CASE(options_apply) {
  BOOST_TEST(check("a.json", R"("soon")", R"({"format": "date"})").status == 1);
  BOOST_TEST(check("a.json", R"("soon")", R"({"format": "date"})", {"--no-formats"}).status == 0);
  BOOST_TEST(check("a.json", "\"\xE9\"", R"({"const": "é"})", {"--encoding", "latin1"}).status ==
             0);
}

BOOST_AUTO_TEST_CASE(references_stay_inside_the_roots) {
  const Folder outside;
  folder.write("parts/age.yaml", "minimum: 0\n");
  Server server({"--root", folder.path()});
  const auto validate = [&](const std::string& reference) {
    return server.call(
        "validate_json",
        Json::object({{"schema", Json::object({{"$ref", reference}})}, {"instance", -1}}));
  };
  BOOST_TEST(validate("parts/age.yaml")["data"]["valid"] == false);
  folder.write("parts/age.yaml", "minimum: -10\n");
  BOOST_TEST(validate("parts/age.yaml")["data"]["valid"] == true);

  folder.write(".env", "{}");
  for (const std::string& reference :
       {outside.write("a.json", "{}"), outside.path("missing.json"), std::string(".env")}) {
    BOOST_TEST(
        mentions(validate(reference)["error"]["message"].text(), "not found inside the roots"));
  }
}

BOOST_AUTO_TEST_CASE(a_mapped_address_stays_inside_its_folder) {
  folder.write("copies/age.json", R"({"minimum": 0})");
  folder.write("other.json", "{}");
  const Arguments flags{"--policy", folder.write("policy.toml", R"(version = 1
[[schemas]]
prefix = "https://schemas.example/"
folder = "copies")")};
  BOOST_TEST(
      check("a.json", "-1", R"({"$ref": "https://schemas.example/age.json"})", flags).status == 1);
  BOOST_TEST(
      check("a.json", "-1", R"({"$ref": "https://schemas.example/%2e%2e/other.json"})", flags)
          .status == 2);
}

BOOST_AUTO_TEST_CASE(a_caller_cannot_test_a_masked_value) {
  Server server({"--root", folder.path()});
  for (const char* schema : {
           R"({"items": {"properties": {"email": {"pattern": "^a"}}}})",
           R"({"items": {"additionalProperties": {"maxLength": 13}}})",
           R"({"items": {"if": {"properties": {"email": {"format": "email"}}}, "then": false}})",
           R"({"items": {"properties": {"phone": {"required": ["555"]}}}})",
           R"({"uniqueItems": true})",
           R"({"$ref": "data.json#/0/email"})",
       }) {
    const Json first =
        inspect(server, R"([{"email": "ann@a.example", "phone": {"555": 1}}])", schema);
    BOOST_TEST(mentions(first.text(), "masked") + mentions(first.text(), "must be object") == 1,
               first);
    BOOST_TEST(first == inspect(server, R"([{"email": "b", "phone": {"7": 2}}])", schema));
  }

  const Json reply = inspect(server, R"({"email": "ann@a.example", "age": -1})",
                             R"({"required": ["email"], "properties": {"email": {"type": "string"},
                                 "age": {"minimum": 0}}})");
  BOOST_TEST(
      reply["result"]["validation"]["contract"]["findings"].items().at(0)["excerpt"].text() ==
      R"({"email": ***, "age": -1})");
  BOOST_TEST(
      check("a.json", R"({"email": "x"})", R"({"properties": {"email": {"format": "email"}}})")
          .status == 1);
}

BOOST_AUTO_TEST_CASE(reading_options_do_not_lift_a_mask) {
  folder.write("t.csv", "id,email\n1,ann@a.example\n2,bo@a.example\"\n");
  folder.write("schema.json", R"({"additionalProperties": {"pattern": "."}})");
  Server server({"--root", folder.path()});
  for (const int row : {0, 2}) {
    Json arguments = Json::object({{"path", "t.csv"}, {"header_row", row}});
    const Json plain = server.call("inspect_file", arguments);
    const Json& finding = plain["result"]["validation"]["findings"].items().at(0);
    BOOST_TEST(finding["excerpt"].text() == "2,***");
    arguments.set("schema_path", "schema.json");
    BOOST_TEST(mentions(server.call("inspect_file", arguments).text(), "Refused"));
  }
}

BOOST_AUTO_TEST_CASE(only_the_owners_encoding_is_trusted_with_masked_fields) {
  folder.write("t.csv", "id,email\n1,ann@a.example\n2,bo@a.example");
  folder.write("schema.json", R"({"additionalProperties": false})");
  const auto inspected = [&](const char* encoding, const Arguments& flags) {
    Json arguments = Json::object({{"path", "t.csv"}, {"encoding", encoding}});
    const std::string plain = call("inspect_file", arguments, flags).out;
    arguments.set("schema_path", "schema.json");
    const Outcome checked = call("inspect_file", arguments, flags);
    return plain + checked.out + checked.err;
  };
  const Arguments root{"--root", folder.path()};
  BOOST_TEST(mentions(inspected("utf-16le", root), "excerpt_withheld"));
  BOOST_TEST(mentions(inspected("IBM037", root), "not ibm037"));
  BOOST_TEST(mentions(inspected("UTF-8", root), "1,***"));
  const std::string policy =
      folder.write("p.toml", "[[files]]\nmatch = '*.csv'\nread = { encoding = 'latin1' }\n");
  BOOST_TEST(mentions(inspected("LATIN1", {"--root", folder.path(), "--policy", policy}), "1,***"));
}

BOOST_AUTO_TEST_CASE(a_repair_tells_of_the_faults_that_it_leaves) {
  folder.write("schema.json", R"({"additionalProperties": {"type": "integer"}})");
  for (const char* text : {R"({"a": "x"})", R"({"a": "x", "b": "1"})"}) {
    folder.write("a.json", text);
    const Outcome outcome = test::assay({"repair", "a.json", "--schema", "schema.json", "--write"},
                                        {.directory = folder.path()});
    BOOST_TEST(outcome.status == 1);
    BOOST_TEST(mentions(outcome.out, "a.json:1:7: error[schema.type]"), outcome.out);
  }
}

BOOST_AUTO_TEST_CASE(a_masked_value_is_not_coerced) {
  folder.write("schema.json", R"({"properties": {"phone": {"type": "number"}}})");
  Server server({"--root", folder.path()});
  for (const char* text : {R"({"phone": "555"})", R"({"phone": "none"})"}) {
    folder.write("a.json", text);
    const Json reply = server.call(
        "preview_repair", Json::object({{"path", "a.json"}, {"schema_path", "schema.json"}}));
    BOOST_TEST(mentions(reply.text(), "`phone` is masked"), reply);
  }
}

BOOST_AUTO_TEST_CASE(a_data_file_is_no_source_of_defaults) {
  folder.write("config.json", R"({"default": {"email": "ann@a.example"}})");
  Server server({"--root", folder.path()});
  const Json reply = server.call("repair_json", Json::parse(R"({"instance_or_text": {},
      "schema": {"required": ["a"], "properties": {"a": {"$ref": "config.json"}}}})"));
  BOOST_TEST(reply["data"]["repaired"] == Json::object());
}

// A file's long arrays are split and folded; an inline value is judged whole.
BOOST_AUTO_TEST_CASE(long_arrays_get_the_verdict_of_whole_ones) {
  const std::string keywords[] = {
      fmt::format(R"("items": {})", person),
      fmt::format(R"("prefixItems": [true, true], "unevaluatedItems": {})", person),
      fmt::format(R"("anyOf": [{{"items": {{"type": "null"}}}}, {{"items": {}}}])", person),
      R"("uniqueItems": true)",
      R"("maxItems": 29999)",
      R"("contains": {"properties": {"age": {"const": 7}}}, "maxContains": 1)",
      R"("contains": {"required": ["name"]}, "unevaluatedItems": false)",
  };
  Server server({"--root", folder.path()});
  for (const char* odd : {R"({"age": -1})", R"({"age": 7.0, "name": "line\n7"})"}) {
    const std::string array = long_array(odd);
    for (const std::string& keyword : keywords) {
      const std::string draft = R"("$schema": "https://json-schema.org/draft/2020-12/schema")";
      const std::string schema = fmt::format("{{{}, {}}}", draft, keyword);
      const Json whole =
          server.call("validate_json", Json::object({{"schema", Json::parse(schema)},
                                                     {"instance", Json::parse(array)}}))["data"];
      const Json split = inspect(server, array, schema)["result"]["validation"]["contract"];
      const Json nested =
          inspect(server, fmt::format(R"({{"a": [{}]}})", array),
                  fmt::format(R"({{{}, "additionalProperties": {{"items": {{{}}}}}}})", draft,
                              keyword))["result"]["validation"]["contract"];
      BOOST_TEST_CONTEXT(keyword << " with " << odd) {
        BOOST_TEST_REQUIRE(whole["valid"].is_bool());
        BOOST_TEST(split["valid"] == whole["valid"]);
        BOOST_TEST(nested["valid"] == whole["valid"]);
        BOOST_TEST(nested["finding_counts"] == split["finding_counts"]);
        BOOST_TEST(first_line(nested) == first_line(split));
      }
    }
  }
  const Outcome outcome = check("a.json", long_array(R"({"name": 1})"), '{' + keywords[0] + '}');
  BOOST_TEST(
      outcome.out.starts_with("a.json:25001:10: error[schema.type]: /25000/name: must be string"),
      outcome.out);
}

BOOST_AUTO_TEST_CASE(long_objects_get_the_errors_of_whole_ones) {
  std::string text = "{";
  for (int index = 0; index < 6000; ++index) {
    text += fmt::format(R"("k\t{}": {{"name": "a"}}, {})", index,
                        index == 5000 ? R"("l\u0061te": ["a\n"], "odd": {"name": 1}, )" : "");
  }
  text += R"("last": {"name": "z"}})";
  Server server({"--root", folder.path()});
  for (const std::string& schema : std::vector<std::string>{
           fmt::format(R"({{"additionalProperties": {}}})", person),
           fmt::format(R"({{"patternProperties": {{"^k": {}}}, "additionalProperties": false}})",
                       person),
           R"({"required": ["late", "last"], "properties": {"late": {"const": ["a\n"]}}})",
           R"({"dependencies": {"odd": ["last", "gone"]}, "minProperties": 10})",
           R"({"propertyNames": {"pattern": "^[kl]"}, "additionalProperties": true})",
           R"({"not": {"additionalProperties": {"type": "object"}}})", R"({"maxProperties": 6002})",
           R"({"minProperties": 6003})"}) {
    const Json whole = server.call(
        "validate_json",
        Json::object({{"schema", Json::parse(schema)}, {"instance", Json::parse(text)}}))["data"];
    const Json folded = inspect(server, text, schema)["result"]["validation"]["contract"];
    BOOST_TEST_CONTEXT(schema) {
      BOOST_TEST_REQUIRE(whole["valid"].is_bool());
      BOOST_TEST(folded["valid"] == whole["valid"]);
      for (const Json& finding : folded["findings"].items()) {
        const auto is_same = [&](const Json& error) {
          return finding["message"].text().starts_with(error["path"].text() + ": " +
                                                       error["message"].text());
        };
        BOOST_TEST(std::ranges::any_of(whole["errors"].items(), is_same), finding);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(every_fault_is_counted_and_the_first_are_kept) {
  std::string lines;
  for (int index = 0; index < 100000; ++index) {
    lines += "{\"name\": \"a\", \"age\": -1}\n";
  }
  const Json validation =
      check("a.jsonl", lines, person, {"--format", "json"}).json()["validation"]["contract"];
  BOOST_TEST(validation["checks"].items().at(0)["documents"].count() == 100000);
  BOOST_TEST(validation["finding_counts"]["error"].count() == 100000);
  BOOST_TEST(validation["findings"].items().size() == 100);
  BOOST_TEST(validation["findings"].items().back()["line"].count() == 100);
}

BOOST_AUTO_TEST_CASE(deep_nesting_gets_a_verdict_or_a_reason) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  constexpr std::string_view schema = R"({"items": {"$ref": "#"}, "minItems": 1})";
  BOOST_TEST(check("a.json", nested(3000), schema).status == 1);
  // ASan takes minutes to unwind so many frames.
  if (!os::is_sanitized) {
    BOOST_TEST(mentions(check("a.json", nested(9000), schema).err, "nested too deeply"));
  }
}

BOOST_AUTO_TEST_CASE(a_repaired_file_keeps_its_layout) {
  folder.write("schema.json",
               R"({"required": ["role"], "additionalProperties": false, "properties": {
      "age": {"type": "integer"}, "role": {"default": "user"}, "optional": {"default": 1}}})");
  const std::string path = folder.write(
      "a.json", "\xEF\xBB\xBF{\r\n\t\"x\": 1,\r\n\t\"age\" : \"4\",\r\n\t\"y\": [2]\r\n}\r\n");
  const Outcome outcome = test::assay({"repair", "a.json", "--schema", "schema.json", "--write",
                                       "--accept", "guess", "--accept", "loss"},
                                      {.directory = folder.path()});
  BOOST_TEST(read_file(path) == "\xEF\xBB\xBF{\r\n\t\"age\" : 4,\r\n\t\"role\": \"user\"\r\n}\r\n",
             outcome.err);
}

BOOST_AUTO_TEST_SUITE_END()
