// validate_json, explain_validation and repair_json.
#include "schema/server.hpp"

#include <fmt/core.h>

#include <random>

using namespace assay;
using namespace assay::test;

namespace {

Json json(std::string_view text) { return Json::parse(text); }

struct Tools {
  Json validate(std::string_view schema, std::string_view instance) {
    return server.call("validate_json",
                       Json::object({{"schema", json(schema)}, {"instance", json(instance)}}));
  }
  bool is_valid(std::string_view schema, std::string_view instance) {
    const Json reply = validate(schema, instance);
    BOOST_TEST_REQUIRE(reply["ok"].is_true(), reply);
    return reply["data"]["valid"].is_true();
  }
  Json explain(const Json& errors) {
    return server.call("explain_validation",
                       Json::object({{"errors", errors}}))["data"]["explanations"];
  }
  Json repair(std::string_view schema, std::string_view text) {
    return server.call("repair_json",
                       Json::object({{"schema", json(schema)}, {"instance_or_text", text}}));
  }

  Server server;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(tools, Tools)

BOOST_AUTO_TEST_CASE(errors_have_the_shape_of_ajv) {
  const Json reply = validate(R"({"required": ["name"], "additionalProperties": false,
                                  "properties": {"name": {}, "age": {"minimum": 0}}})",
                              R"({"age": -1, "email": "a@b.example"})");
  BOOST_TEST(reply["meta"]["source"].text() == "json-validate");
  BOOST_TEST(reply["meta"]["warnings"] == Json::array());
  BOOST_TEST(reply["data"]["errors"] == json(R"([
    {"path": "/", "keyword": "required", "message": "must have required property 'name'",
     "params": {"missingProperty": "name"}, "schemaPath": "#/required"},
    {"path": "/age", "keyword": "minimum", "message": "must be >= 0",
     "params": {"comparison": ">=", "limit": 0}, "schemaPath": "#/properties/age/minimum"},
    {"path": "/", "keyword": "additionalProperties",
     "message": "must NOT have additional properties",
     "params": {"additionalProperty": "email"}, "schemaPath": "#/additionalProperties"}])"));
}

BOOST_AUTO_TEST_CASE(verdicts_are_exact) {
  BOOST_TEST(is_valid(R"({"multipleOf": 0.01})", "19.99"));
  BOOST_TEST(!is_valid(R"({"multipleOf": 0.01})", "0.075"));
  BOOST_TEST(!is_valid(R"({"maximum": 9007199254740992})", "9007199254740993"));
  BOOST_TEST(!is_valid(R"({"format": "date-time"})", R"("soon")"));
  BOOST_TEST(is_valid(R"({"type": "string", "nullable": true})", "null"));
  BOOST_TEST(is_valid(R"({"type": "null", "type": "array"})", "[]"));
  BOOST_TEST(is_valid(R"({"pattern": "^([a-z]{4})*$"})", Json(std::string(1000000, 'a')).dump()));
  BOOST_TEST(is_valid(R"({"enum": [10, 2]})", "1.0e1"));
  BOOST_TEST(!is_valid(R"({"properties": {"email": {"format": "email"}}})", R"({"email": "x"})"));
}

