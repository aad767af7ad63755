// Plants personal values in every kind of place, and looks for them in all that Assay gives out.
#include "formats/xlsx_support.hpp"
#include "sql/sql_support.hpp"

#include <filesystem>
#include <set>

using namespace assay;
using namespace assay::test;

namespace {

struct Planted {
  std::string hole;
  std::string before; // in the first version of a file
  std::string after;
  std::string telling; // a part of both, which no output may have
};

std::vector<Planted> planted_values() {
  return {{"$E", "quillfeather@post.example", "quillfeather2@post.example", "quillfeather"},
          {"$P", "+44 20 7946 0958", "+44 20 7946 0959", "7946 09"},
          {"$C", "4111 1111 1111 1111", "4111 1111 1111 1129", "1111 1111"},
          {"$I", "DE89370400440532013000", "DE89370400440532013000", "370400440532"},
          {"$A", "81.2.69.142", "81.2.69.143", "81.2.69"},
          {"$N", "Margaret Thompson", "Barbara Thompson", "Thompson"},
          {"$W", "marmalade", "marmalades", "marmalade"},
          {"$S", std::string("ghp_") + "Zx8Qw3Er7Ty1Ui5Op9As2Df6Gh0Jk4Lm8Nb3",
           std::string("ghp_") + "Zx8Qw3Er7Ty1Ui5Op9As2Df6Gh0Jk4Lm8Nb4", "Zx8Qw3Er7Ty1"},
          {"$K", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj",
           "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKk", "BgkqhkiG9w0"}};
}

// Each has `kettle` somewhere that stays readable.
std::map<std::string, std::string> files() {
  const std::string key =
      "-----BEGIN PRIVATE" + std::string(" KEY-----\n$K\n$K\n-----END PRIVATE KEY-----\n");
  return {
      {"people.csv", "id,Kunde,Telefon,c4,item\n" + repeated("1,$N,$P,$E,kettle\n", 30)},
      {"notes.csv", "id,note\n" + repeated("1,the kettle is late\n", 6000) +
                        "2,write to $E or call $P\n3,card $C from $A with $S\n4,pay $I now\n"},
      {"choices.csv",
       "id,state\n" + repeated("1,open kettle\n2,shut\n3,sent on to $E today\n", 40)},
      {"bare.csv", "$N,$E,kettle\n" + repeated("$N,$E,lamp\n$N,$E,kettle\n", 10)},
      {"pivot.csv", "item,$E,sold by $E\nkettle,1,2\nlamp,3,4\n"},
      {"titled.csv", "Made by $E\n\nid,item\n1,kettle\n2,lamp \nCall $P\n"},
      {"ragged.csv", "id,item,note\n1,kettle,a\n2,$E\n3,lamp,$C,x\n"},
      {"cells.csv", R"(id,item,body
1,kettle,"{""to"":""$E"",""$E"":1,""n"":[""ring $P""]}"
2,lamp,"{to:""$E"", password: 'x"
)"},
      {"config.json", R"({"item": "kettle",  "token": "$S", "$E": {"hosts": ["$A"], "n": 1},
"say": "mail quillfeathe\u0072@post.example or $P", "item": "kettle"})"},
      {"keyed.json",
       R"({"$E": [{"item": "kettle", "card": "$C"}], "other": [{"item": "kettle"}]})"},
      {"broken.json", R"({"item": "kettle", "say": "mail $E", 'k': '$S',})"},
      {"events.jsonl",
       repeated(R"({"item":"kettle","who":{"name":"$N","seen":"$A"},"say":"ring $P"})"
                "\n",
                8)},
      {"app.yaml", "# ask $E\nitem: kettle\nitem: kettle # or $P\nkey: &k $S\ncopy: *k\n"},
      {"app.toml", "# ask $E\nitem = \"kettle\"\n[db]\nurl = \"postgres://u:$S@db/x\"\n"},
      {"order.xml", "<r by='$E'><!-- $P --><item>kettle</item><n>pay &lt;$I&gt;</n></r>\n"},
      {"logins.txt", "Accounts\n\nitem;note;password\nkettle;\"a;\nb\";$W\r\nlamp;$E;\"$W;\"\n"},
      {"server.log", "kettle $A GET /?to=$E \r\n" + key + "{\"name\":\"$N\",\"k\":\"$S\"}\n"},
      {"book.xlsx", "Employee|Note|$E\n" + repeated("$N|kettle for $E|1\n", 8) + "$N|x|2"},
      {"shop.db", R"(CREATE TABLE t(id INT, who TEXT, note TEXT DEFAULT '$E');
                     INSERT INTO t VALUES(1, '$E', 'kettle, ring $P'), (2, '$E', 'card $C');
                     CREATE TABLE "to $E"(n INT);
                     CREATE VIEW v AS SELECT note || '!' AS loud FROM t)"},
  };
}

