// Baselines, and comparing two versions by meaning.
#include "base/sha256.hpp"
#include "baseline/helpers.hpp"
#include "formats/xlsx_support.hpp"

#include <algorithm>
#include <cstdio>
#include <random>

using namespace assay;
using namespace assay::test;

namespace {

constexpr const char* orders =
    "id,city,freight\n1,Oslo,1.5\n2,Lima,2\n3,Rome,3\n4,Oslo,\n5,Bern,5\n";
constexpr const char* shop = "CREATE TABLE items(id INTEGER PRIMARY KEY, price REAL, email TEXT);"
                             "CREATE TABLE notes(body); CREATE VIEW dice AS SELECT random();"
                             "INSERT INTO items VALUES (1, 2.5, 'SECRET1'), (2, 4, NULL);";

Json meaning(const std::string& name, std::string_view before, std::string_view after,
             const std::string& new_name = "") {
  const Folder folder;
  const std::string right = folder.write("new/" + (new_name.empty() ? name : new_name), after);
  return audit(folder, "compare_versions",
               Json::object({{"left_path", folder.write("old/" + name, before)},
                             {"right_path", right}}))["meaning"];
}

std::string summary(const std::string& name, std::string_view before, std::string_view after) {
  return meaning(name, before, after)["summary"].text();
}

std::string database(const std::string& sql) {
  const Folder folder;
  run_sql(folder.path("a.db"), sql);
  return read_file(folder.path("a.db"));
}

} // namespace

BOOST_FIXTURE_TEST_CASE(a_verification_explains_each_change, Drop) {
  const Book budget(sheet_data("item|cost\nrent|900"));
  put("orders.csv", orders);
  put("budget.xlsx", budget.bytes());
  put("app.db", database(shop));
  put("notes.txt", "hello\n");
  put("gone.txt", "bye\n");
  put("settings.json", R"({"a": 1, "b": [2]})");
  put("odd \xFF\n.bin", "x");
  const std::string text = save();
  BOOST_TEST(!mentions(text, path()));
  BOOST_TEST(save() == text);
  BOOST_TEST(verify().status == 0);

  put("orders.csv", "id,city\n1,Oslo\n2,Lima\n3,Rome\n");
  put("budget.xlsx", budget.bytes(ZIP_CM_STORE));
  put("app.db", database(shop).substr(0, 5000));
  put("old/notes.txt", "hello\n");
  put("settings.json", R"({"a":1.0,"b":[2]})");
  put("fresh.json", "{");
  BOOST_TEST(std::remove(path("drop/notes.txt").c_str()) == 0);
  BOOST_TEST(std::remove(path("drop/gone.txt").c_str()) == 0);
  const Outcome outcome = verify();
  BOOST_TEST(outcome.status == 1);
  for (const char* words :
       {"orders.csv lost column freight and 40% of its rows", "app.db is now corrupt",
        "budget.xlsx was saved again with the same cells\n", "notes.txt moved to old/notes.txt",
        "gone.txt is missing", "fresh.json is new, and corrupt",
        "settings.json was saved again with the same values", "1 unchanged"}) {
    CHECK_MENTIONS(outcome.out, words);
  }
  const Json result = verify({"--format", "json"}).json();
  BOOST_TEST(result["summary"]["errors"] == 4);
  BOOST_TEST(result["changes"].items().back()["severity"] == "note");
}