BOOST_AUTO_TEST_CASE(an_identifier_can_be_used_again) {
  constexpr std::string_view first = R"({"$id": "https://example.com/a", "type": "string"})";
  BOOST_TEST(is_valid(first, R"("x")"));
  BOOST_TEST(is_valid(first, R"("x")"));
  BOOST_TEST(!is_valid(R"({"$id": "https://example.com/a", "type": "null"})", R"("x")"));
}

BOOST_AUTO_TEST_CASE(a_bad_schema_is_pointed_into) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"properties": {"a": {"type": "text"}}})", "#/properties/a/type"},
      {R"({"items": {"$ref": "#/definitions/gone"}})", "#/items/$ref"},
      {R"({"$ref": "#/$defs/a", "$defs": {"a": {"allOf": [{"$ref": "#"}]}}})", "loop"},
      {R"({"not": {"pattern": "(a"}})", "#/not/pattern"},
      {R"({"pattern": "^(a+)+$"})", "#/pattern backtracks"},
      {R"({"$ref": "https://schemas.example/a.json"})", "never uses the network"},
      {R"({"$schema": "http://json-schema.org/draft-03/schema#"})", "#/$schema"},
  };
  for (const auto& [schema, part] : cases) {
    const Json error = validate(schema, '"' + std::string(60, 'a') + "!\"")["error"];
    BOOST_TEST(error["code"].text() == "INVALID_INPUT", schema);
    BOOST_TEST(error["details"]["schemaError"].is_true(), schema);
    BOOST_TEST(mentions(error["message"].text(), part), error);
  }
  const Json slow(Json::Array(20000, Json(std::string(20, 'a') + '!')));
  BOOST_TEST(mentions(validate(R"({"items": {"pattern": "^(a+)+$"}})", slow.dump()).dump(),
                      "#/items/pattern backtracks"));
  BOOST_TEST(validate("[]", "1")["error"]["details"]["received"].text() == "array");
}

BOOST_AUTO_TEST_CASE(keywords_without_effect_are_named) {
  for (const char* schema : {R"({"type": "array", "prefixItems": [false]})", R"({"fields": []})",
                             R"({"format": "colour"})", R"({"type": "null", "type": "array"})"}) {
    BOOST_TEST(validate(schema, "[1]")["meta"]["warnings"].items().size() == 1, schema);
  }
}

BOOST_AUTO_TEST_CASE(long_lists_are_cut_and_flagged) {
  const Json many(Json::Array(5000, Json(1)));
  const Json reply = validate(R"({"items": {"type": "string"}})", many.dump());
  BOOST_TEST(reply["data"]["error_count"].count() == 5000);
  BOOST_TEST(reply["data"]["truncated"].is_true());
  BOOST_TEST(reply["data"]["errors"].items().size() > 100);

  const Json text(std::string(30000, 'x'));
  BOOST_TEST(mentions(repair("{}", text.dump())["error"]["message"].text(), "result_bytes"));
}

BOOST_AUTO_TEST_CASE(the_closest_alternative_leads) {
  const Json errors = validate(R"({"oneOf": [
      {"properties": {"kind": {"const": "box"}}, "required": ["kind", "side"]},
      {"properties": {"kind": {"const": "disc"}, "r": {"type": "number"}}, "required": ["r"]}]})",
                               R"({"kind": "disc", "r": "2"})")["data"]["errors"];
  const Json explanations = explain(errors);
  BOOST_TEST_REQUIRE(explanations.items().size() == errors.items().size());
  BOOST_TEST(explanations.items().front()["path"].text() == "/r");
  BOOST_TEST(explanations.items().back()["explanation"].text().starts_with(
      "The closest alternative is oneOf/1, where the value at /r is not of the type"));
}

BOOST_AUTO_TEST_CASE(errors_of_other_validators_are_explained) {
  const Json explanations = explain(json(R"([
    {"instancePath": "", "keyword": "type", "schemaPath": "#/anyOf/0/type", "params": {"type": "null"}},
    {"instancePath": "", "keyword": "required", "schemaPath": "#/anyOf/1/required",
     "params": {"missingProperty": "id"}},
    {"instancePath": "", "keyword": "anyOf", "schemaPath": "#/anyOf"},
    {"path": "/a", "keyword": "custom", "message": "must be even"},
    {}])"));
  BOOST_TEST(explanations.items().at(2)["suggestion"].text() == R"(At /, add the property "id".)");
  BOOST_TEST(explanations.items().at(3)["error"].text() == "must be even");
  BOOST_TEST(explanations.items().at(4)["path"].text() == "/");
  BOOST_TEST(explain(Json::array()) == Json::array());
}

BOOST_AUTO_TEST_CASE(repair_lists_what_it_did) {
  const Json data = repair(R"({"additionalProperties": false, "required": ["tags"], "properties": {
      "age": {"type": "integer"}, "role": {"default": "user"}, "tags": {"type": "array"}}})",
                           "{age: '42', 'a/b': 1,}")["data"];
  BOOST_TEST(data["repaired"] == json(R"({"age": 42, "tags": [], "role": "user"})"));
  BOOST_TEST(!data["parseErrors"].items().empty());
  Json changes = data["changes"];
  for (Json& change : changes.items()) {
    BOOST_TEST(!change["reason"].text().empty());
    change.erase("reason");
  }
  BOOST_TEST(changes == json(R"([{"path": "/age", "action": "coerced", "from": "42", "to": 42},
                                 {"path": "/a~1b", "action": "removed", "from": 1},
                                 {"path": "/tags", "action": "added", "to": []},
                                 {"path": "/role", "action": "defaulted", "to": "user"}])"));
}

