// What a script may say, and what it sees of masked values.
#include "base/text.hpp"
#include "filters/server.hpp"

using namespace assay;
using namespace assay::test;

namespace {

const std::string people = R"([{"id": 1, "email": "ann@x.example", "phone": {"home": 5550100}},
                               {"id": 1, "email": "bob@y.example", "phone": null}])";

} // namespace

BOOST_AUTO_TEST_CASE(every_builtin_and_member_works) {
  // Each file has an interpreter of its own, so no line gains from another's imports.
  Server server("[filters]\ncached_files = 0");
  server.folder.write("a.json", "null");
  size_t checked = 0;
  for (const std::string& line : split(read_file("tests/filters/members.txt"), '\n')) {
    if (!line.empty() && !line.starts_with('#')) {
      BOOST_TEST(server.text("return str(bool(" + line + "))", "a.json") == "True", line);
      ++checked;
    }
  }
  BOOST_TEST(checked > 50U);
}

BOOST_AUTO_TEST_CASE(statements_mean_the_same_with_and_without_masks) {
  Server server;
  const std::string code = R"(import json as j, re
    def label(n: int, *, unit="x") -> str:
        return f"{{{n:>{3}}|{unit!r}|{n / 3:.1f}}}" + "%s%%" % n + str(7 % n)
    out, n = [], 0
    while True:
        n += 1
        if n % 2:
            continue
        if n > 4:
            break
        out.append(label(n, unit="é"))
    try:
        assert type(n) is not int, "whole"
    except (TypeError, AssertionError) as error:
        out.append(str(error))
    finally:
        first, *rest = out
    return "\n".join(map(str, [first, *rest, j.dumps({k: k for k in "a"})])))";
  const std::string expected = "{  2|'é'|0.7}2%1\n{  4|'é'|1.3}4%3\nwhole\n{\"a\": \"a\"}";
  server.folder.write("plain.json", "[]");
  server.folder.write("people.json", people);
  BOOST_TEST(server.text(code, "plain.json") == expected);
  BOOST_TEST(server.text(code, "people.json") == expected);
  BOOST_TEST(server.add("\"About.\"\nimport math\n" + filter_code("return ''")).has("filter_id"));
}

BOOST_AUTO_TEST_CASE(records_of_one_shape_are_ordinary_dicts) {
  Server server;
  for (const int width : {1, 6, 29, 30, 31}) {
    std::vector<std::string> records;
    for (int index = 0; index < 400; ++index) {
      Json record;
      for (int key = 0; key < width; ++key) {
        record.set(key == 1 ? "__class__" : fmt::format("k{}", key), index * 100 + key);
      }
      records.push_back(record.dump());
    }
    const std::string name = fmt::format("{}.json", width);
    server.folder.write(name, "[" + join(records, ",") + "]");
    BOOST_TEST(server.text(R"(def change(d, way):
        if way == 0:
            d["new"] = [way]
        elif way == 1:
            d["k0"] = d.pop("k0")
        elif way == 2:
            d.clear()
            d["k0"] = 1
        elif way == 3:
            d.setdefault("other", 2)
        elif way == 4:
            d.update({"k0": 3, "z": 4})
        return [list(d.items()), list(reversed(d)), list(dict(d).items()), len(d), "new" in d]
    plain = [{key: value for key, value in d.items()} for d in data]
    right = [list(d.values()) == list(range(100 * n, 100 * n + len(d))) for n, d in enumerate(data)]
    same = [change(d, n % 6) == change(plain[n], n % 6) for n, d in enumerate(data)]
    return str(all(right) and all(same) and data == plain))",
                           name) == "True");
  }
}

BOOST_AUTO_TEST_CASE(records_share_their_keys_only_in_the_python_whose_dicts_are_known) {
  Server server("[plugins.python]\nallow_list = false");
  const std::vector<std::string> records(400, R"({"a": 1, "b": 2, "c": 3})");
  server.folder.write("a.json", "[" + join(records, ",") + "]");
  const std::string path = server.text(R"(import sys
    shares = sys.getsizeof(data[-1]) < sys.getsizeof(data[0])
    return f"{sys.version_info[0]}.{sys.version_info[1]} {'shared' if shares else 'plain'}")",
                                       "a.json");
  BOOST_TEST(path.ends_with(path.starts_with("3.11 ") ? " shared" : " plain"), path);
}

