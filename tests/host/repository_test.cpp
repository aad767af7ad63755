// `assay check` on repositories: which files, which schemas, and which findings fail.
#include "base/text.hpp"
#include "support/drop.hpp"

using namespace assay;
using namespace assay::test;

namespace {

constexpr const char* port_schema =
    R"({"type": "object", "properties": {"port": {"type": "integer"}}, "required": ["port"]})";

struct Repository : Drop {
  Repository() { shell("git init -q -b main"); }

  void commit() const {
    shell("git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a");
  }

  // Each finding as "path code", and then the exit code.
  std::string found(Arguments words) const {
    words.insert(words.begin(), "check");
    const Outcome outcome = command(std::move(words));
    std::string text;
    for (const std::string& line : split(outcome.out, '\n')) {
      if (const size_t end = line.find("]: "); end != std::string::npos && line[0] != ' ') {
        const size_t begin = line.find('[') + 1;
        text += line.substr(0, line.find(':')) + ' ' + line.substr(begin, end - begin) + ", ";
      }
    }
    return text + outcome.err + std::to_string(outcome.status);
  }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(dot_names_are_checked_and_what_git_ignores_is_not, Repository) {
  write(".gitignore", "build/\n*.tmp.json\n");
  for (const char* name : {".github/a.json", "build/x/a.json", "a.tmp.json", "kept.tmp.json"}) {
    write(name, "{");
  }
  write(".git/a.json", "{");
  shell("git add -f kept.tmp.json");
  BOOST_TEST(found({"."}) == "kept.tmp.json json.truncated, .github/a.json json.truncated, 1");
  BOOST_TEST(found({".", "--exclude", ".github", "--exclude", "*.tmp.json"}) == "0");
  BOOST_TEST(found({"build/x"}) == "build/x/a.json json.truncated, 1");
  BOOST_TEST(found({".", "--no-ignore", "--exclude", "*.tmp.json", "--exclude", "./.github/"}) ==
             "build/x/a.json json.truncated, 1");
  BOOST_TEST(says(command({"check", ".", ".github"}), "3 files"));
}

BOOST_FIXTURE_TEST_CASE(templates_and_unknown_files_do_not_block, Repository) {
  write("LICENSE", "Free");
  write("chart.yaml", "{{- if .Values.on }}\na: 1\n{{- end }}\n");
  write("a.json", "{\"port\": {{ port }}}");
  write("a.toml", "{% if a %}\nb = 1\n{% endif %}\n");
  BOOST_TEST(found({"."}) == "0");
  BOOST_TEST(command({"check", ".", "--quiet"}).out == "");
  write("b.json", "{{ \"a\": 1 }}");
  BOOST_TEST(found({"--quiet", "."}) == "b.json json.syntax, 1");
}

BOOST_FIXTURE_TEST_CASE(changed_files_are_those_since_the_shared_commit, Repository) {
  write("old.json", "{");
  write("p.toml", "[[files]]\nmatch = 'old.json'\nrequired = true\n");
  BOOST_TEST(found({".", "--changed"}) == "old.json json.truncated, 1");
  commit();
  BOOST_TEST(found({"--changed", "."}) == "0");
  shell("git checkout -qb work");
  write("sub/new é.json", "[");
  BOOST_TEST(found({"sub", "--changed"}) == "sub/new é.json json.truncated, 1");
  commit();
  BOOST_TEST(found({".", "--changed", "--policy", "p.toml"}) == "0");
  BOOST_TEST(found({".", "--changed", "main"}) == "sub/new é.json json.truncated, 1");
  BOOST_TEST(says(command({"check", ".", "--changed", "mian"}), "no commit that `mian` shares"));
  BOOST_TEST(command({"check", ".", "--changed", ""}).status == 2);
  shell("echo >> p.toml");
  BOOST_TEST(says(found({".", "--changed", "--policy", "p.toml"}), "old.json"));
}

BOOST_FIXTURE_TEST_CASE(a_changed_schema_bears_on_the_files_that_name_it, Repository) {
  write("s.json", R"({"type": "object"})");
  write("a.json", R"({"$schema": "s.json"})");
  write("broken.json", R"({"$schema": )");
  commit();
  write("s.json", port_schema);
  BOOST_TEST(found({".", "--changed"}) == "a.json schema.required, 1");
}

BOOST_FIXTURE_TEST_CASE(a_changed_part_is_checked_with_the_others, Repository) {
  write("p.toml", "[[files]]\nmatch = 'a*.csv'\nparts = true\nmax_rows = 1\n");
  write("a1.csv", "id,n\n1,2\n");
  commit();
  write("a2.csv", "id,n\n2,3\n");
  BOOST_TEST(found({".", "--changed", "--policy", "p.toml"}) == "a1.csv contract.row-count, 1");
}

BOOST_FIXTURE_TEST_CASE(what_is_staged_and_not_on_disk_draws_a_warning, Repository) {
  write("a.json", "{");
  shell("git add a.json");
  write("a.json", "{}");
  BOOST_TEST(says(found({".", "--changed", "-q"}), "a.json: what is staged differs"));
  shell("git add a.json");
  BOOST_TEST(found({".", "--changed", "-q"}) == "0");
}

BOOST_FIXTURE_TEST_CASE(data_packages_are_followed, Repository) {
  write("p/datapackage.json", R"({"resources": [{"name": "t", "path": "t.csv",
      "schema": {"fields": [{"name": "id", "type": "integer"}]}}]})");
  write("p/t.csv", "id\n1\n");
  commit();
  BOOST_TEST(says(command({"check", "."}), "2 files"));
  write("p/t.csv", "id\nx\n");
  BOOST_TEST(found({"."}) == "p/t.csv table.type, 1");
  BOOST_TEST(found({".", "--changed"}) == "p/t.csv table.type, 1");
  BOOST_TEST(found({".", "--exclude", "t.csv"}) == "0");
  write("p/datapackage.json", "{}");
  BOOST_TEST(command({"check", "."}).status == 3);
}

