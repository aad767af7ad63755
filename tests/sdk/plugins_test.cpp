// The loader's refusals, the first ABI, and `assay plugins check`.
#include "base/paths.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "formats/xlsx_support.hpp"
#include "sdk/layout.h"
#include "support/session.hpp"

#include <libdeflate.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace assay;
using namespace assay::test;

namespace {

// A folder of plugins, with the one built on the first header, and some data.
struct Workspace {
  // Of the same length, so that the library stays whole.
  std::string patched(std::string_view from, std::string_view to) const {
    BOOST_TEST_REQUIRE(from.size() == to.size());
    return std::string(library).replace(library.find(from), from.size(), to);
  }

  Outcome with_policy(const std::string& settings, Arguments words) const {
    words.insert(words.end(), {"--policy", policy(settings)});
    return test::assay(words);
  }
  std::string policy(const std::string& settings) const {
    return folder.write("policy.toml", "plugin_dirs = ['plugins']\n" + settings);
  }
  static std::string pin(std::string_view bytes, std::string_view name = "lines") {
    return fmt::format("[[plugin_pins]]\nname = '{}'\nsha256 = '{}'\n", name, sha256_hex(bytes));
  }

  void expect_refusal(std::string_view cause, const std::string& settings = "") const {
    const Outcome outcome = with_policy(settings, {"check", calm});
    BOOST_TEST(outcome.status == 2);
    BOOST_TEST(mentions(outcome.err, cause), outcome.err << " should mention " << cause);
  }
  void expect_loads(const std::string& settings = "") const {
    const Outcome outcome = with_policy(settings, {"check", loud});
    BOOST_TEST(outcome.status == 1, outcome.err);
    BOOST_TEST(mentions(outcome.out, "loud.lines:2:4: error[lines.shout]"), outcome.out);
  }

  Folder folder;
  std::string library = read_file(built("tests/first_abi/lines.so"));
  std::string path = folder.write("plugins/lines.so", library);
  std::string calm = folder.write("data/calm.lines", "one\ntwo\nthree\nfour\n");
  std::string loud = folder.write("data/loud.lines", "one\ntwo!\nthree!\n");
};

std::string gzipped(std::string_view text) {
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(6);
  std::string bytes(libdeflate_gzip_compress_bound(compressor, text.size()), '\0');
  bytes.resize(
      libdeflate_gzip_compress(compressor, text.data(), text.size(), bytes.data(), bytes.size()));
  libdeflate_free_compressor(compressor);
  return bytes;
}

std::string write_database(const std::string& path) {
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  BOOST_TEST(sqlite3_exec(database, "CREATE TABLE t(a UNIQUE); INSERT INTO t VALUES (1), ('two')",
                          nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(database);
  return path;
}

} // namespace

BOOST_FIXTURE_TEST_CASE(a_plugin_built_on_the_first_header_works, Workspace) {
  expect_loads();
  const Outcome profiled = with_policy("", {"profile", calm, "--format", "json"});
  BOOST_TEST(profiled.json()["reading"].items().at(0)["rows"] == 4);
  BOOST_TEST(!mentions(with_policy("", {"check", loud, "--mask", "line"}).out, "two"));
  BOOST_TEST(with_policy("", {"repair", loud, "--write"}).status == 0);
  BOOST_TEST(read_file(loud) == "one\ntwo.\nthree.\n");
}

BOOST_FIXTURE_TEST_CASE(plugins_do_not_load_from_the_folder_examined, Workspace) {
  folder.write("data/lines.so", library);
  const Outcome outcome = test::assay({"check", "loud.lines"}, {.directory = folder.path("data")});
  BOOST_TEST(outcome.status == 3);
  BOOST_TEST(test::assay({"check", loud, "--plugin-dir", folder.path("plugins")}).status == 1);
}

BOOST_FIXTURE_TEST_CASE(what_is_no_plugin_of_this_version_is_refused, Workspace) {
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {patched("abi = 1", "abi = 9"), "ABI version 9, and this Assay has version 1"},
           {patched("name = 'lines'", "nome = 'lines'"), "has no `name`"},
           {"", "not an Assay plugin"},
           {"INPUT(libc.so.6)\n", "not an Assay plugin"},
           {library.substr(0, library.size() / 2), "not an Assay plugin"},
           {read_file(built("lib/assay/plugins/xml/xerces.so")), "not an Assay plugin"}}) {
    folder.write("plugins/lines.so", bytes);
    expect_refusal(path + ": ");
    expect_refusal(cause);
  }
}