BOOST_AUTO_TEST_CASE(a_refusal_gives_the_line_the_cause_and_a_way_out) {
  Server server;
  const auto refusal = [&](const std::string& code) { return server.add(code)["text"].text(); };
  BOOST_TEST(refusal(filter_code("return '{}'.format(1)")) ==
             "Error executing tool register_filter: the filter is refused at line 2: `format` is "
             "not allowed in a filter; use an f-string. blocked_kind=disallowed_method "
             "blocked_field=attribute blocked_value=format source_fragment=\"return "
             "'{}'.format(1)\" source_line=2 source_column=11");
  for (const auto& [body, kind] : std::vector<std::pair<std::string, std::string>>{
           {"return (", "invalid_syntax"},
           {"break", "invalid_syntax"},
           {"return " + std::string(50000, '-') + "1", "invalid_syntax"},
           {"pass\nx = 1", "invalid_module_body"},
           {"class A: pass", "disallowed_node_type"},
           {"import os", "disallowed_import"},
           {"import json.decoder", "disallowed_import"},
           {"from json import loads", "disallowed_import"},
           {"return __builtins__", "disallowed_name"},
           {"g = getattr", "disallowed_name"},
           {"open('a')", "disallowed_function"},
           {"json.load(data)", "disallowed_method"},
           {"data.__class__", "disallowed_attribute"},
           {"(x for x in data).gi_frame", "disallowed_attribute_read"},
           {"lambda __x: 1", "disallowed_argument"},
           {"dict(__x=1)", "disallowed_keyword_argument"},
           {"@len\n    def f(): pass", "disallowed_decorator"},
           {"def eval(): pass", "disallowed_nested_function_name"},
           {"[x async for x in data]", "disallowed_async_comprehension"}}) {
    BOOST_TEST(says(refusal(filter_code(body)), "blocked_kind=" + kind + " "));
  }
  BOOST_TEST(says(refusal(""), "invalid_module_body"));
  BOOST_TEST(says(refusal("def main(data): pass"), "invalid_function_name"));
  BOOST_TEST(says(refusal("def filter_item(data, more): pass"), "invalid_function_signature"));
  server.folder.write("a.json", "1");
  BOOST_TEST(says(server.text("operator.methodcaller('format')", "a.json"), "not a member"));
}

BOOST_AUTO_TEST_CASE(a_masked_value_is_passed_along_as_a_placeholder) {
  Server server("mask.mode = 'refuse'");
  const std::string source = server.folder.write("a.json", people);
  for (const auto& [expression, expected] : std::vector<std::pair<std::string, std::string>>{
           {"e", "***"},
           {"str(data[0])", "{'id': 1, 'email': '***', 'phone': '***'}"},
           {"json.dumps(data[1])", R"({"id": 1, "email": "***", "phone": null})"},
           {"json.dumps([e], indent=1, default=str)", "[\n \"***\"\n]"},
           {"yaml.safe_dump([e, e])", "- '***'\n- '***'\n"},
           {"f'{e:>4}|{e:.2f}|{e!r}'", " ***|***|'***'"},
           {"('<' + e + '> %s\\n' % e).strip()", "<***> ***"},
           {"','.join(p['email'] for p in data) or 'none'", "***,***"},
           {"','.join(map(str, data[1].values()))", "1,***,None"},
           {"html.escape(f'<{e}')", "&lt;***"},
           {"str([e, isinstance(e, dict), e is None])", "['***', False, False]"}}) {
    const std::string body = "e = data[0]['email']\n    return " + expression;
    BOOST_TEST(server.text(body, "a.json") == expected);
    BOOST_TEST(says(server.convert(body, source, server.folder.path("out")).dump(),
                    "nothing was written"));
  }
  BOOST_TEST(server.folder.list() == Arguments{"a.json"});
  const Json written =
      server.convert("return '***' + str(len(data))", source, server.folder.path("out"));
  BOOST_TEST(written["bytes_written"].integer() == 4);
  BOOST_TEST(written["masked_fields"] == Json::array({"email", "phone"}));
}

BOOST_AUTO_TEST_CASE(computing_on_a_masked_value_is_refused_even_if_caught) {
  Server server("mask.mode = 'refuse'");
  server.folder.write("a.json", people);
  for (const std::string& use :
       split("e == 'x'; e != 'x'; 'x' < e; not e; len(e); e[0]; '@' in e; e in 'abc'; e in ['a']; "
             "{e}; e.lower(); list(e); int(e); e + 1; e + e; sum([e]); e is True; type(e) == str; "
             "isinstance(e, str); data[0] == data[1]; sorted(data, key=str); len(str(e)); "
             "f'{e}'.split('@'); '@' in json.dumps(data[0]['email']); len('-' + e); '%d' % e; "
             "re.search('@', e); re.sub('a', 'b', e); 'a'.startswith(e); str.lower(e); "
             "json.loads(e); decimal.Decimal(e); ipaddress.ip_address(e); base64.b64decode(e); "
             "unicodedata.normalize('NFC', e); datetime.date.fromisoformat(e); math.sqrt(e); "
             "datetime.datetime.strptime(e, '%Y'); statistics.mean([e]); textwrap.wrap(e); "
             "yaml.safe_load(e); html.unescape(e); collections.Counter([e]); re.escape(e); "
             "difflib.get_close_matches(e, ['a']); 'a'.replace(e, ''); re.compile(e); "
             "int(e, 16); bytes(e, 'ascii'); bytes.fromhex(e); ord(e); 'a'.split(e); "
             "ipaddress.ip_network(e); float(e); difflib.SequenceMatcher(None, 'a', e)",
             ';')) {
    const std::string text =
        server.text(fmt::format("e = data[0]['email']\n    try:\n        {}\n    except:\n"
                                "        pass\n    return 'answered'",
                                trim(use)),
                    "a.json");
    BOOST_TEST(says(text, "masked value at line 4, and may only pass it along. `email`"), use);
  }
  BOOST_TEST(says(server.text("return data[0]['phone']['home']", "a.json"), "`phone` is masked"));
  BOOST_TEST(says(server.text("re.match('a', data[0]['email'])", "a.json"), "`email` is masked"));
  BOOST_TEST(says(server.text("assert 0, data[0]['email']", "a.json"), "AssertionError: ***"));
}