BOOST_AUTO_TEST_CASE(changed_contents_are_never_called_the_same) {
  const std::string shop_plain = replaced(shop, "email", "label");
  const std::vector<std::array<std::string, 4>> cases{
      {"a.csv", "a,b\n1,2\n3,4\n", "a,b\n1,4\n3,2\n", "has changed cells"},
      {"b.csv", "a,b\n1,2\n3,4\n", "a,b\n3,4\n1,2\n", "has its rows in another order"},
      {"c.csv", "a,b\n1,2\n3,4\n", "b,a\n2,1\n4,3\n", "has its columns in another order"},
      {"d.csv", "a,b\n1,2\n3,4\n", "a,b\n1,x\n3,y\n", "now has b as text instead of integer"},
      {"e.csv", "a,b\n1,2\n3,4\n", "a,b\n1,2\n3,\n",
       "has changed cells; has more empty cells in b"},
      {"f.csv", "a,b\n1,2\n3,\n", "a,b\n1,2\n3,n/a\n",
       "was saved again with the same values, with"},
      {"g.csv", "a,email\n1,x\n", "a,email\n1,z\n", "differs only in masked values"},
      {"h.json", R"({"v":1,"rows":[{"a":1}]})", R"({"v":2,"rows":[{"a":1}]})",
       "has changed values"},
      {"i.json", R"([{"a":1,"b":2}])", R"([{"a":1}])", "lost column b"},
      {"j.yaml", "a: 1\n", "a: '1'\n", "has changed values"},
      {"m.yaml", "a: !Ref x\n", "a: !Sub x\n", "differs, but not in the values that were read"},
      {"l.jsonl", "{\"a\":1}\n[{\"email\":1}]", "{\"a\":1}\n[{\"email\":2}]",
       "differs, but not in the values that were read"},
      {"k.db", database(shop_plain), database(shop_plain + "DROP TABLE notes"), ""}};
  const Drop drop;
  for (const auto& [name, before, after, words] : cases) {
    drop.put(name, before);
  }
  drop.save();
  for (const auto& [name, before, after, words] : cases) {
    drop.put(name, after);
  }
  const std::string out = drop.verify().out;
  for (const auto& [name, before, after, words] : cases) {
    CHECK_MENTIONS(out, words.empty() ? "k.db: table notes is gone" : name + ' ' + words);
  }
  CHECK_MENTIONS(out, "13 files recorded: 13 changed");
}

BOOST_AUTO_TEST_CASE(only_a_files_hash_depends_on_its_masked_values) {
  const auto recorded = [](std::string_view secret, const Arguments& flags) {
    const Drop drop;
    std::vector<std::string> hashes;
    for (const auto& [name, pattern] :
         {std::pair<std::string, std::string>{"a.csv", "id,email\n1,SECRET\n"},
          {"a.jsonl", R"({"id": 1, "user": {"phone": "SECRET"}})"},
          {"a.json", R"({"phone": {"SECRET": 1}, "rows": [{"email": "SECRET"}]})"},
          {"a.yaml", "keep: &a {SECRET: 1}\nemail: *a\n"},
          {"a.xml", "<a phone='SECRET'><email>SECRET</email></a>"},
          {"a.db", std::string(shop) + R"(INSERT INTO notes VALUES ('{"email": "SECRET"}'))"}}) {
      const std::string text = replaced(pattern, "SECRET", secret);
      hashes.push_back(
          sha256_hex(read_file(drop.put(name, name == "a.db" ? database(text) : text))));
    }
    std::string text = drop.save(flags);
    for (const std::string& hash : hashes) {
      text = replaced(text, hash, "");
    }
    return text;
  };
  const std::string text = recorded("ada", {});
  CHECK_MENTIONS(text, R"("name": "items", "rows": 2)");
  BOOST_TEST(text == recorded("bob", {}));
  const Folder folder;
  const Arguments tokens{"--policy", folder.write("p.toml", "version = 1\nmask.mode = 'token'")};
  BOOST_TEST(text == recorded("eve", tokens));
}

BOOST_FIXTURE_TEST_CASE(a_small_file_is_recorded_as_a_large_one_is, Drop) {
  const std::string records = R"({"id": 1, "day": "2026-01-02", "user": {"phone": "1"}})";
  put("large.jsonl", records + std::string(size_t{1} << 20U, ' '));
  put("small.jsonl", records);
  const Json files = Json::parse_bytes(save())["files"];
  BOOST_TEST(files.items().at(0).has("tables"));
  BOOST_TEST(files.items().at(0)["tables"].dump() == files.items().at(1)["tables"].dump());
}

