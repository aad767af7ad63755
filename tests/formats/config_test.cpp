// YAML and TOML.
#include "formats/probed.hpp"

#include <array>
#include <random>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

std::string documents(std::string_view name, std::string_view text) {
  return probe_bytes("read", name, text)["documents"].dump();
}

// The bytes that each scalar spans.
std::string spans(std::string_view name, std::string_view text) {
  const Json result = probe_bytes("read", name, text);
  std::string joined;
  for (const Json& scalar : result["scalars"].items()) {
    joined += "<" + scalar.items()[1].text() + ">";
  }
  return joined;
}

std::string place(std::string_view name, std::string_view text) {
  const Json result = probe_bytes("validate", name, text);
  return first_finding(result)["line"].text() + ":" + first_finding(result)["column"].text();
}

std::string doubling_aliases(int levels) {
  std::string text = "- &a [x]\n";
  for (int level = 0; level < levels; ++level) {
    text += level % 2 == 0 ? "- &b [*a, *a]\n" : "- &a [*b, *b]\n";
  }
  return text;
}

} // namespace

BOOST_AUTO_TEST_CASE(yaml_verdicts) {
  expect_verdicts(
      "a.yml",
      {
          {"comments only", "# none\n", ""},
          {"empty", "", "warning yaml.empty"},
          {"BOM and CRLF", "\xEF\xBB\xBF# x\r\na:\r\n  - 1\r\n", ""},
          {"keys alike", "1: a\n'1': b\nc: {1: d}\n---\n1: a\n", ""},
          {"repeated key", "a: 1\nb: {a: 1}\n\"a\": 2\n", "error yaml.duplicate-key"},
          {"repeated number", "{16: a, 0x10: b}", "error yaml.duplicate-key"},
          {"repeated by alias", "&k a: 1\n*k : 2\n", "error yaml.duplicate-key"},
          {"repeated merge", "a: &a {}\nb:\n  <<: *a\n  <<: *a\n", "warning yaml.duplicate-merge"},
          {"no key", ": a\n", "warning yaml.missing-key"},
          {"alias too early", "a: *b\nb: &b 1\n", "error yaml.undefined-alias"},
          {"alias across documents", "&a 1\n---\n*a\n", "error yaml.undefined-alias"},
          {"tab", "a:\n\tb: 1\n", "error yaml.tab"},
          {"indentation", "a:\n    b: 1\n  c: 2\n", "error yaml.indentation"},
          {"colon in a value", "a: b: c\n", "error yaml.colon"},
          {"Windows path", R"(a: "C:\data")", "error yaml.escape"},
          {"open quote", "a: \"b", "error yaml.quotes"},
          {"open bracket", "a: [1, 2", "error yaml.brackets"},
          {"bracket at the margin", "a: [\n  1,\n]\n", "warning yaml.flow-indent"},
          {"bracket never closed", "a: [1,\nb: 2\n", "error yaml.flow-indent"},
          {"Helm", "a: 1\n{{- if .Values.b }}\nb: 2\n{{- end }}\n", "unchecked yaml.template"},
          {"if first", "{{ if .Values.x }}\na: 1\n{{ end }}\n", "unchecked yaml.template"},
          {"range first", "{{ range .a }}\n\n# b\nb: 1\n{{ end }}\n", "unchecked yaml.template"},
          {"after a BOM", "\xEF\xBB\xBF{{ if .a }}\r\na: 1\r\n", "unchecked yaml.template"},
          {"ERB", "<% if a %>\nb: 1\n<% end %>\n", "unchecked yaml.template"},
          {"variable first", "{{ $x := 1 }}\na: 1\n", "unchecked yaml.template"},
          {"comment first", "{{/*\nwhat: this\nis\nfor\n*/}}\na: 1\n", "unchecked yaml.template"},
          {"with", "a:\n  {{ with .b }}\n  b: 1\n  {{ end }}\n", "unchecked yaml.template"},
          {"tag that parses", "a: {{ .Values.a }}\nb: {{ b }}\n", "warning yaml.template"},
          {"Jinja comment", "{# a #}\na: 1\nb: 2\n", "unchecked yaml.template"},
          {"tags in text", "a: '{{ .b }}'\nc: |\n  {{ end }}\nd: 1\n e: 2\n",
           "error yaml.indentation"},
          {"GitHub Actions", "a: ${{ if }}: 1\n", "error yaml.colon"},
          {"Latin-1", "a: caf\xE9\n", "error text.encoding"},
          {"after a NUL", "a: 1\n\0["s, "error yaml.control-character"},
          {"control in quotes", "a: '\x1B'", "error yaml.control-character"},
          {"C1 in quotes", "a: '\xC2\x99'", ""},
          {"C1 in a comment", "# \xC2\x99\na: 'b'", "error yaml.control-character"},
          {"deep", repeated("[", 1001) + repeated("]", 1001), "unchecked yaml.depth-limit"},
          {"far too deep", "- " + repeated("[{a: ", 500000), "unchecked yaml.depth-limit"},
          {"brackets as text", "a: '" + repeated("[", 50000) + "'\nb: [1]", ""},
          {"many aliases", doubling_aliases(18), ""},
          {"bomb", doubling_aliases(100), "unchecked yaml.alias-limit"},
          {"loop", "&a [*a]", ""},
      });
  BOOST_TEST(place("a.yaml", "é: 1\nb: {é: 1, é: 2}\n") == "2:11");
  BOOST_TEST(place("a.yaml", "[" + repeated("1, ", 30000) + "*a]") == "1:90002");
}