BOOST_FIXTURE_TEST_CASE(a_name_that_is_taken_is_refused, Workspace) {
  folder.write("plugins/second.so", library);
  expect_refusal("the plugin name `lines` is already taken by " + path);
  folder.write("plugins/second.so", patched("name = 'lines'", "name = 'other'"));
  expect_refusal("the format `lines` is already taken");
  library = patched("name = 'lines'", "name = 'other'");
  folder.write("plugins/second.so", patched("formats.lines", "formats.other"));
  expect_refusal("the extension `.lines` is already taken");
}

BOOST_FIXTURE_TEST_CASE(a_plugin_takes_over_a_bundled_extension, Workspace) {
  folder.write("plugins/lines.so", patched("'.lines'", "'.INI'  "));
  const Outcome outcome = with_policy("", {"check", folder.write("a.ini", read_file(loud))});
  BOOST_TEST(mentions(outcome.out, "a.ini:2:4: error[lines.shout]"), outcome.out << outcome.err);
}

BOOST_FIXTURE_TEST_CASE(a_plugin_that_anyone_can_replace_is_refused, Workspace) {
  chmod(path.c_str(), 0666);
  expect_refusal("the file is world-writable");
  chmod(path.c_str(), 0664);
  for (const std::string& open : {folder.path("plugins"), folder.path()}) {
    chmod(open.c_str(), 0777);
    expect_refusal(open + " is world-writable");
    chmod(open.c_str(), 01777);
    expect_loads();
  }
  // Only root can give a file away.
  if (geteuid() == 0 && chown(path.c_str(), 4242, 4242) == 0) {
    expect_refusal("world-writable");
  }

  const std::string target = folder.write("elsewhere/lines.so", library);
  BOOST_TEST_REQUIRE((unlink(path.c_str()) == 0 && symlink(target.c_str(), path.c_str()) == 0));
  expect_loads();
  chmod(parent_path(target).c_str(), 0777);
  expect_refusal("elsewhere is world-writable");
}

BOOST_FIXTURE_TEST_CASE(every_pin_must_hold, Workspace) {
  expect_loads(pin(library) + pin(read_file(built("lib/assay/plugins/csv.so")), "csv"));
  expect_refusal("its SHA-256 is " + sha256_hex(library), pin("other"));
  expect_refusal("its SHA-256 is", pin("other") + pin(library));
  expect_refusal("its SHA-256 is", "[[plugin_pins]]\nname = 'lines'\nsha256 = ''");
  const std::string loading = patched("somebody shouts", "$ORIGIN/more.so");
  folder.write("plugins/lines.so", loading);
  expect_refusal("a pin cannot cover", pin(loading));
  folder.write("plugins/lines.so", patched("name = 'lines'", "name = 'other'"));
  expect_refusal("`lines` is pinned here, and is not in", pin(library));
}