BOOST_AUTO_TEST_CASE(masks_hold_however_the_file_is_read) {
  Server server("mask.mode = 'refuse'");
  const std::string secret = "ann@x.example";
  const std::string table = "id,email\n1," + secret + "\n2," + secret + "\n";
  const std::vector<std::pair<std::string, std::string>> files{
      {"a.json", people},
      {"a.json.datadoctor.bak", people},
      {"a.json.old", people},
      {"cut.json", people.substr(0, 40)},
      {"cut.json.old", people.substr(0, 40)},
      {"a.csv", table},
      {"a.dat", table},
      {"a.yaml", "email: " + secret + "\nid: 1\n"},
      {"key.yaml", "email: &e " + secret + "\n*e : 1\n"},
      {"a.toml", "email = '" + secret + "'"},
      {"a.xml", "<p email='" + secret + "'><Phone>" + secret + "</Phone></p>"}};
  for (const auto& [name, bytes] : files) {
    server.folder.write(name, bytes);
    for (const char* type : {"txt", "json", "jsonl", "yaml", "toml", "csv", "xml"}) {
      const std::string text = server.text("return repr(data)", name, as_type(type));
      BOOST_TEST(!mentions(text, secret), name << " as " << type << ": " << text);
    }
  }
  BOOST_TEST(server.text("return repr(data)", "a.csv", Json::object({{"header_row", 2}})) ==
             "[{'1': '2', 'column_2': '***'}]");
  BOOST_TEST(
      says(server.text("return ''", "a.csv", Json::object({{"encoding", "utf-16le"}})), "Refused"));
  for (const char* name : {"a.csv", "a.dat"}) {
    const std::string text = server.text("return repr(data)", name,
                                         Json::object({{"file_type", "csv"}, {"header_row", 0}}));
    BOOST_TEST((mentions(text, "'***'") && !mentions(text, secret)), name << ": " << text);
  }
  const auto in = [](const char* encoding) { return Json::object({{"encoding", encoding}}); };
  server.folder.write("latin.yaml", "n\xE9: 1\nemail: secret@x.org\n");
  BOOST_TEST(says(server.text("return data", "latin.yaml", in("utf-16be")), "could show a masked"));
  BOOST_TEST(server.text("return data['email']", "latin.yaml", in("latin1")) == "***");
  server.folder.write("plain.yaml", "n: \xE9\n");
  BOOST_TEST(server.text("return data['n']", "plain.yaml", in("latin1")) == "é");
  BOOST_TEST(says(server.text("return ''", "a.json", as_type("txt")), "read it as json"));

  server.folder.write("lines.json", "{\"email\": \"a\"}\n{\"id\": 2}\n");
  BOOST_TEST(server.text("return repr(data)", "lines.json", as_type("jsonl")) ==
             "[{'email': '***'}, {'id': 2}]");
  server.folder.write("app.log.1", "mail sent\n");
  BOOST_TEST(server.text("return data[0]", "app.log.1", as_type("txt")) == "mail sent");
  server.folder.write("alias.yaml", "a: &a one\nemail: *a\nphone: [&b two]\nb: *b\nc: three\n");
  BOOST_TEST(server.text("return repr(data)", "alias.yaml") ==
             "{'a': '***', 'email': '***', 'phone': '***', 'b': '***', 'c': 'three'}");
}

BOOST_AUTO_TEST_CASE(tokens_match_across_files) {
  Server server("[mask]\nmode = 'token'");
  const std::string source = server.folder.write("a.json", people);
  server.folder.write("b.csv", "id,email\n1,ann@x.example\n");
  const Json token = server.run("return data[0]['email']", "a.json");
  BOOST_TEST(token["result_text"].text().starts_with("tok_"));
  BOOST_TEST(token["mask_mode"].text() == "token");
  BOOST_TEST(server.text("return data[0]['email']", "b.csv") == token["result_text"].text());
  server.convert("return json.dumps(data)", source, server.folder.path("out.txt"));
  const std::string written = read_file(server.folder.path("out.txt"));
  BOOST_TEST(says(written, "\"phone\": \"tok_"));
  BOOST_TEST(!mentions(written, "example"));
}