BOOST_AUTO_TEST_CASE(yaml_scalars_follow_the_core_schema) {
  BOOST_TEST(documents("a.yaml", "[NO, yes, 12:30, 2024-01-02, 1_000, 0x, 1e, ., ~, True, '1']") ==
             R"([["NO","yes","12:30","2024-01-02","1_000","0x","1e",".",null,true,"1"]])");
  BOOST_TEST(documents("a.yaml", "[+1, .5, -2., 1.10, 1E+999, 0o17, 0x10000000000000001, -.inf]") ==
             R"([[1,0.5,-2.0,1.10,1E+999,15,18446744073709551617,"-inf"]])");
  BOOST_TEST(documents("a.yaml", "1.10: !!str 1\n~: !!float '2'\n---\n---\n3") ==
             R"([{"1.10":"1","~":2.0},null,3])");
}

BOOST_AUTO_TEST_CASE(yaml_merges_yield_to_own_keys_and_earlier_sources) {
  BOOST_TEST(documents("a.yaml", "- &a {x: 1, y: 1}\n- &b {<<: *a, y: 2, z: 2}\n"
                                 "- {x: 3, <<: [*a, *b]}\n- *b\n- {'<<': *a}\n- {<<: 1}") ==
             R"([[{"x":1,"y":1},{"x":1,"y":2,"z":2},{"z":2,"y":1,"x":3},{"x":1,"y":2,"z":2},)"
             R"({"<<":{"x":1,"y":1}},{"<<":1}]])");
  BOOST_TEST(spans("a.yaml", "a: own\n<<: {a: overridden}") == "<overridden><own>");
}

BOOST_AUTO_TEST_CASE(yaml_spans_cover_whole_scalars) {
  BOOST_TEST(spans("a.yaml", "\xEF\xBB\xBFé: &x !!str \"q\\\"\" # |\nb: # >\n  |- # c\n  t\n\n"
                             "c: [*x, '', it''s]\nd: one\n  two \ne:\nf: >\n") ==
             "<\"q\\\"\"><|- # c\n  t><\"q\\\"\"><''><it''s><one\n  two><><>>");
  BOOST_TEST(spans("a.yaml", "\xEF\xBB\xBF[" + repeated("[], ", 20000) + "'a']") == "<'a'>");
}

