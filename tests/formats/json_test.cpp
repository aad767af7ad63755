#include "formats/json_support.hpp"

#include <array>
#include <random>

using namespace assay;
using namespace assay::test;
using namespace std::string_view_literals;

namespace {

std::string verdict(std::string_view name, std::string_view text, const Arguments& settings = {}) {
  return summary(probe_text("validate", name, text, settings));
}

std::string member(size_t index) { return fmt::format(R"("key {}":{})", index, index); }

// Its strings look like structure, to mislead whatever starts in the middle.
std::string record(size_t index) {
  return fmt::format(R"({{"id":{},"note":"a\\\",[{{\"x\":1}},é \\","tags":[1,2,",",{{"id":[]}}]}})",
                     index);
}

struct Case {
  std::string_view text;
  std::string_view findings;
};

} // namespace

BOOST_AUTO_TEST_CASE(each_fault_is_named_and_placed) {
  const Case cases[] = {
      {"\xEF\xBB\xBF{\"a\": [1e999, -0, 123456789012345678901234567890]}\r\n", ""},
      {R"(["\ud800", {"a":1}, {"a":{"a":1},"b":2}])", ""},
      {"", "json.empty@1:1"},
      {" \n", "json.empty@2:1"},
      {"[1,\n2,\n]", "json.trailing-comma@2:2"},
      {R"({"a":1,})", "json.trailing-comma@1:7"},
      {"{ // why\n}", "json.comment@1:3"},
      {"[1] /* end */", "json.comment@1:5"},
      {"{'a':1}", "json.quotes@1:2"},
      {"[“a”]", "json.quotes@1:2"},
      {"{a:1}", "json.bare-key@1:2"},
      {"[NaN]", "json.non-finite@1:2"},
      {"[-Infinity]", "json.non-finite@1:3"},
      {"[None]", "json.constant@1:2"},
      {"[007]", "json.number@1:2"},
      {"[1.e3]", "json.number@1:4"},
      {"[1 2]", "json.missing-comma@1:4"},
      {R"({"a" 1})", "json.syntax@1:6"},
      {"[1}", "json.syntax@1:3"},
      {R"(["C:\data"])", "json.escape@1:5"},
      {"[\"a\tb\"]", "json.control-character@1:4"},
      {"[\"a\nb\"]", "json.line-break@1:4"},
      {"[\"caf\xE9\", 1]", "text.encoding@1:6"},
      {"\xFF\xFE[\0]\0"sv, "text.encoding@1:1"},
      {"[\0]\0"sv, "json.nul-byte@1:2"},
      {"{}\0junk"sv, "json.nul-byte@1:3"},
      {"[1,\u00A02]", "json.invisible-character@1:4"},
      {"```json\n{}\n```", "json.code-fence@1:1"},
      {"<html>", "json.markup@1:1"},
      {"{\"a\":1}\n{\"a\":2}\n", "json.lines@2:1"},
      {"{} x", "json.trailing-content@1:4"},
      {R"([{"k":"a","v":1,"k":"b","v":2}])", "json.repeated-key@1:17 json.repeated-key@1:25"},
      {R"({"é":1,"x":{"é":2},"\u00e9":3})", "json.repeated-key@1:20"},
      {R"({"12345678 a 12345678":1,"12345678 b 12345678":2,"12345678 a 12345678":3})",
       "json.repeated-key@1:50"},
  };
  for (const auto& [text, findings] : cases) {
    BOOST_TEST(verdict("a.json", text) == findings, text);
  }
}

BOOST_AUTO_TEST_CASE(every_cut_is_truncation) {
  const std::string_view text = R"({"é\u00e9\n": [true, -1.5e+3, null, {}]})";
  for (size_t size = 1; size < text.size(); ++size) {
    BOOST_TEST(verdict("a.json", text.substr(0, size)).starts_with("json.truncated@"), size);
  }
}

BOOST_AUTO_TEST_CASE(the_top_level_type_is_a_fact) {
  const Case cases[] = {{" {}", "dict"}, {"[]", "list"},   {R"("")", "str"},  {"-12", "int"},
                        {"7", "int"},    {"1e3", "float"}, {"false", "bool"}, {"null", "NoneType"}};
  for (const auto& [text, type] : cases) {
    BOOST_TEST(probe_text("validate", "a.json", text)["facts"]["top_level_type"].text() == type);
  }
}