BOOST_FIXTURE_TEST_CASE(signatures_hold, Drop) {
  make_keys(path("key"));
  make_keys(path("other"), "ED25519", "open sesame");
  make_keys(path("wrong"), "ED448");
  put("orders.csv", orders);
  const auto status = [&](const char* key) {
    const Outcome outcome = verify({"--key", key, "--format", "json"});
    std::string word = outcome.json()["signature"]["status"].text();
    BOOST_TEST(outcome.status == (word == "valid" ? 0 : 1));
    return word;
  };
  save();
  BOOST_TEST(status("key.pub") == "missing");
  CHECK_MENTIONS(verify({"--key", "key.pub", "--format", "junit"}).out, "name=\"base.json\"");
  const std::string text = save({"--key", "key.pem"});
  BOOST_TEST(status("key.pub") == "valid");
  BOOST_TEST(status("other.pub") == "invalid");
  CHECK_MENTIONS(verify().out, "the signature was not checked");
  write("base.json", replaced(text, "\n", "\r\n"));
  BOOST_TEST(status("key.pub") == "valid");
  for (const std::string& edited :
       {replaced(text, "\"rows\": 5", "\"rows\": 6"), text + " ", text.substr(0, text.size() - 9),
        replaced(text, "\"\n}\n", "\", \"files\": [], \"x\": \"\"\n}\n")}) {
    write("base.json", edited);
    BOOST_TEST(status("key.pub") == "invalid");
  }
  CHECK_MENTIONS(baseline("save", {"--key", "wrong.pem"}).err, "no Ed25519 private key");
  CHECK_MENTIONS(verify({"--key", "key.pem"}).err, "no Ed25519 public key");
  CHECK_MENTIONS(baseline("save", {"--key", "other.pem"}).err, "ASSAY_KEY_PASSPHRASE");
  test::assay({"baseline", "save", "drop", "--file", "base.json", "--key", "other.pem"},
              {.environment = {"ASSAY_KEY_PASSPHRASE=open sesame"}, .directory = path()});
  BOOST_TEST(status("other.pub") == "valid");
}

BOOST_FIXTURE_TEST_CASE(nothing_partial_passes_as_whole, Drop) {
  put("a.csv", orders);
  put("sub/b.txt", "b");
  const std::string text = save();
  for (const char* limit : {"max_files = 1", "max_file_bytes = 10"}) {
    write("policy.toml", std::string("[limits]\n") + limit);
    BOOST_TEST(baseline("save", {"--policy", "policy.toml"}).status == 2);
    BOOST_TEST(read_file(path("base.json")) == text);
    const Outcome outcome = verify({"--policy", "policy.toml"});
    BOOST_TEST(outcome.status == 3);
    CHECK_MENTIONS(outcome.out, "1 unchanged, 1 not checked");
  }
  for (const auto& [bytes, words] : {std::pair{text.substr(0, text.size() / 2), "cut short"},
                                     {replaced(text, "line\": 2", "line\": 3"), "newer Assay"},
                                     {"", "lists no file"},
                                     {orders, "line 1"}}) {
    write("base.json", bytes);
    CHECK_MENTIONS(verify().err, words);
  }
  CHECK_MENTIONS(baseline("save", {}, "drop/a.csv").err, "not replaced");
}

BOOST_FIXTURE_TEST_CASE(a_baseline_is_no_part_of_its_folder_and_keeps_reading_options, Drop) {
  put("a.csv", "city,n\nK\xF6ln,1\n");
  for (const char* verb : {"save", "save"}) {
    CHECK_MENTIONS(baseline(verb, {"--encoding", "latin1"}, "drop/base.json").out,
                   "1 file and 1 table");
  }
  BOOST_TEST(baseline("verify", {}, "drop/base.json").status == 0);
  put("a.csv", "city;n\r\nK\xF6ln;1\r\n");
  CHECK_MENTIONS(baseline("verify", {}, "drop/base.json").out, "with the same cells");
}

BOOST_FIXTURE_TEST_CASE(checksum_lists_are_read_in_every_form, Drop) {
  Arguments names{"plain.txt", "back\\slash", "two\nlines", " (odd) = *name"};
  for (const std::string& name : names) {
    put(name, name);
  }
  for (const char* form : {"--text", "--binary", "--tag", "--zero"}) {
    Arguments command{"sha256sum", form};
    command.insert(command.end(), names.begin(), names.end());
    write("base.json", run(command, {.directory = path("drop")}).out);
    CHECK_MENTIONS(verify().out, "4 files recorded: 4 unchanged\n");
  }
  std::string list;
  for (const std::string& name : {std::string("./drop/plain.txt"),
                                  write("outside.txt", "plain.txt"), std::string("drop/.hidden")}) {
    list += sha256_hex("plain.txt") + "  " + name + "\r\n";
  }
  write("base.json", list);
  const Json counts = verify({"--format", "json"}).json()["summary"];
  BOOST_TEST((counts["unchanged"] == 1 && counts["added"] == 3 && counts["not_checked"] == 2),
             counts);
}