BOOST_AUTO_TEST_CASE(repair_keeps_strings_digits_and_keys) {
  const Json comma = repair("{}", R"({"a": "src/**/x.c", "b": "O'Brien, ] NaN", "n": 1.10e400,})");
  BOOST_TEST(comma["data"]["repaired"].dump() ==
             R"({"a":"src/**/x.c","b":"O'Brien, ] NaN","n":1.10e400})");
  BOOST_TEST(comma["data"]["parseErrors"].items().size() == 1);

  constexpr std::string_view repeats = R"([{"k":"a","v":1,"k":"b","v":2}])";
  BOOST_TEST(repair("{}", repeats)["data"]["repaired"].dump() == repeats);
  BOOST_TEST(!repair("{}", repeats)["meta"]["warnings"].items().empty());

  BOOST_TEST(mentions(repair("{}", R"({"a": [1, 2)")["meta"]["warnings"].dump(), "a guess"));
  for (const char* hopeless : {"no value here", R"("\udc00")"}) {
    const Json error = repair("{}", hopeless)["error"];
    BOOST_TEST(error["code"].text() == "PARSE_ERROR", hopeless);
    BOOST_TEST(!error["details"]["parseErrors"].items().empty());
  }
}

BOOST_AUTO_TEST_CASE(repair_cases) {
  const Json cases = json(read_file("tests/schema/repairs.json"));
  for (const Json& entry : cases.items()) {
    for (const Json& pair : entry["cases"].items()) {
      const std::string schema = entry["schema"].dump();
      const Json& expected = pair.items().back();
      const Json reply = repair(schema, pair.items().front().dump());
      BOOST_TEST(reply["data"]["repaired"] == expected,
                 entry["about"] << ": " << pair << " gave " << reply);
      BOOST_TEST(reply["meta"]["warnings"].items().empty() == is_valid(schema, expected.dump()));
    }
  }
}

namespace {

class Generator {
public:
  Json value(int depth) {
    constexpr const char* scalars[] = {"null",  "true",  "0",        "1",       "2.50",    "\"\"",
                                       "\"1\"", "\"x\"", "\"2.50\"", "\"007\"", "\"TRUE\""};
    if (depth == 0 || below(3) == 0) {
      return json(scalars[below(std::size(scalars))]);
    }
    Json container = below(3) == 0 ? Json::array() : Json::object();
    for (size_t count = below(4); count > 0; --count) {
      container.is_array() ? container.push(value(depth - 1))
                           : container.set(key(), value(depth - 1));
    }
    return container;
  }

  Json schema(int depth) {
    constexpr const char* types[] = {"null",   "boolean", "integer", "number",
                                     "string", "array",   "object"};
    Json made = Json::object();
    for (size_t count = 1 + below(4); count > 0; --count) {
      const size_t choice = below(depth == 0 ? 4 : 13);
      if (choice < 2) {
        made.set("type", types[depth > 0 && below(2) == 0 ? 6 : below(std::size(types))]);
      } else if (choice == 2) {
        made.set("default", value(1));
      } else if (choice == 3) {
        made.set("required", Json::array({key()}));
      } else if (choice < 8) {
        made.slot("properties").set(key(), schema(depth - 1));
      } else if (choice == 8) {
        made.set(below(2) == 0 ? "additionalProperties" : "unevaluatedProperties", false);
      } else if (choice == 9) {
        made.set(below(4) == 0 ? "not" : "items", schema(depth - 1));
      } else if (choice == 10) {
        made.update(Json::object({{"if", schema(1)}, {"then", schema(1)}, {"else", schema(1)}}));
      } else {
        constexpr const char* lists[] = {"allOf", "anyOf", "oneOf"};
        made.set(lists[below(3)], Json::array({schema(depth - 1), schema(depth - 1)}));
      }
    }
    return made;
  }

  size_t below(size_t bound) { return random_() % bound; }

private:
  std::string key() { return {static_cast<char>('a' + below(3))}; }

  std::mt19937 random_{20260302};
};

// Each change must find its `from` where it says.
Json replayed(Json document, const Json& changes) {
  for (const Json& change : changes.items()) {
    const std::string& path = change["path"].text();
    Json* parent = nullptr;
    Json* place = &document;
    for (size_t at = 1; at < path.size(); at += 2) {
      parent = std::exchange(place, place->is_array() ? &place->items().at(path[at] - '0')
                                                      : &place->slot(path.substr(at, 1)));
    }
    BOOST_TEST(*place == change["from"]);
    *place = change["to"];
    if (!change.has("to")) {
      parent->erase(path.substr(path.size() - 1));
    }
  }
  return document;
}

} // namespace

BOOST_AUTO_TEST_CASE(repair_properties) {
  Generator generator;
  size_t mended = 0;
  for (int round = 0; round < 3000; ++round) {
    Json made = generator.schema(3);
    made.set("$schema", "https://json-schema.org/draft/2020-12/schema");
    const std::string schema = made.dump();
    const Json before = generator.value(3);
    BOOST_TEST_CONTEXT(schema << " on " << before) {
      const Json once =
          repair(schema, generator.below(2) == 0 ? before.dump() : before.dump_pretty())["data"];
      BOOST_TEST_REQUIRE(once.has("repaired"));
      BOOST_TEST(replayed(before, once["changes"]) == once["repaired"]);
      if (once["repaired"] != before) {
        ++mended;
        BOOST_TEST(!is_valid(schema, before.dump()));
        BOOST_TEST(repair(schema, once["repaired"].dump())["data"]["changes"] == Json::array());
      }
    }
  }
  BOOST_TEST(mended > 200);
}

BOOST_AUTO_TEST_SUITE_END()