BOOST_AUTO_TEST_CASE(yaml_brackets_mean_the_same_long_or_short) {
  const std::string padding(70000, ' ');
  for (const std::string form : {"# c\n@",
                                 "a\n--- # c\n\n  @\n---\n@",
                                 "- @\n- - @",
                                 "a:\n  @\nb: 1",
                                 "a: [0, @, [@]]",
                                 "{a: [@, {b: [@]}]}",
                                 "- &x\n  @\n- *x",
                                 "a: !t [\n  @,\n  @ ]",
                                 "a: |\n  @\nb:\n- @",
                                 "a: b\n  @",
                                 "a: '\n  @'\nb: [@]",
                                 "a:\n@",
                                 "- @\n  b: 1",
                                 "- @ x",
                                 "[@: 1]",
                                 "[[@, *none]]",
                                 "[[@, 1",
                                 "[@ @]",
                                 "- @\r\n- @\r\n",
                                 "%YAML 1.2\n---\n@",
                                 "a: [\n@]",
                                 "? @\n: @"}) {
    const auto outcome = [&](const std::string& mode, const std::string& gap) {
      std::string text;
      for (const char byte : form) {
        text += byte == '@' ? "[1, \"]\"," + gap + "{b: 2}]" : std::string(1, byte);
      }
      const Json result = probe_bytes(mode, "a.yaml", text);
      std::string seen = summary(result) + result["scalars"].dump() +
                         (summary(result).empty() ? result["documents"].dump() : "");
      std::erase(seen, ' ');
      return mode == "validate" || summary(result).empty() ? seen : summary(result);
    };
    for (const std::string mode : {"validate", "read"}) {
      BOOST_TEST(outcome(mode, padding) == outcome(mode, " "), mode << " " << form);
    }
  }
}

BOOST_AUTO_TEST_CASE(yaml_checks_long_lists_in_little_memory) {
  const Folder folder;
  const std::string policy =
      folder.write("p.toml", "version = 1\n[limits]\nworker_memory_mb = 150\n");
  const std::string list = "[" + repeated("1,", 500000) + "1]";
  for (const std::string& text : {"---\n" + list, "- " + list, "a: [" + list + "]"}) {
    const Outcome outcome =
        test::assay({"check", folder.write("a.yaml", text), "--policy", policy});
    BOOST_TEST(outcome.status == 0, outcome.out);
  }
}

BOOST_AUTO_TEST_CASE(yaml_reader_says_what_it_cannot_deliver) {
  expect_verdicts(
      "a.yaml",
      {
          {"bomb", doubling_aliases(100), "unchecked yaml.alias-limit"},
          {"loop", "&a [*a]", "unchecked yaml.recursive-alias"},
          {"deep by alias", "- &a [[1]]\n- [*a]", "unchecked yaml.depth-limit", {"max_depth=3"}},
          {"list as key", "[a]: b", "unchecked yaml.complex-key"},
          {"long number", "0x" + repeated("f", 1025), "unchecked yaml.number-limit"},
          {"tag", "a: !Ref b", "warning yaml.tag"},
          {"postcode", "zip: 00420", "warning yaml.leading-zero"},
      },
      "read");
  BOOST_TEST(documents("a.yaml", "1\n---\na: [2, {b: *c}]") == R"([1,{"a":[2,{}]}])");
}