BOOST_FIXTURE_TEST_CASE(the_tool_pages_and_keeps_secrets, Drop) {
  put("private.pem", "x");
  save();
  for (int index = 0; index < 400; ++index) {
    put(fmt::format("file-{}.txt", index), "x");
  }
  Session session({"--root", path()});
  Json arguments = Json::object({{"path", "drop"}, {"baseline_path", "base.json"}});
  size_t pages = 0;
  size_t changes = 0;
  for (bool goes_on = true; goes_on; ++pages) {
    const Json result = session.call("verify_baseline", arguments)["result"];
    BOOST_TEST(result.dump().size() < 24000);
    BOOST_TEST(!mentions(result.dump(), "private.pem"));
    BOOST_TEST(result["summary"]["truncation_reasons"] == Json::array({"policy"}));
    changes += result["changes"].items().size();
    if (goes_on = result.has("cursor"); goes_on) {
      arguments.set("cursor", result["cursor"]);
    }
  }
  BOOST_TEST(pages > 1);
  BOOST_TEST(changes == 400);
  put("late.txt", "y");
  CHECK_MENTIONS(session.call("verify_baseline", arguments).dump(), "stale");
}

// Its files are laid out differently here, so its digests must still be what Assay computes.
BOOST_FIXTURE_TEST_CASE(the_frozen_baseline_of_version_1_is_read, Drop) {
  write("base.json", read_file("tests/baseline/version1.json"));
  write("key.pub", read_file("tests/baseline/version1.pub"));
  put("orders.csv", replaced(orders, "\n", "\r\n"));
  put("settings.json", R"({"name": "shop", "rates": [1.50, null, true]})");
  put("notes.txt", "hello\n");
  const Outcome outcome = verify({"--key", "key.pub"});
  CHECK_MENTIONS(outcome.out, "3 files recorded: 1 unchanged, 2 resaved\nThe signature is valid");
}

BOOST_AUTO_TEST_CASE(tables_are_compared_by_columns_and_rows) {
  BOOST_TEST(summary("a.csv", orders, "id,city,tax\n1,Oslo,0\n2,Kyiv,0\n3,Rome,0\n9,Riga,0\n") ==
             "a.csv lost column freight and 2 rows; gained column tax and 1 row; has 1 changed row "
             "in column city");
  BOOST_TEST(meaning("a.csv", orders, replaced(orders, ",", ";"))["same"] == true);
  BOOST_TEST(summary("a.csv", "a,b\n1,x\n1,x\n2,y\n", "a,b\n1,x\n2,y\n1,x\n") ==
             "a.csv has its rows in another order");
  BOOST_TEST(summary("a.csv", "a,b\n1,x\n1,x\n1,x\n", "a,b\n1,x\n1,z\n1,x\n") ==
             "a.csv has 1 changed row in column b");
  CHECK_MENTIONS(
      meaning("a.csv", "a,b\nx,1.50\n", Book(sheet_data("a|b\nx|1.5")).bytes(), "a.xlsx")["summary"]
          .text(),
      "has the same values");
  BOOST_TEST(summary("a.db", database(shop),
                     database(std::string(shop) + "UPDATE items SET price = 3 WHERE id = 1;"
                                                  "CREATE TABLE tags(name)")) ==
             "a.db: table items has 1 changed row in column price; table tags is new; masked "
             "values were not compared");
  BOOST_TEST(meaning("a.json", "{", "{}")["kind"] == "not_compared");
}

BOOST_AUTO_TEST_CASE(row_counts_match_random_edits_in_files_too_large_for_a_text_diff) {
  std::mt19937 random(6);
  std::string before = "id,amount,note\n";
  std::vector<std::string> rows;
  std::array<int, 40> edits{};
  for (int id = 0; id < 50000; ++id) {
    const size_t edit = random() % edits.size();
    ++edits.at(edit);
    before += edit == 0 ? "" : fmt::format("{},{},some words to fill the row\n", id, id % 7);
    if (edit != 1) {
      rows.push_back(fmt::format("{},{},some words to fill the row\n", id, edit == 2 ? 9 : id % 7));
    }
  }
  std::ranges::shuffle(rows, random);
  std::string after = "id,amount,note\n";
  for (const std::string& row : rows) {
    after += row;
  }
  const Json found = meaning("a.csv", before, after)["tables"].items().at(0)["rows"];
  BOOST_TEST((found["added"] == edits[0] && found["removed"] == edits[1] &&
              found["changed"] == edits[2] && found["key"] == "id"),
             found);
}