BOOST_FIXTURE_TEST_CASE(a_pin_covers_a_companion, Workspace) {
  const auto bundled = [](const char* name, const char* file) {
    return pin(read_file(built(fmt::format("lib/assay/plugins/{}", file))), name);
  };
  const std::string plugins = bundled("xml", "xml.so") + bundled("xlsx", "xlsx.so");
  const std::string companion = bundled("xml/xerces.so", "xml/xerces.so");
  expect_refusal("add a pin for that file, with the name `xml/xerces.so`", plugins);
  expect_refusal("xerces.so: its SHA-256 is", plugins + pin("other", "xml/xerces.so"));
  // Only the companion names a fault in XML.
  const std::string xml = folder.write("data/a.xml", "<a></b>");
  const std::string book = folder.write("data/a.xlsx", Book("<sheetData></b>").bytes());
  for (const std::string& pins : {plugins + companion, companion}) {
    for (const std::string& file : {xml, book}) {
      const Outcome outcome = with_policy(pins, {"check", file});
      BOOST_TEST(mentions(outcome.out, "error[xml.end-tag]"), outcome.out << outcome.err);
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_pin_holds_for_what_the_worker_loads, Workspace) {
  const std::string changed = patched("somebody shouts", "anybody changed");
  const Arguments flags{"--policy", policy(pin(library)), "--root", folder.path("data")};
  const Json arguments = Json::object({{"path", loud}});
  Session swapped_early(flags);
  Session swapped_late(flags);
  swapped_early.await(swapped_early.send("ping"));
  BOOST_TEST(mentions(swapped_late.call("inspect_file", arguments).dump(), "somebody shouts"));

  folder.write("plugins/lines.so", changed);
  BOOST_TEST(mentions(swapped_early.call("inspect_file", arguments).dump(), "the policy pins"));
  BOOST_TEST(mentions(swapped_late.call("inspect_file", arguments).dump(), "somebody shouts"));
}

BOOST_FIXTURE_TEST_CASE(check_passes_a_sound_plugin_and_gives_its_hash, Workspace) {
  const Outcome outcome = test::assay({"plugins", "check", path, calm, loud, "--format", "json"});
  BOOST_TEST(outcome.status == 0, outcome.out);
  BOOST_TEST(outcome.json()["sha256"] == sha256_hex(library));
  BOOST_TEST(outcome.json()["checks"].items().size() == 6U);

  const Outcome misfit = test::assay({"plugins", "check", path, folder.write("a.json", "1")});
  BOOST_TEST(misfit.status == 2);
  BOOST_TEST(mentions(misfit.err, "its format is json, which this plugin does not take"));
}

BOOST_FIXTURE_TEST_CASE(check_names_each_broken_rule, Workspace) {
  for (const auto& [fault, report] : std::map<std::string, std::string>{
           {"crash", "loud.lines, cut to 9 bytes: the worker crashed"},
           {"hang", "the worker hung"},
           {"scribble", "the worker crashed"},
           {"overread", "the worker crashed"},
           {"padding", "relies on the padding"},
           {"deaf", "cancelled: `validate` was told to stop"},
           {"deaf reader", "sink stops: `read` was told to stop"},
           {"give up", "empty input: `validate` returned ASSAY_FAILED"},
           {"fact", "a fact is not JSON"},
           {"quote", "message quotes the input"},
           {"offset", "offset lies outside the input"},
           {"number", "not in JSON's syntax"},
           {"unclosed", "a container is never ended"},
           {"count", "when it is asked for fewer columns"},
           {"overlap", "edits overlap"}}) {
    const Outcome outcome =
        with_policy(fmt::format("plugins.lines.fault = '{}'\nlimits.stall_ms = {}", fault,
                                fault == "hang" ? 1000 : 20000),
                    {"plugins", "check", path, loud});
    BOOST_TEST(outcome.status == 1, fault << ": " << outcome.err);
    BOOST_TEST(mentions(outcome.out, report), fault << ": " << outcome.out);
  }
}

BOOST_FIXTURE_TEST_CASE(check_reports_wrong_exports, Workspace) {
  const Outcome compiled =
      run({"cc", "-shared", "-fPIC", "-o", path, folder.write("bare.c", R"(#include <assay/plugin.h>
    ASSAY_MANIFEST("name = 'bare'\ndescription = 'No entry point'");
    int helper(void) { return 1; })"),
           "-Isdk/include"});
  BOOST_TEST_REQUIRE(compiled.status == 0, compiled.err);
  const Outcome outcome = test::assay({"plugins", "check", path});
  BOOST_TEST(outcome.status == 1);
  BOOST_TEST(mentions(outcome.out, "such as helper"), outcome.out);
  BOOST_TEST(mentions(outcome.out, "does not load"), outcome.out);
}

BOOST_FIXTURE_TEST_CASE(check_holds_the_manifest_to_the_library, Workspace) {
  for (const auto& [from, to, report] : std::vector<std::array<std::string, 3>>{
           {"records =", "recrods =", "`formats.lines.recrods`; did you mean `records`?"},
           {"text = true", "text = 'ok'", "`formats.lines.text` must be"},
           {"'.lines'", "'*.line'", "an extension has one dot"},
           {"'reader',", "         ", "a reader for `lines` that the manifest does not offer"},
           {"repairs.lines_calm", "repairs.lines_cool", "no complete function table"}}) {
    const Outcome outcome =
        test::assay({"plugins", "check", folder.write("lines.so", patched(from, to))});
    BOOST_TEST(outcome.status == 1, to << ": " << outcome.err);
    BOOST_TEST(mentions(outcome.out, report), outcome.out);
  }
}

BOOST_FIXTURE_TEST_CASE(check_holds_findings_to_the_listed_codes, Workspace) {
  const size_t start = library.find("description = ");
  const std::string line = library.substr(start, library.find('\n', start) - start);
  // One line makes way for both keys.
  const std::string lines = fmt::format("{:{}}", "description='a'\ncodes=[]", line.size());
  const Outcome outcome =
      test::assay({"plugins", "check", folder.write("lines.so", patched(line, lines)), loud});
  BOOST_TEST(outcome.status == 1);
  BOOST_TEST(mentions(outcome.out, "`lines.shout` is not in the manifest's `codes`"), outcome.out);
}

BOOST_AUTO_TEST_CASE(every_bundled_plugin_passes_check) {
  const Folder folder;
  std::vector<std::string> records;
  std::string rows = "Orders\n\nid,note,total\n";
  for (int id = 1; id <= 12; ++id) {
    records.push_back(fmt::format(R"({{"id": {}, "tags": ["é\n", null], "x": -1.5e3}})", id));
    rows += fmt::format("{},\"a, \"\"b\"\"\",1.50\r\n", id);
  }
  const std::string json = folder.write("a.json", "[" + join(records, ",\n") + "]");
  const std::string book = Book(sheet_data("id|city\n1|Oslo\n2|Lima")).bytes(ZIP_CM_STORE);
  std::map<std::string, Arguments> samples{
      {"csv", {folder.write("a.csv", rows)}},
      {"gzip", {folder.write("a.gz", gzipped(rows))}},
      {"json",
       {json, folder.write("a.jsonl", join(records, "\n")),
        folder.write("a.jsonc", "// a\n{\"b\": [1, /* c */ \"d\",],}"),
        folder.write("a.json5", "// a\n{b: [+.5, 0x1F, '', 'é\\x41',], '': NaN}")}},
      {"json_schema", {json}},
      {"parquet", {"tests/formats/pyarrow/orders.parquet", "tests/formats/pyarrow/nested.parquet"}},
      {"python", {folder.write("a.py", "def filter_item(data):\n    return str(len(data))\n")}},
      {"sqlite", {write_database(folder.path("a.sqlite"))}},
      {"text", {folder.write("a.txt", "Grüße\n")}},
      {"toml", {folder.write("a.toml", "a = 0x10\n[b.c]\nd = [1.5, 'e', 2026-03-02]\n[[f]]\n")}},
      {"writers", {json}},
      {"xlsx", {folder.write("a.xlsx", book)}},
      {"xls", {"tests/formats/libreoffice/kinds.xls"}},
      {"ods", {"tests/formats/libreoffice/kinds.ods"}},
      {"xml",
       {folder.write("a.xml", "<a xmlns:n='u' b='1'><n:c>x &amp; y</n:c><![CDATA[z]]></a>")}},
      {"yaml", {folder.write("a.yaml", "a: &x [1, 0o7, .inf]\nb: *x\n---\n- c: |\n    text\n")}},
      {"zip", {folder.write("a.zip", Book("").bytes())}}};
  for (const auto& [tool, name] :
       {std::pair{"bzip2", "a.bz2"}, {"xz", "a.xz"}, {"zstd", "a.zst"}}) {
    samples[tool] = {folder.write(name, run({"/usr/bin/env", tool, "-1c"}, {.input = rows}).out)};
  }

  const Json listed = test::assay({"plugins", "list", "--format", "json"}).json();
  BOOST_TEST(listed["plugins"].items().size() >= samples.size());
  for (const Json& plugin : listed["plugins"].items()) {
    Arguments words = samples[plugin["name"].text()];
    words.insert(words.begin(), {"plugins", "check", plugin["path"].text()});
    const Outcome outcome = test::assay(words);
    BOOST_TEST(outcome.status == 0, outcome.out << outcome.err);
    BOOST_TEST(!mentions(outcome.out, " 0 samples"), outcome.out);
  }
}