void plant(const Folder& folder, bool is_later) {
  for (auto [name, text] : files()) {
    for (const Planted& value : planted_values()) {
      for (size_t at = 0; (at = text.find(value.hole, at)) != std::string::npos;) {
        text.replace(at, value.hole.size(), is_later ? value.after : value.before);
      }
    }
    if (name.ends_with(".db")) {
      make_database(folder.path(name), text);
    } else {
      folder.write(name,
                   name.ends_with(".xlsx") ? Book(sheet_data(text)).bytes(ZIP_CM_STORE) : text);
    }
  }
}

void check_clean(const std::string& what, const std::string& output) {
  for (const Planted& value : planted_values()) {
    const size_t at = output.find(value.telling);
    BOOST_CHECK_MESSAGE(
        at == std::string::npos,
        what << " shows " << value.hole << ": "
             << output.substr(std::min(output.size(), at - std::min<size_t>(at, 150)), 250));
  }
}

struct Drop {
  Drop() {
    plant(first, false);
    plant(second, true);
  }

  Folder first;
  Folder second;
  Folder aside;
  std::string schema = aside.write(
      "s.json", R"({"additionalProperties": false, "required": ["z"], "items": false})");
  std::string table_schema = aside.write("t.json", R"({"fieldsMatch": "subset", "fields": [
      {"name": "note", "type": "integer"}, {"name": "Note", "type": "integer"}]})");
  std::string printer =
      "def filter_item(data):\n  return str(data if len(data) < 99 else data[-9:])";
};

// Gives what they showed.
template <typename Call>
std::string call_table_tools(const std::string& stem, const std::string& table, const Call& call) {
  std::string shown;
  for (const char* tool :
       {"describe_source", "list_tables", "preview_table", "profile_table", "table_stats"}) {
    shown += call(tool, Json::object({{"source", stem}}));
  }
  call("describe_table", Json::object({{"source", stem}, {"table", table}}));
  call("profile_table", Json::object({{"source", stem}, {"table", table}}));
  for (const char* sql :
       {"SELECT * FROM {} LIMIT 5 OFFSET 5999", "SELECT * FROM {}", "SELECT nothing_so FROM {}",
        "SELECT upper(note), CAST(note AS INT) FROM {}", "SELECT * FROM no_{}"}) {
    shown += call("run_query",
                  Json::object({{"source", stem}, {"sql", fmt::format(fmt::runtime(sql), table)}}));
  }
  for (const char* options :
       {R"({"header_row": 0})", R"({"header_row": 2})", R"({"delimiter": "@"})",
        R"({"delimiter": " "})", R"({"range": "A2:C4"})"}) {
    Json arguments = Json::parse(options);
    arguments.set("source", stem);
    call("preview_table", arguments);
  }
  return shown;
}