BOOST_FIXTURE_TEST_CASE(a_scan_opens_the_dot_paths_that_are_asked_for, Drop) {
  for (const char* name : {".ci/jobs/a.json", ".ci/b.json", ".aws/c.json", "d.json"}) {
    write(name, "{}");
  }
  write(".p.toml", "[[files]]\nmatch = '.ci/jobs/*.json'\n[[files]]\nmatch = '.aws/*'\n");
  BOOST_TEST(says(command({"scan", "."}), "1 file,"));
  BOOST_TEST(says(command({"scan", ".", "--hidden"}), "5 files,"));
  BOOST_TEST(says(command({"scan", ".", "--policy", ".p.toml"}), "3 files,"));
  const Outcome client = tool("scan_data", R"({"path": "."})", {"--policy", ".p.toml"});
  BOOST_TEST(says(client, "jobs/a.json"));
  BOOST_TEST(!mentions(client.out, "c.json"));
}

BOOST_FIXTURE_TEST_CASE(jsonc_and_json5_are_read_by_their_own_rules, Repository) {
  for (const char* name : {"tsconfig.base.json", ".vscode/a.json", "a.jsonc", "vscode/a.json"}) {
    write(name, "/* a */ {\"b\": [1,],}");
  }
  write(".vscode/settings.json", "// none yet\n");
  BOOST_TEST(found({".", "-q"}) ==
             "vscode/a.json json.comment, vscode/a.json json.trailing-comma, 1");
  for (const char* text : {"{a: 1}", "['a']", "[1] # a", "[1] /* a", "[,]", "[1,,]", "[+1]"}) {
    write("a.jsonc", text);
    BOOST_TEST(command({"check", "a.jsonc"}).status == 1, text);
  }
  for (const char* text : {"", "[,]", "[1 2]", "{1a: 1}", "[01]", "[.]", "[0x]", "['a\nb']",
                           "['\\1']", "['\\u12']", "[1] /*", "{a}", "[1}", "[1e]", "nullx"}) {
    write("a.json5", text);
    BOOST_TEST(command({"check", "a.json5"}).status == 1, text);
  }
  write("a.json5", "{ // a\n é$_1: [+.5, 5., -0xFf, 1E+2,], '': 'a\\\n\\x41\\'\\d\"\\u00e9', "
                   "\\u0062: {}, /* c */ }");
  write("s.json", R"({"const": {"é$_1": [0.5, 5, -255, 100], "": "aA'd\"é", "b": {}}})");
  BOOST_TEST(found({"a.json5", "--schema", "s.json"}) == "0");
  write("a.ini", "a = \n");
  write("p.toml", "[[files]]\nmatch = '*.ini'\nformat = 'toml'\n");
  BOOST_TEST(says(found({"a.ini", "--policy", "p.toml"}), "a.ini toml."));
}

BOOST_FIXTURE_TEST_CASE(a_file_is_held_to_the_schema_that_it_names, Repository) {
  write("schemas/port.json", port_schema);
  write("a/a.jsonc", R"({"$schema": "../schemas/port.json", /* a */ "port": "80"})");
  write("a/b.yaml", "# yaml-language-server: $schema=../schemas/port.json\nhost: a\n");
  write("a/c.json", R"({"$schema": "https://example.com/port", "x": {"$schema": "no"}})");
  write("a/d.toml", "#:schema ./gone.json\n");
  BOOST_TEST(found({"a"}) == "a/a.jsonc schema.type, a/b.yaml schema.required, "
                             "a/d.toml schema.not-applied, 1");
  BOOST_TEST(found({"a/b.yaml"}) == "a/b.yaml schema.required, 1");
  write("p.toml", "[[schemas]]\nprefix = 'https://example.com/'\nfolder = 'schemas'\n");
  BOOST_TEST(found({"a/c.json", "--policy", "p.toml"}) == "a/c.json schema.required, 1");
  const Folder outside;
  write("e.json", Json::object({{"$schema", outside.write("s.json", port_schema)}}).dump());
  BOOST_TEST(found({"e.json"}) == "e.json schema.not-applied, 0");
}

BOOST_FIXTURE_TEST_CASE(a_catalogue_binds_schemas_by_name, Repository) {
  const Folder store;
  store.write("schemas/json/job.json", R"({"$id": "https://json.schemastore.org/job.json",
      "$ref": "https://json.schemastore.org/base.json", "requierd": []})");
  store.write("schemas/json/base.json",
              R"({"$id": "https://json.schemastore.org/base.json", "required": ["port"]})");
  const std::string catalogue = store.write("api/json/catalog.json", R"({"schemas": [
      {"fileMatch": ["**/.ci/*.{yml,yaml}", "!skip.yml"], "url": "https://www.schemastore.org/job"},
      {"fileMatch": ["x.json"], "url": "https://example.com/x.json"}]})");
  write(".ci/a.yml", "port: 1");
  write(".ci/b.yaml", "host: a");
  write(".ci/skip.yml", "host: a");
  write("x.json", "1");
  BOOST_TEST(found({".", "--catalog", catalogue, "-q"}) == ".ci/b.yaml schema.required, 1");
  write(".ci/b.yaml", "port: 2");
  BOOST_TEST(found({".", "--catalog", catalogue}) == ".ci/a.yml schema.no-effect, 0");
}