BOOST_AUTO_TEST_CASE(limits_are_reported_as_such) {
  BOOST_TEST(verdict("a.json", "[[[]]]", {"max_depth=3"}) == "");
  const Json deep = probe_text("validate", "a.json", "[[[[]]]]", {"max_depth=3"});
  BOOST_TEST(summary(deep) == "json.too-deep@1:4");
  BOOST_TEST(deep["findings"].items()[0]["severity"].text() == "unchecked");
  BOOST_TEST(verdict("a.jsonl", "1\n[[[[]]]]", {"max_depth=3"}) == "json.too-deep@2:4");

  const std::string wide = "{" + joined(1000, ",", member) + ",\n" + member(3) + "}";
  BOOST_TEST(verdict("a.json", wide, {"max_keys=1000"}) == "json.repeated-key@2:1");
  BOOST_TEST(verdict("a.json", wide, {"max_keys=999"}) ==
             "json.many-keys@1:1 json.repeated-key@2:1");
}

BOOST_AUTO_TEST_CASE(json_lines_are_judged_one_by_one) {
  const Case cases[] = {
      {"\xEF\xBB\xBF{}\r\n\r\n  \n[1]\r\n2", ""},
      {"\n", "jsonl.empty@0:0"},
      {"{}\n{\"a\":\r\n{}\n[1,]\n{\"a\":1,\"a\":2}\n",
       "json.truncated@2:6 json.trailing-comma@4:3 json.repeated-key@5:8"},
      {"{} {}\n{},\n", "json.trailing-content@1:4 json.trailing-content@2:3"},
      {"{}\r{}\r", "jsonl.line-ends@2:1"},
      {"\n[\n  {\"a\": 1},\n  {\"a\": 2}\n]\n", "jsonl.one-document@2:1"},
  };
  for (const auto& [text, findings] : cases) {
    BOOST_TEST(verdict("a.jsonl", text) == findings, text);
  }

  const std::string large =
      joined(40'000, "\n", [](size_t index) { return index % 100 == 7 ? "{" : record(index); });
  const Json result = probe_text("validate", "a.ndjson", large);
  BOOST_TEST(result["facts"]["records"].count() == 39'600U);
  BOOST_TEST(result["findings"].items()[99]["line"].count() == 9908U);
  BOOST_TEST(result["findings"].items()[100]["count"].count() == 300U);
}

BOOST_AUTO_TEST_CASE(large_documents_of_any_shape_are_judged_as_small_ones) {
  constexpr size_t lines = 40'000;
  const auto keyed = [](size_t index) { return fmt::format("\"{}\":{}", index, record(index)); };
  const std::string shapes[] = {
      "[" + joined(lines, ",\n", record) + "]",
      R"({"type":"list","data":{"rows":[)" + joined(lines, ",\n", record) + R"(]},"end":1})",
      "{" + joined(lines, ",\n", keyed) + "}",
  };
  std::mt19937 random(7);
  for (const std::string& text : shapes) {
    BOOST_TEST(verdict("a.json", text) == "");
    for (int round = 0; round < 4; ++round) {
      const size_t index = random() % lines;
      const size_t tags = text.find("\"tags\"", text.find(record(index)));
      const auto found = [&](std::string_view replacement, std::string_view code) {
        return verdict("a.json", std::string(text).replace(tags, 6, replacement))
            .starts_with(fmt::format("{}@{}:", code, index + 1));
      };
      BOOST_TEST(found("'tags'", "json.quotes"));
      BOOST_TEST(found("\"note\"", "json.repeated-key"));
    }
  }
  BOOST_TEST(verdict("a.json", "{" + joined(lines, ",\n", keyed) + ",\n" + keyed(20'000) + "}") ==
             "json.repeated-key@40001:1");
  // Members in an array are sound as a run of their own, but not where they stand.
  BOOST_TEST(verdict("a.json", "[1,\n" + joined(lines, ",\n", keyed) + "]") == "json.syntax@2:4");

  const std::string long_string = "\"" + joined(600'000, "", [](size_t) { return "é\\n,"; });
  BOOST_TEST(verdict("a.json", long_string + "\"") == "");
  BOOST_TEST(verdict("a.json", long_string + "\xC3 \"  ") == "text.encoding@1:2400002");
}

BOOST_AUTO_TEST_CASE(the_reader_gives_exact_values_and_spans) {
  const Json result = probe_text("read", "a.json",
                                 "\xEF\xBB\xBF"
                                 R"({"a\n": ["\ud83d\ude00\/é", 1.50E+400], "": null, "": true})");
  BOOST_TEST(result["documents"].dump() == R"([{"a\n":["😀/é",1.50E+400],"":null,"":true}])");
  BOOST_TEST(result["scalars"].dump() ==
             R"([["","\"\\ud83d\\ude00\\/é\""],["","1.50E+400"],["","null"],["","true"]])");

  const Json damaged = probe_text("read", "a.jsonl", "1\n\n2\r\n[3,\n4\n");
  BOOST_TEST(damaged["documents"].dump() == "[1,2,[3]]");
  BOOST_TEST(summary(damaged) == "json.truncated@4:4");
}

BOOST_AUTO_TEST_CASE(runs_read_as_the_whole_does) {
  const std::string lines = joined(100, "\r\n", record);
  const Json split_lines = probe_text("read-split", "a.jsonl", lines);
  BOOST_TEST(split_lines["ranges"].count() > 10U);
  BOOST_TEST(split_lines["documents"] == probe_text("read", "a.jsonl", lines)["documents"]);

  const std::string array = " [" + joined(100, " , ", record) + "]\n";
  const Json split_items = probe_text("read-split", "a.json", array);
  BOOST_TEST(split_items["ranges"].count() > 10U);
  BOOST_TEST(split_items["documents"] == split_lines["documents"]);
  BOOST_TEST(probe_text("read-split", "a.json", "{}")["ranges"].count() == 0U);

  std::mt19937 random(11);
  for (int round = 0; round < 60; ++round) {
    std::string text = array;
    text[round < 6 ? text.size() - 2 : 2 + random() % (text.size() - 2)] = "\"\\[],1"[round % 6];
    const std::string whole = summary(probe_text("read", "a.json", text));
    const std::string runs = summary(probe_text("read-split", "a.json", text));
    BOOST_TEST((whole.empty() ? runs.empty() : mentions(runs, whole)), whole << " / " << runs);
  }
}

BOOST_AUTO_TEST_CASE(records_are_rows_and_keys_are_columns) {
  const std::string_view records[] = {
      R"({"id":50000000000000000001,"na\u006de":"a\nb","ok":true})",
      R"({"tags": [1, {"x y": "\" é"}], "name": "007", "id": 1.50})", "{}", R"({"ok":null,"":{}})"};
  const auto at = [&](size_t index) { return records[index]; };
  const Json expected = Json::parse(R"([
      ["number:50000000000000000001", "text:a\nb", "boolean:true", null, null],
      ["number:1.50", "text:007", null, "json:[1,{\"x y\":\"\\\" é\"}]", null],
      [null, null, null, null, null], [null, null, null, null, "json:{}"]])");
  const std::array<std::string, 3> files[] = {
      {"a.jsonl", "\xEF\xBB\xBF" + joined(4, "\r\n\r\n", at), ""},
      {"a.json", "[" + joined(4, " ,\n", at) + "]\n", ""},
      {"a.json", R"({"n":[1],"rows":[)" + joined(4, ",", at) + R"(],"z":1})", ""},
      {"a.json", joined(4, "\n", at), "json.lines@0:0"}};
  for (const auto& [name, text, findings] : files) {
    const Json result = probe_text("source", name, text);
    BOOST_TEST(summary(result) == findings);
    BOOST_TEST_REQUIRE(result["tables"].items().size() == 1U);
    const Json& table = result["tables"].items()[0];
    BOOST_TEST(table["columns"].dump() == R"(["id","name","ok","tags",""])");
    BOOST_TEST(table["rows"] == expected);
    BOOST_TEST(table["places"].items().at(1).count() == text.find(records[1]));
  }
}