void call_every_tool(const Drop& drop, const std::string& mode) {
  const std::string policy = drop.aside.write("p.toml", fmt::format(R"(
mask.mode = "{}"
audit.path = "log.jsonl"
[[files]]
match = "book.xlsx"
schema = "t.json"
)",
                                                                    mode));
  Analyst analyst(drop.first, {"--policy", policy, "--workdir", drop.first.path(), "--root",
                               drop.aside.path()});
  Analyst both(drop.first,
               {"--policy", policy, "--root", drop.second.path(), "--root", drop.aside.path()});
  std::set<std::string> called{"register_filter"};
  const auto call = [&](Analyst& server, const std::string& tool, const Json& arguments) {
    called.insert(tool);
    const Json result = server.call(tool, arguments);
    check_clean(tool + arguments.dump(), result.dump());
    return result.dump();
  };
  const Json filter =
      analyst.call("register_filter", Json::object({{"code", drop.printer}}))["filter_id"];
  for (const auto& [name, text] : files()) {
    const std::string path = drop.first.path(name);
    const std::string stem = name.substr(0, name.find('.'));
    std::string shown;
    for (const char* tool : {"inspect_file", "detect_corruption", "diagnose_errors",
                             "verify_integrity", "profile_dataset"}) {
      call(analyst, tool, Json::object({{"path", path}}));
    }
    for (const std::string& schema : {drop.schema, drop.table_schema}) {
      call(analyst, "inspect_file", Json::object({{"path", path}, {"schema_path", schema}}));
    }
    for (const char* strategy : {"json_format", "json_syntax", "csv_normalize"}) {
      call(analyst, "preview_repair", Json::object({{"path", path}, {"strategy", strategy}}));
    }
    shown += call(both, "compare_versions",
                  Json::object({{"left_path", path}, {"right_path", drop.second.path(name)}}));
    call(
        both, "compare_versions",
        Json::object({{"left_path", path}, {"right_path", drop.second.path(name)}, {"key", "id"}}));
    shown +=
        call(analyst, "compare_versions",
             Json::object({{"left_path", path},
                           {"right_path", drop.aside.write("empty" + name.substr(stem.size()),
                                                           name.ends_with("json") ? "{}" : "")}}));
    const std::string table = stem == "shop" ? "t" : stem == "book" ? "Sheet1" : stem;
    shown += call_table_tools(stem, table, [&](const std::string& tool, const Json& arguments) {
      return call(analyst, tool, arguments);
    });
    for (const Json& type : {Json(), Json("txt"), Json("csv")}) {
      shown +=
          call(analyst, "run_filter",
               Json::object({{"filter_id", filter}, {"file_path", path}, {"file_type", type}}));
    }
    const std::string saved = drop.first.path("out/" + mode + name + ".jsonl");
    call(analyst, "export_query",
         Json::object(
             {{"source", stem}, {"sql", "SELECT * FROM " + std::string(table)}, {"path", saved}}));
    check_clean(saved, std::filesystem::exists(saved) ? read_file(saved) : "");
    const std::string written = drop.first.path("out/" + mode + name + ".out");
    call(analyst, "convert_file",
         Json::object({{"filter_id", filter},
                       {"source_file_path", path},
                       {"destination_file_path", written}}));
    check_clean(written, std::filesystem::exists(written) ? read_file(written) : "");
    BOOST_TEST((mentions(shown, "kettle") || name == "broken.json" || name == "ragged.csv"), name);
  }
  for (const char* sql : {"SELECT * FROM v", "SELECT * FROM sqlite_master", "PRAGMA table_list",
                          "SELECT name FROM pragma_table_list", "PRAGMA table_info(t)",
                          "SELECT 1 FROM t WHERE note = 'quillfeather@post.example'"}) {
    call(analyst, "run_query", Json::object({{"source", "shop"}, {"sql", sql}}));
  }
  for (const char* tool : {"scan_data", "generate_report", "find_duplicates"}) {
    call(analyst, tool, Json::object({{"path", drop.first.path()}}));
  }
  call(analyst, "list_sources", Json::object());
  const std::string baseline = drop.aside.path(mode + ".baseline.json");
  test::assay({"baseline", "save", drop.first.path(), "--file", baseline, "--policy", policy});
  check_clean("the baseline", read_file(baseline));
  call(both, "verify_baseline",
       Json::object({{"path", drop.second.path()}, {"baseline_path", baseline}}));
  const Json preview = analyst.call(
      "preview_repair", Json::object({{"path", "broken.json"}, {"strategy", "json_syntax"}}));
  call(analyst, "repair_data",
       Json::object({{"path", "broken.json"},
                     {"strategy", "json_syntax"},
                     {"confirm", true},
                     {"expected_sha256", preview["result"]["original_sha256"]}}));
  check_clean("the audit log", read_file(drop.aside.path("log.jsonl")));

  // These take only what the caller sends.
  called.insert({"validate_json", "explain_validation", "repair_json"});
  const Json listed = analyst.await(analyst.send("tools/list"));
  for (const Json& tool : listed["result"]["tools"].items()) {
    BOOST_TEST(called.contains(tool["name"].text()), tool["name"] << " is not tried");
  }
}

} // namespace

BOOST_FIXTURE_TEST_CASE(no_tool_shows_a_planted_value_with_tokens, Drop) {
  call_every_tool(*this, "token");
}

BOOST_FIXTURE_TEST_CASE(no_tool_shows_a_planted_value_without_tokens, Drop) {
  call_every_tool(*this, "refuse");
}

BOOST_FIXTURE_TEST_CASE(no_report_or_draft_shows_a_planted_value, Drop) {
  const auto run_command = [](const Arguments& arguments) {
    const Outcome outcome = test::assay(arguments);
    check_clean(arguments[0] + " " + arguments[1], outcome.out + outcome.err);
    return outcome.out;
  };
  for (const char* format : {"html", "sarif", "junit"}) {
    check_has(run_command({"scan", first.path(), "--format", format}), "broken.json");
  }
  for (const char* format : {"text", "json", "html", "sarif", "junit"}) {
    check_has(run_command({"privacy", first.path(), "--format", format}), "Telefon");
  }
  for (const auto& [name, text] : files()) {
    run_command({"profile", first.path(name), "--format", "html"});
    run_command({"check", first.path(name), "--schema", schema, "--format", "sarif"});
    run_command({"profile", first.path(name), "--format", "schema"});
  }
}

BOOST_FIXTURE_TEST_CASE(no_command_shows_a_planted_value_under_a_policy_that_detects, Drop) {
  const std::string filter = aside.write("f.py", printer);
  for (const auto& [name, text] : files()) {
    const std::string path = first.path(name);
    const std::string stem = name.substr(0, name.find('.'));
    for (Arguments arguments : std::vector<Arguments>{{"check", path},
                                                      {"diff", path, second.path(name)},
                                                      {"profile", path},
                                                      {"query", "SELECT * FROM " + stem, path},
                                                      {"repair", path},
                                                      {"filter", filter, path}}) {
      arguments.insert(arguments.end(), {"--policy", "privacy"});
      const Outcome outcome = test::assay(arguments);
      check_clean(arguments[0] + " " + name, outcome.out + outcome.err);
    }
  }
  check_has(test::assay({"query", "SELECT * FROM people", first.path("people.csv")}).out,
            "quillfeather");
}