BOOST_FIXTURE_TEST_CASE(only_new_findings_fail, Repository) {
  write("a.csv", "a,b\n1,2\n3\n4,5\n6,7\n");
  write("s.json", port_schema);
  write("b.json", R"({"$schema": "s.json"})");
  const Arguments gate{".", "--accepted", "known.json"};
  BOOST_TEST(command({"check", ".", "--accepted", "known.json"}).status == 2);
  BOOST_TEST(found({".", "--accepted", "known.json", "--accept"}) == "0");
  write("a.csv", "a,b\n0,0\n1,2\n3\n4,5\n6,7\n");
  BOOST_TEST(found(gate) == "0");
  BOOST_TEST(found({".", "--accepted", "known.json", "--format", "sarif"}) == "0");
  write("a.csv", "a,b\n0,0\n1,2\n3,3\n4,5\n6\n");
  BOOST_TEST(found(gate) == "a.csv csv.field-count, 1");
  BOOST_TEST(found({"a.csv", "--accepted", "known.json", "--accept"}) == "0");
  BOOST_TEST(found(gate) == "0");
  BOOST_TEST(
      says(command({"check", ".", "--accepted", "s.json", "--accept"}), "no file of accepted"));
  write("known.json", R"({"kind": "assay-accepted-findings", "version": 2, "findings": []})");
  BOOST_TEST(says(found(gate), "it has version 2"));
}

BOOST_FIXTURE_TEST_CASE(findings_past_the_limit_are_accepted_by_their_number, Repository) {
  write("s.json", R"({"items": {"type": "string"}})");
  write("p.toml", "[limits]\nmax_findings = 2\n[[files]]\nmatch = 'a.json'\nschema = 's.json'\n");
  write("a.json", "[\n1,\n2,\n3,\n4]");
  const Arguments gate{".", "--policy", "p.toml", "--accepted", "known.json"};
  BOOST_TEST(found({".", "--policy", "p.toml", "--accepted", "known.json", "--accept"}) == "0");
  write("a.json", "[\n2,\n3,\n4]");
  BOOST_TEST(found(gate) == "0");
  write("a.json", "[\n1,\n2,\n3,\n4,\n5]");
  BOOST_TEST(found(gate) == "a.json file.more-findings, 1");
}

BOOST_FIXTURE_TEST_CASE(a_fingerprint_outlasts_a_move, Repository) {
  const auto run_of = [&](const char* text) {
    write("a.json", text);
    return command({"check", ".", "--format", "sarif"}).json()["runs"].items().at(0);
  };
  const auto fingerprint = [](const Json& sarif) {
    return sarif["results"].items().at(0)["partialFingerprints"]["assayFinding/v1"].text();
  };
  const Json first = run_of("[1,]");
  BOOST_TEST(fingerprint(first) == fingerprint(run_of("\n\n[1,]")));
  BOOST_TEST(fingerprint(first) != fingerprint(run_of("[1")));
  BOOST_TEST(first["tool"]["driver"]["rules"].items().at(0)["shortDescription"]["text"].text() ==
             "json: trailing comma");
}
