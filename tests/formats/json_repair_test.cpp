#include "formats/json_support.hpp"

#include <random>
#include <set>

using namespace assay;
using namespace assay::test;
using namespace std::string_view_literals;

namespace {

Json mend(std::string_view text, std::string_view name = "a.json") {
  return probe_text("repair:json_syntax", name, text);
}

Json lay_out(std::string_view text) { return probe_text("repair:json_format", "a.json", text); }

// The gravest kind among the edits.
std::string gravest(const Json& result) {
  std::set<std::string> kinds;
  for (const Json& edit : result["edits"].items()) {
    kinds.insert(edit["kind"].text());
  }
  return kinds.contains("loss") ? "loss" : kinds.empty() ? "none" : *kinds.begin();
}

struct Mend {
  std::string_view text;
  std::string_view repaired;
};

void expect(std::string_view kind, std::initializer_list<Mend> cases,
            std::string_view name = "a.json") {
  for (const auto& [text, repaired] : cases) {
    BOOST_TEST_CONTEXT(text) {
      const Json result = mend(text, name);
      BOOST_TEST(summary(result) == "");
      BOOST_TEST(result["repaired"].text() == repaired);
      BOOST_TEST(gravest(result) == kind);
    }
  }
}

// Writes one random value twice: as JSON, and with damage that keeps its meaning.
class Twins {
public:
  explicit Twins(unsigned seed) : random_(seed) { container(0); }