BOOST_AUTO_TEST_CASE(toml_verdicts) {
  const std::string dots = repeated("a.", 100000);
  expect_verdicts(
      "a.toml",
      {
          {"empty", "", "warning toml.empty"},
          {"dots that nest nothing",
           "# " + dots + "\na = '" + dots + "'\nb = [" + repeated("1.5,", 999) + "]", ""},
          {"repeated key", "a = 1\na = 2", "error toml.duplicate-key"},
          {"repeated table", "[a]\n[a]", "error toml.duplicate-key"},
          {"bare text", "a = hello", "error toml.value"},
          {"Windows path", R"(a = "C:\data")", "error toml.escape"},
          {"open quote", "a = \"b\nc = 1", "error toml.string"},
          {"cut", "a = [1,", "error toml.truncated"},
          {"version", "a = 1.2.3", "error toml.number"},
          {"date", "a = 2023-02-29", "error toml.datetime"},
          {"no equals sign", "a: 1", "error toml.syntax"},
          {"Latin-1", "a = 'caf\xE9'", "error text.encoding"},
          {"leap second", "a = 23:59:60", "unchecked toml.unsupported"},
          {"long float", "a = 0." + repeated("1", 200), "unchecked toml.unsupported"},
          {"long key", dots + "a = 1", "unchecked toml.depth-limit"},
          {"long header", "x = '''a''''\n[" + dots + "a]", "unchecked toml.depth-limit"},
          {"keys in keys", repeated(repeated("a.", 200) + "a = {", 200),
           "unchecked toml.depth-limit"},
          {"dots at the limit", "[a.b]\nc.d = [1.5, {e.f = 1.5}]", "", {"max_key_dots=3"}},
          {"dots past it",
           "[a.b]\nc.d = [1.5, {e.f = 1.5}]",
           "unchecked toml.key-limit",
           {"max_key_dots=2"}},
          {"large", "a = 1", "unchecked toml.size-limit", {"max_bytes=4"}},
      });
  BOOST_TEST(place("a.toml", "# é\n'é' = [1, x]") == "2:11");
}

BOOST_AUTO_TEST_CASE(toml_keeps_order_digits_and_spans) {
  const std::string text =
      "\xEF\xBB\xBFz = +1_0.10 # ]\r\n'é'.b = ['é', \"\"\"\n\\\"\"\"\"\", # ]\n]\n"
      "[[t]]\nd = 1979-05-27 07:32:00z\n[a]\nn = {x = 0xff, y = -inf}\n[[t]]";
  BOOST_TEST(documents("a.toml", text) ==
             R"([{"z":10.10,"é":{"b":["é","\"\""]},"t":[{"d":"1979-05-27T07:32:00Z"},{}],)"
             R"("a":{"n":{"x":255,"y":"-inf"}}}])");
  BOOST_TEST(spans("a.toml", text) ==
             "<+1_0.10><'é'><\"\"\"\n\\\"\"\"\"\"><1979-05-27 07:32:00z><0xff><-inf>");
}

BOOST_AUTO_TEST_CASE(causes_that_are_hard_to_see_are_named) {
  const std::array<std::string, 3> cases[] = {{"a.yaml", "```yaml\na: 1\n```\n", "code fence"},
                                              {"a.toml", "```toml\na = 1\n```\n", "code fence"},
                                              {"a.yaml", "a:\u00A01\nb: 2\n", "no-break space"},
                                              {"a.toml", "a\u00A0= 1\n", "no-break space"},
                                              {"a.toml", "a = 1\rb = 2\r", "carriage return"},
                                              {"a.yaml", "a: 1\n%YAML 1.1\n---\n", "directive"}};
  for (const auto& [name, text, cause] : cases) {
    BOOST_TEST(mentions(probe_bytes("validate", name, text).dump(), cause), cause);
  }
}

BOOST_AUTO_TEST_CASE(damage_never_crashes_and_findings_never_quote) {
  const std::pair<std::string, std::string> samples[] = {
      {"a.yaml", "QZ: &QZ {QZ: [1, 'QZ']}\né:\n  <<: *QZ\n  QZ: |\n    QZ\n---\n- !QZ \"QZ\"\n"},
      {"a.toml", "QZ.a = [1.5, {QZ = 'é'}]\n[[b.QZ]]\nQZ = \"\"\"QZ\"\"\"\nd = 2020-01-01\n"}};
  constexpr std::string_view symbols = "[]{}:,-#&*!|>'\"\\=.? \t\n";
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    auto [name, text] = samples[round % std::size(samples)];
    text.replace(random() % text.size(), random() % 3, 1, symbols[random() % symbols.size()]);
    const Json read = probe_bytes("read", name, text);
    BOOST_TEST(!read.has("failure"), text);
    BOOST_TEST(!mentions(read["findings"].dump(), "QZ"), text);
  }
}