BOOST_AUTO_TEST_CASE(documents_are_compared_by_paths) {
  BOOST_TEST(summary("a.json", R"({"a": {"x/y": 1}, "b": [1, 2, 3], "c": 0})",
                     R"({"a": {"x/y": 2}, "b": [1, 9, 2, 3], "d": 0})") ==
             "a.json lost path /c; gained paths /b/1 and /d; has changed at path /a/x~1y");
  BOOST_TEST(summary("a.json", R"({"a": [1e2]})", "{\n\"a\":[100]}") ==
             "a.json has the same values, laid out differently");
  BOOST_TEST(meaning("a.json", R"({"a": 1, "b": 2})", "b: 2\na: 1\n", "a.yaml")["same"] == true);
  CHECK_MENTIONS(summary("a.json", "[1, 2]", "[2, 1]"), "another order");
  CHECK_MENTIONS(summary("a.json", "[12345678901234567890]", "[12345678901234567891]"), "changed");
  CHECK_MENTIONS(summary("a.xml", "<a><b>1</b><b>2</b></a>", "<a><b>1</b><b>3</b></a>"), "/a/b/1");
}

BOOST_AUTO_TEST_CASE(what_a_reader_leaves_out_is_not_called_the_same) {
  CHECK_MENTIONS(summary("a.yaml", "a: !Ref x", "a: !Sub x"), "yaml.tag");
  const std::string net = "<r xmlns:n='n' xmlns:g='g'><n:price>1</n:price></r>";
  const Json gross = meaning("a.xml", net, replaced(net, "n:price", "g:price"));
  BOOST_TEST((gross["same"].is_null() && mentions(gross["summary"].text(), "xml.prefixes")), gross);
  const Json euros = meaning("a.csv", "id,p\n1,$5\n2,$6\n3,\n", "id,p\n1,€5\n2,€7\n3,\n4,€1\n");
  const Json& rows = euros["tables"].items().at(0)["rows"];
  BOOST_TEST((rows["changed"] == 2 && rows["added"] == 1 && rows["removed"] == 0), rows);
}

BOOST_AUTO_TEST_CASE(a_masked_change_is_only_a_bare_fact) {
  for (const auto& [name, pattern] :
       {std::pair<std::string, std::string>{"a.csv", "id,email\nID,SECRET\n7,one\n"},
        {"a.json", R"({"id": ID, "phone": {"SECRET": 1}})"},
        {"a.jsonl", R"({"id": ID, "user": {"email": "SECRET"}})"},
        {"a.db", "CREATE TABLE t(id, email); INSERT INTO t VALUES (ID, 'SECRET')"}}) {
    const auto version = [&, &name = name, &pattern = pattern](const char* id, const char* secret) {
      const std::string text = replaced(replaced(pattern, "ID", id), "SECRET", secret);
      return name == "a.db" ? database(text) : text;
    };
    BOOST_TEST(meaning(name, version("1", "one"), version("2", "one")) ==
               meaning(name, version("1", "one"), version("2", "two")));
    const Json hidden = meaning(name, version("1", "one"), version("1", "two"));
    CHECK_MENTIONS(hidden["summary"].text(), "differs only in masked values");
    BOOST_TEST(hidden["same"].is_null());
  }
}

BOOST_FIXTURE_TEST_CASE(a_piped_diff_with_a_summary_is_still_a_patch, Drop) {
  const std::string changed = replaced(orders, "Lima", "Kyiv");
  const Outcome diff = test::assay({"diff", put("a.csv", orders), put("--- 1d.csv", changed)});
  BOOST_TEST(diff.out.starts_with("Summary: --- 1d.csv has 1 changed row in column city\n--- a"));
  BOOST_TEST(run({"patch", "--fuzz=0", path("drop/a.csv")}, {.input = diff.out}).status == 0);
  BOOST_TEST(read_file(path("drop/a.csv")) == changed);
}