BOOST_AUTO_TEST_CASE(an_object_offers_its_arrays_of_objects) {
  const auto names = [](const std::string& text) {
    const Json::Array tables = probe_text("source", "a.json", text)["tables"].items();
    return joined(tables.size(), " ", [&](size_t index) { return tables[index]["name"].text(); });
  };
  BOOST_TEST(names(R"({"data":{"hits":[{"in":[{}]}]},"a":[{}],"b":[[{}]],"c":[0,{}]})") ==
             "a c data.hits");
  const std::string by_id =
      joined(1001, ",", [](size_t index) { return fmt::format(R"("{}":[{{}}])", index); });
  BOOST_TEST(names(R"({"a":[{}],"index":{)" + by_id + "}}") == "a");
  BOOST_TEST(summary(probe_text("source", "a.json", "{" + by_id + "}")) == "json.many-tables@0:0");
}

BOOST_AUTO_TEST_CASE(records_by_id_and_rows_under_their_columns_are_tables) {
  const auto tables = [](std::string_view text) {
    const Json result = probe_text("source", "a.json", text);
    std::string shown;
    for (const Json& table : result["tables"].items()) {
      shown += table["name"].text() + table["columns"].dump() + table["rows"].dump() + " ";
    }
    std::erase(shown, '"');
    return shown + summary(result);
  };
  const Case cases[] = {
      {R"({"p1":{"qty":1},"p\u0032":{"qty":2,"at":{"a":{"x":1},"b":{"x":2}}}})",
       R"([_key,qty,at][[text:p1,number:1,null],[text:p2,number:2,json:{\a\:{\x\:1},\b\:{\x\:2}}]] )"},
      {R"({"orders":{"a":{"n":1},"b":{"n":2}},"links":[{"to":1}]})",
       "links[to][[number:1]] orders[_key,n][[text:a,number:1],[text:b,number:2]] "},
      {R"({"data":[["x",[1]],["y",null]],"columns":["k",2026],"index":[0,1]})",
       "data[k,2026][[text:x,json:[1]],[text:y,null]] "},
      {R"({"r":{"columns":[{"name":"k","type":{"name":"int"}}],"rows":[[1]]}})",
       "r.rows[k][[number:1]] "},
      {R"({"columns":["k"],"data":[]})", "data[k][] "},
      {R"({"columns":["k"],"index":["a"],"data":[[1]]})",
       "data[k][[number:1]] json.row-labels@0:0"},
      {R"({"columns":["k","n"],"data":[[1,2],[3]]})", "data[k,n][] json.row-length@1:36"},
      {R"({"db":{"host":"a"},"log":{"level":1}})", "json.no-table@0:0"},
      {R"({"qty":{"0":1,"1":2},"price":{"0":3,"1":4}})", "json.no-table@0:0"}};
  for (const auto& [text, expected] : cases) {
    BOOST_TEST(tables(text) == expected);
  }
  const std::string many = joined(5000, ",", [](size_t index) {
    return fmt::format(R"("k{}":{{"n":{}{}}})", index, std::string(600, ' '), index);
  });
  BOOST_TEST(probe_text("source", "a.json", "{" + many + "}")["tables"]
                 .items()
                 .at(0)["rows"]
                 .items()
                 .at(4999)
                 .dump() == R"(["text:k4999","number:4999"])");
}