  std::string clean;
  std::string damaged;

private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string_view pick(std::initializer_list<std::string_view> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  void add(std::string_view strict, std::string_view loose) {
    clean += strict;
    damaged += loose;
  }
  void gap() {
    damaged += pick({"", "", " ", "\r\n", " /* \"a\", ] */", " // it's {\n", " # \"\n", "\u00A0"});
  }

  void string() {
    const std::string_view quote = pick({"\"", "\"", "'", "“"});
    add("\"", quote);
    for (size_t left = random_() % 5; left > 0; --left) {
      const std::string_view piece =
          pick({"a", " ", "é😀", "//", "/*", "*/", ", ]", "}", ": ", "NaN", "True", "\\\\", "\\n",
                "\\\"", "'", "```", "\\u00e9"});
      add(piece, piece == "\\n" && chance(2)       ? "\n"
                 : piece == "'" && quote == "'"    ? "\\'"
                 : piece == "\\\"" && quote == "'" ? "\""
                                                   : piece);
    }
    add("\"", quote == "“" ? "”" : quote);
  }

  void value(size_t depth) {
    if (depth < 4 && chance(3)) {
      container(depth);
    } else if (chance(2)) {
      string();
    } else {
      const std::string_view word =
          pick({"true", "null", "0", "-0.10", "1E+400", "12345678901234567890123"});
      add(word, chance(2) ? word : word == "true" ? "True" : word == "null" ? "None" : word);
    }
  }

  void container(size_t depth) {
    const bool is_object = chance(2);
    add(is_object ? "{" : "[", is_object ? "{" : "[");
    const size_t count = random_() % 4 + (depth == 0 ? 4 : 0);
    for (size_t index = 0; index < count; ++index) {
      if (index > 0) {
        // Python joins adjacent strings, so a comma between two of them would be a guess.
        add(",", damaged.ends_with('\'') ? "," : pick({",", ",", "\n", " "}));
      }
      gap();
      if (is_object) {
        if (chance(2)) {
          string();
        } else {
          const std::string_view key = pick({"id", "_a1", "$ref", "größe", "null", "7"});
          add(fmt::format("\"{}\"", key), key);
        }
        add(":", pick({":", " : "}));
        gap();
      }
      value(depth + 1);
    }
    damaged += count > 0 && chance(2) ? "," : "";
    gap();
    add(is_object ? "}" : "]", is_object ? "}" : "]");
  }

  std::mt19937 random_;
};

} // namespace

BOOST_AUTO_TEST_CASE(certain_mends_are_syntax) {
  expect("syntax",
         {{R"({"a": "src/**/x.c", "b": "O'Brien, ] NaN",})",
           R"({"a": "src/**/x.c", "b": "O'Brien, ] NaN"})"},
          {R"([{"k":"a","v":1,"k":"b","v":2},])", R"([{"k":"a","v":1,"k":"b","v":2}])"},
          {R"({"a":1 "b":"x""c":[1 2 "y" {}{}]})", R"({"a":1, "b":"x","c":[1, 2, "y", {},{}]})"},
          {R"({u'a': 'it\'s "x"\xe9', b: “c”})", R"({"a": "it's \"x\"\u00e9", "b": "c"})"},
          {R"(['\U0001f600'])", R"(["\ud83d\ude00"])"},
          {"{\r\n  // why\r\n  \"a\": 1, # b\r\n}/**/", "{\r\n  \"a\": 1\r\n}"},
          {"[True,FALSE,None,+1,.5,-5.,1.e3,0x1F]", "[true,false,null,1,0.5,-5.0,1.0e3,31]"},
          {"[\"a\r\n\tb\"]", R"(["a\r\n\tb"])"},
          {"```json\n{\"a\": \"```\"}\n```\n", "{\"a\": \"```\"}\n\n"},
          {"Here it is:\n```\n'x'\n```\nHope that helps!", "\"x\"\n"},
          {"The answer is {a: 1}. Enjoy.", "{\"a\": 1}"},
          {"\xEF\xBB\xBF[1];", "\xEF\xBB\xBF[1]"},
          {"True", "true"}});
}

BOOST_AUTO_TEST_CASE(likely_mends_are_guesses) {
  expect("guess", {{R"({"a":[1,{"b":"x)", R"({"a":[1,{"b":"x"}]})"},
                   {R"({"p": ["part C", "part F]})", R"({"p": ["part C", "part F"]})"},
                   {"{ 'a': 'x }\n", "{ \"a\": \"x\" }\n"},
                   {R"({"p": ["a [b]])", R"({"p": ["a [b]"]})"},
                   {R"(["see [1])", R"(["see [1]"])"},
                   {R"({"a":"{\"b\":{}})", R"({"a":"{\"b\":{}}"})"},
                   {"[\"x\\u00", R"(["x"])"},
                   {"[\"x\xC3", R"(["x"])"},
                   {R"({"a":1,"b":)", R"({"a":1,"b":null})"},
                   {"[1,tr", "[1,true]"},
                   {"[1,2,\n", "[1,2]\n"},
                   {"```json\n[\"x\n```", "[\"x\"]\n"},
                   {"[undefined]", "[null]"},
                   {"[#fff,\n#000\n]", "[\"#fff\",\n\"#000\"\n]"},
                   {"[1,,2]", "[1,2]"},
                   {"['a '\n'b']", "[\"a \",\n\"b\"]"},
                   {"[1 234]", "[1, 234]"},
                   {R"({"a":"say "hi", then go"})", R"({"a":"say \"hi\", then go"})"},
                   {"['O'Brien']", R"(["O'Brien"])"},
                   {R"({"a": "x”, "b": 1})", R"({"a": "x", "b": 1})"},
                   {R"(["C:\data\new"])", R"(["C:\\data\\new"])"},
                   {R"(["\d+\n"])", R"(["\\d+\n"])"},
                   {"{a: 007, b: http://x/y}", R"({"a": "007", "b": "http://x/y"})"},
                   {R"({"a":[1,2})", R"({"a":[1,2]})"},
                   {"[(1, 2)]]", "[[1, 2]]"},
                   {R"({"a" 1})", R"({"a": 1})"},
                   {"{\"a\":\"use \"#\" here\",\n\"b\":1}", "{\"a\":\"use \",\n\"b\":1}"},
                   {"users: [true]", "[true]"}});
}

BOOST_AUTO_TEST_CASE(what_drops_something_is_loss) {
  expect("loss", {{"[NaN,-Infinity]", "[null,null]"},
                  {R"({"a":1,"b)", R"({"a":1})"},
                  {"For [\"x\"]:\n```json\n{}\n```\n1. \"a\": is gone", "{}\n"},
                  {"[1 /* 2, 3]", "[1] "},
                  {"See [1] for 3 more:\n{}", "{}"},
                  {"name: Ann Lee\ntags: [true]", "[true]"}});
}

BOOST_AUTO_TEST_CASE(a_refusal_says_where) {
  const Mend cases[] = {{"", "1:1"},
                        {"not JSON at all", "1:1"},
                        {"{\"a\": \"x,\n \"b\": 1}", "1:7"},
                        {"{\"a\": \"x\n}\n", "1:7"},
                        {R"(["a, "b", "c"])", "1:2"},
                        {R"({"a":,"b":1})", "1:6"},
                        {R"([{"a": "x}, 1])", "1:8"},
                        {"{a}", "1:3"},
                        {"[1, 2, ...]", "1:8"},
                        {R"({"a":1}, "b":2})", "1:10"},
                        {R"("a": [1])", "1:4"},
                        {"{}\n{}\n", "2:1"},
                        {"```\n{}\n```\nor\n```\n{\"a\":1}\n```", "6:1"}};
  for (const auto& [text, place] : cases) {
    BOOST_TEST(summary(mend(text)) == "json.beyond-repair@" + std::string(place), text);
  }
  BOOST_TEST(summary(mend("[\"caf\xE9 au lait\",]")) == "text.encoding@1:6");
  BOOST_TEST(summary(mend("\xFF\xFE[\0]\0"sv)) == "text.encoding@1:1");
  BOOST_TEST(summary(mend("[1,\0\0\0"sv)) == "json.nul-byte@1:4");
  BOOST_TEST(summary(mend(std::string(20'000, '['))) == "json.beyond-repair@1:10001");
}

BOOST_AUTO_TEST_CASE(json_lines_are_mended_one_by_one) {
  expect("none", {{"{}\r\n\r\n[1]", "{}\r\n\r\n[1]"}}, "a.jsonl");
  expect("syntax",
         {{"{a:1},\r\n{}\r\n// c\r\n{'b':2,}", "{\"a\":1}\r\n{}\r\n\r\n{\"b\":2}"},
          {"```jsonl\n{}{}\n```", "\n{}\n{}\n"}},
         "a.NDJSON");
  expect("guess",
         {{"{\"a\":\"x\n{\"a\":[1\n{}", "{\"a\":\"x\"}\n{\"a\":[1]}\n{}"},
          {"{\"a\":\"x}\n{}", "{\"a\":\"x\"}\n{}"},
          {"{\"a\":\"x\ny\",b:1}\n{}", "{\"a\":\"x\\ny\",\"b\":1}\n{}"}},
         "a.jsonl");
  expect("loss", {{"{}\nTraceback\n{}", "{}\n\n{}"}}, "a.jsonl");
  BOOST_TEST(summary(mend("{}\nb\":1}\n", "a.jsonl")) == "json.beyond-repair@2:1");
  BOOST_TEST(summary(mend("[\n{}\n]\n", "a.jsonl")) == "jsonl.one-document@1:1");
}

BOOST_AUTO_TEST_CASE(formatting_touches_only_white_space) {
  const Json result = lay_out("\xEF\xBB\xBF \r\n"
                              R"({"k" :1.10E+2 ,"k":[ ],"\u00e9":[{ },[" é"]]})");
  BOOST_TEST(result["repaired"].text() == R"({
  "k": 1.10E+2,
  "k": [],
  "\u00e9": [
    {},
    [
      " é"
    ]
  ]
}
)");
  BOOST_TEST(gravest(result) == "syntax");
  BOOST_TEST(lay_out(" 1")["repaired"].text() == "1\n");
  BOOST_TEST(summary(lay_out("[1,]")) == "json.trailing-comma@1:3");
  BOOST_TEST(summary(lay_out(std::string(9000, '[') + std::string(9000, ']')))
                 .starts_with("json.too-much-indentation@"));
}

BOOST_AUTO_TEST_CASE(damage_that_keeps_the_meaning_is_undone_exactly) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Twins twins(seed);
    BOOST_TEST_CONTEXT(twins.damaged) {
      const Json result = mend(twins.damaged);
      BOOST_TEST(summary(result) == "");
      BOOST_TEST((gravest(result) == "syntax" || gravest(result) == "none"));
      // Formatting keeps each token, so equal layouts mean equal bytes in each string and number.
      const std::string laid_out = lay_out(twins.clean)["repaired"].text();
      BOOST_TEST(lay_out(result["repaired"].text())["repaired"].text() == laid_out);
      if (seed < 25) {
        BOOST_TEST(Json::parse(laid_out) == Json::parse(twins.clean));
        BOOST_TEST(gravest(lay_out(laid_out)) == "none");
        BOOST_TEST(gravest(mend(twins.clean)) == "none");
        BOOST_TEST(gravest(mend(result["repaired"].text())) == "none");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(every_cut_is_closed_and_flagged) {
  const std::string_view text = R"({"é\u00e9": [true, -1.5e+3, "a\\é\n", {"b": null}], "c": {}})";
  for (size_t size = 1; size < text.size(); ++size) {
    BOOST_TEST_CONTEXT(text.substr(0, size)) {
      const Json result = mend(text.substr(0, size));
      BOOST_TEST(summary(result) == "");
      BOOST_TEST((gravest(result) == "guess" || gravest(result) == "loss"));
      BOOST_CHECK_NO_THROW(Json::parse(result["repaired"].text()));
    }
  }
}

BOOST_AUTO_TEST_CASE(any_damage_gives_valid_text_or_a_refusal) {
  constexpr std::string_view noise = "\"'\\,:[]{}()/*#\n x1-`";
  std::mt19937 random(5);
  for (unsigned seed = 0; seed < 150; ++seed) {
    const std::string_view name = seed % 3 == 0 ? "a.jsonl" : "a.json";
    std::string text = seed % 3 == 0 ? Twins(seed).clean + "\n{}" : Twins(seed).damaged;
    text[random() % text.size()] = noise[random() % noise.size()];
    if (const Json result = mend(text, name); summary(result).empty()) {
      const Json verdict = probe_text("read", name, result["repaired"].text());
      BOOST_TEST(summary(verdict) == "", text);
    }
  }
}