BOOST_AUTO_TEST_CASE(a_table_says_what_it_left_out_or_why_it_cannot_be_read) {
  const Json odd = probe_text("source", "a.json", R"([{"k":1,"k":null},5,[{"x":1}],{"k":2}])");
  BOOST_TEST(odd["tables"].items()[0]["rows"].dump() == R"([[null],["number:2"]])");
  BOOST_TEST(summary(odd) == "json.repeated-key@1:9 json.not-an-object@1:19");
  BOOST_TEST(odd["findings"].items()[1]["count"].count() == 2U);

  const Case cases[] = {{"[]", "json.no-records@0:0"},
                        {"[1,2]", "json.no-table@0:0"},
                        {R"({"a":1})", "json.no-table@0:0"},
                        {R"([{"a":1},{"a":)", "json.truncated@1:15"},
                        {R"({"a":[{}],})", "json.trailing-comma@1:10"},
                        {R"([{"a":1,"b":1},{"c":1}])", "json.many-columns@0:0"}};
  for (const auto& [text, findings] : cases) {
    BOOST_TEST(summary(probe_text("source", "a.json", text, {"max_columns=2"})) == findings, text);
  }
}

BOOST_AUTO_TEST_CASE(a_large_table_is_whole_and_in_order) {
  constexpr size_t count = 5000;
  const auto row = [](size_t index) {
    return fmt::format(R"({{{}"{}":{}}})", std::string(600, ' '), 9 - index / 1000, index);
  };
  const std::string array = "[" + joined(count, ",\n", row) + "]";
  for (const auto& [name, text] : {std::pair{"a.jsonl", joined(count, "\n", row)},
                                   {"a.json", array},
                                   {"a.json", R"({"rows":)" + array + R"(,"more":[1,2]})"}}) {
    const Json table = probe_text("source", name, text)["tables"].items().at(0);
    BOOST_TEST(table["columns"].dump() == R"(["9","8","7","6","5"])");
    BOOST_TEST_REQUIRE(table["rows"].items().size() == count);
    for (size_t index = 0; index < count; index += 37) {
      BOOST_TEST(table["rows"].items()[index].items()[index / 1000].text() ==
                 fmt::format("number:{}", index));
    }
  }
  const std::string damaged = std::string(array).replace(array.find(":2500}"), 2, ":\"");
  BOOST_TEST(summary(probe_text("source", "a.json", damaged)) == "json.line-break@2501:612");
}
