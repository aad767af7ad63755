#include "sql/sql_support.hpp"

using namespace assay;
using namespace assay::test;

namespace {

// Folders made with different seeds differ in masked values alone, and in their order.
void write_people(const Folder& folder, unsigned seed) {
  std::mt19937 random(seed);
  const auto secret = [&] { return fmt::format("{}SECRET@mail.example", 1000 + random() % 9000); };
  std::string sql = fmt::format(
      "CREATE TABLE o(id INTEGER PRIMARY KEY, email TEXT DEFAULT '{0}' /* {0} */, city TEXT);"
      "CREATE INDEX o_email ON o(email); CREATE INDEX o_city ON o(city, lower(email));"
      "CREATE TABLE u(email TEXT PRIMARY KEY, id INT, city TEXT) WITHOUT ROWID;"
      "CREATE TABLE k(id INT, city TEXT, phone INTEGER PRIMARY KEY);"
      "CREATE TABLE g(id INT, email TEXT, copy AS (upper(email)), twice AS (id * 2));"
      "CREATE TABLE ref(id INT, who TEXT REFERENCES u, city TEXT);"
      "CREATE TABLE j(id INT, doc JSON, city TEXT); CREATE INDEX j_doc ON j(doc, id);"
      "CREATE TABLE plain(id INT, note TEXT, city TEXT);"
      "CREATE VIRTUAL TABLE f USING fts5(city, email);"
      "CREATE VIEW v AS SELECT id, email AS contact, city FROM main.o;"
      "CREATE VIEW w AS SELECT * FROM o WHERE email > '{0}'; BEGIN;",
      secret());
  std::string csv = "id,email,city\n";
  std::string notes = "id,doc,city\n";
  std::string lines;
  for (int id = 1; id <= 9; ++id) {
    const std::string city(1, "abc"[id % 3]);
    const std::string email = secret();
    const std::string doc = fmt::format(R"({{"by":{{"email":"{}"}},"n":{}}})", email, id);
    sql += fmt::format(
        "INSERT INTO o VALUES({0}, '{1}', '{2}'); INSERT INTO u VALUES('{1}', {0}, '{2}');"
        "INSERT INTO k VALUES({0}, '{2}', {4}); INSERT INTO g VALUES({0}, '{1}');"
        "INSERT INTO ref VALUES({0}, '{1}', '{2}'); INSERT INTO j VALUES({0}, '{3}', '{2}');"
        "INSERT INTO plain VALUES({0}, 'x', '{2}'); INSERT INTO f VALUES('{2}', '{1}');",
        id, email, city, doc, 12025550000 + random() % 10000);
    csv += fmt::format("{},{},{}\n", id, email, city);
    notes += fmt::format("{},\"{{\"\"email\"\":\"\"{}\"\"}}\",{}\n", id, email, city);
    lines += fmt::format("{{\"id\":{},\"doc\":[{}],\"city\":\"{}\"}}\n", id, doc, city);
  }
  make_database(folder.path("d.db"), sql + "COMMIT");
  folder.write("c.csv", csv);
  folder.write("plain.csv", "id,city\n1,b\n");
  folder.write("n.csv", notes);
  folder.write("l.jsonl", lines);
}

const std::string everything = "d,c,n,l";

struct People {
  explicit People(unsigned seed = 1) {
    write_people(folder, seed);
    analyst.dialect = "sqlite";
  }

  Json call(const std::string& tool, const Json& arguments) {
    Json result = analyst.call(tool, arguments);
    drop_incidentals(result, folder);
    return result;
  }

  Folder folder;
  Folder settings;
  // Tokens would differ where the values do.
  Analyst analyst{
      folder,
      {"--workdir", folder.path(), "--policy", settings.write("p.toml", "mask.mode = 'refuse'")}};
};

} // namespace

BOOST_FIXTURE_TEST_CASE(no_answer_is_computed_from_a_placeholder, People) {
  for (const char* pattern :
       {"SELECT email FROM {0}",
        "SELECT x.\"EMAIL\" AS e FROM {0} x",
        "SELECT email FROM {0} FULL JOIN u USING(email)",
        "SELECT count(*) FROM {0} JOIN u USING(email)",
        "WITH t(a, b, c) AS (SELECT * FROM {0}) SELECT count(DISTINCT b) FROM t",
        "WITH t(a, b, c) AS (SELECT * FROM {0}) SELECT printf('%s%s', a, b) FROM t",
        "WITH t(a, b, c) AS MATERIALIZED (SELECT * FROM {0}) SELECT a FROM t WHERE b IS NULL",
        "WITH t(a, b, c) AS (SELECT * FROM {0}) SELECT rank() OVER (ORDER BY b) FROM t",
        "WITH t(a, b, c) AS (SELECT * FROM {0}) SELECT a FROM t, json_each(b)",
        "SELECT DISTINCT * FROM {0}",
        "SELECT * FROM {0} UNION SELECT * FROM plain",
        "SELECT * FROM plain EXCEPT SELECT * FROM {0}",
        "SELECT * FROM {0} ORDER BY 2",
        "SELECT * FROM {0} UNION ALL SELECT * FROM plain ORDER BY 2",
        "SELECT * FROM {0} GROUP BY 2",
        "SELECT max(note) FROM (SELECT * FROM plain UNION ALL SELECT * FROM {0})",
        "SELECT count(*) FROM {0} NATURAL JOIN u",
        "SELECT (1, 'x', 'b') IN {0}",
        "SELECT (1, 'x', 'b') = (SELECT * FROM {0})",
        "SELECT id FROM {0} WHERE email = 'x'",
        "SELECT length(email) FROM main.{0}",
        "SELECT * FROM w",
        "SELECT min(contact) FROM v",
        "SELECT city FROM f WHERE f MATCH 'x'",
        "SELECT * FROM f_content",
        "SELECT rowid, * FROM o",
        "SELECT * FROM dbstat",
        "SELECT doc ->> '$.by.email' FROM j"}) {
    for (const char* table : {"o", "c"}) {
      const std::string sql = fmt::format(fmt::runtime(pattern), table);
      const std::string answer = analyst.rows(sql, everything);
      BOOST_TEST((answer.starts_with("Refused:") && mentions(answer, "`email`")),
                 sql << ": " << answer);
    }
  }
  for (const char* sql : {"SELECT id FROM j WHERE doc LIKE '%1%'", "SELECT doc -> 'by' FROM j",
                          "SELECT count(DISTINCT doc) FROM n", "SELECT max(doc) FROM l",
                          "SELECT max(who) FROM ref", "SELECT max(copy) FROM g"}) {
    check_has(analyst.rows(sql, everything), "Refused:");
  }
}

BOOST_FIXTURE_TEST_CASE(passing_along_shows_the_placeholder, People) {
  for (const char* pattern :
       {"SELECT * FROM {0} WHERE id = 1", "SELECT * FROM {0} ORDER BY 1 LIMIT 1",
        "SELECT * FROM (SELECT * FROM {0} ORDER BY city, id LIMIT 5) WHERE printf('%d', id) = '1'",
        ("WITH m AS MATERIALIZED (SELECT * FROM {0}) SELECT m.* FROM plain LEFT JOIN m USING (id) "
         "LIMIT 1"),
        "SELECT * FROM {0} UNION ALL SELECT * FROM {0} ORDER BY 1 LIMIT 1",
        "SELECT * FROM {0} GROUP BY id HAVING count(*) = 1 LIMIT 1",
        "SELECT * FROM {0} x WHERE EXISTS (SELECT * FROM {0} WHERE id = x.id + 8)"}) {
    for (const char* table : {"o", "c", "v", "d.o"}) {
      const std::string sql = fmt::format(fmt::runtime(pattern), table);
      const Json answer = analyst.ask(sql, everything);
      BOOST_TEST(answer["rows"].dump() == R"([[1,"***","b"]])", sql << ": " << answer);
      BOOST_TEST(answer["masked_columns"].items().size() == 1, sql);
    }
  }
  BOOST_TEST(analyst.rows("SELECT *, row_number() OVER (ORDER BY id) FROM g LIMIT 1", "d") ==
             R"([[1,"***","***",2,1]])");
  BOOST_TEST(analyst.rows("SELECT sum(doc ->> '$.n'), count(doc) FROM j", "d") == "[[45,9]]");
  check_has(analyst.rows("SELECT doc FROM j", "d"), R"({\"email\":\"***\"},\"n\":1)");
  check_has(analyst.rows("SELECT sql FROM sqlite_schema", "d"), "email TEXT DEFAULT '***'");
  const Json preview = Json::object({{"table", "o"}, {"limit", 1}});
  check_has(test::call("preview_table", preview, {"--db", folder.path("d.db")}).out, "tok_");
  check_has(test::assay({"query", "SELECT email FROM o", folder.path("d.db")}).out, "SECRET");
}

BOOST_FIXTURE_TEST_CASE(twin_databases_keep_their_masks_and_views, People) {
  make_database(folder.path("e.db"),
                "CREATE TABLE o(id, email, city); CREATE VIEW v AS SELECT * FROM o;"
                "INSERT INTO o VALUES(1, 'SECRET@mail.example', 'e')");
  check_has(analyst.rows("SELECT 1", "e,d"), "must come first");
  for (const char* table : {"main.o", "main.v", "'MAIN'.o"}) {
    check_has(
        analyst.rows(fmt::format("WITH x AS (SELECT * FROM {}) SELECT * FROM x", table), "d,e"),
        "several sources");
  }
  BOOST_TEST(analyst.rows("SELECT o.* FROM e.o WHERE o.id = 1", "d,e") == R"([[1,"***","e"]])");
  BOOST_TEST(analyst.rows("SELECT * FROM e.v", "d,e") == R"([[1,"***","e"]])");
  BOOST_TEST(analyst.rows("SELECT * FROM d.v WHERE id = 1", "d,e") == R"([[1,"***","b"]])");
  check_has(analyst.rows("PRAGMA table_list", "d"), R"("plain")");
  check_has(analyst.rows("SELECT * FROM f('a')", "d"), "Refused:");
}

BOOST_AUTO_TEST_CASE(no_layout_of_a_file_shows_a_masked_value) {
  const Folder folder;
  std::string stacked = "sku,item,qty\n";
  for (int row = 0; row < 80; ++row) {
    stacked += "1,tea,2\n";
  }
  folder.write("stacked.csv",
               stacked + "\nid,email,n\n1,SECRET@mail.example,3\n2,SECRET@mail.example,4\n");
  folder.write("short.csv", "id,city,email,n\n1,a,SECRET@mail.example,1\n2,SECRET@mail.example,"
                            "1\n3,b,SECRET@mail.example,1\n");
  folder.write("cell.csv", "id,doc\n1,\"{\"\"email\"\":\"\"SECRET@mail.example\"\"}\"\n2,{'email': "
                           "'SECRET@mail.example'}\n");
  folder.write(
      "twice.jsonl",
      R"({"body": "{\"email\": \"SECRET@mail.example\"}", "in": ["{\"email\": \"SECRET@mail.example\"}"]})");
  folder.write(
      "keys.json",
      R"({"emails": {"SECRET@mail.example": [{"to": "SECRET@mail.example"}], "b": [{"n": 1}]},
                                "phone": [{"SECRET@mail.example": 1}], "keys": [{"n": 7}]})");
  folder.write("channel.csv", "Leads\nid,channel\n1,email\n2,phone\n");
  const std::string schema =
      folder.write("s.json", R"({"properties": {"body": {"pattern": "S"}}})");
  Analyst analyst(folder);
  const auto call = [&](const std::string& tool, const Json& arguments) {
    Json result = analyst.call(tool, arguments);
    BOOST_TEST(!mentions(result.dump(), "SECRET"), tool << arguments << ": " << result);
    return result;
  };
  const Json filter = call("register_filter",
                           Json::object({{"code", "def filter_item(data):\n  return str(data)"}}));
  for (const std::string file :
       {"stacked.csv", "short.csv", "cell.csv", "twice.jsonl", "keys.json"}) {
    const std::string source = file.substr(0, file.find('.'));
    for (const char* options :
         {"{}", R"({"header_row": 0})", R"({"header_row": 2})", R"({"header_row": 84})",
          R"({"delimiter": "none"})", R"({"quote": "none"})"}) {
      Json arguments = Json::parse(options);
      arguments.set("source", source);
      call("describe_source", arguments);
      for (const std::string& table : {source, std::string("emails"), std::string("phone")}) {
        arguments.set("table", table);
        call("preview_table", arguments);
        call("profile_table", arguments);
      }
    }
    call("run_filter", Json::object({{"filter_id", filter["filter_id"]}, {"file_path", file}}));
    call("compare_versions", Json::object({{"left_path", file}, {"right_path", schema}}));
  }
  check_has(
      call("inspect_file", Json::object({{"path", "twice.jsonl"}, {"schema_path", schema}})).dump(),
      "is masked");
  BOOST_TEST(analyst.rows("SELECT n FROM keys", "keys") == "[[7]]");
  const Json leads = Json::object({{"source", "channel"}, {"header_row", 2}});
  BOOST_TEST(call("preview_table", leads)["rows"].dump() == R"([[1,"email"],[2,"phone"]])");
}

BOOST_AUTO_TEST_CASE(tokens_join_across_files) {
  const Folder folder;
  const Folder policy;
  write_people(folder, 1);
  Analyst analyst(folder, {"--policy", policy.write("p.toml", "[mask]\nmode = \"token\"")});
  analyst.dialect = "sqlite";
  const Json joined = analyst.ask("SELECT count(DISTINCT o.email), sum(o.id = c.id) FROM o JOIN c "
                                  "USING (email)",
                                  everything);
  BOOST_TEST(joined["rows"].dump() == "[[9,9]]");
  for (const char* table : {"o", "u", "v", "c", "g", "ref"}) {
    const Json answer = analyst.ask(fmt::format("SELECT * FROM {}", table), everything);
    BOOST_TEST(!mentions(answer.dump(), "SECRET"));
    BOOST_TEST(!answer["token_columns"].items().empty(), answer);
  }
}

BOOST_AUTO_TEST_CASE(inputs_that_differ_in_masked_values_give_equal_output) {
  People left(1);
  People right(2);
  const auto compare = [&](const std::string& tool, const Json& arguments) {
    const Json result = left.call(tool, arguments);
    BOOST_TEST(result == right.call(tool, arguments), tool << arguments << ": " << result);
    BOOST_TEST(!mentions(result.dump(), "SECRET"), tool << arguments << ": " << result);
    return !result["isError"].is_true();
  };
  Grammar grammar({
      {"name",
       {"o", "u", "k", "ref", "j", "v", "w", "c", "n", "l", "plain", "main.o", "'d'.'u'",
        "[d]/**/.j", "o INDEXED BY o_email"}},
      {"table",
       {"{name}", "{name}", "(SELECT * FROM {name} LIMIT 4)",
        "(SELECT * FROM {name} UNION ALL SELECT * FROM {name})"}},
      {"column", {"id", "id", "id", "city", "city", "city", "email", "doc", "rowid"}},
      {"value", {"{column}", "{column}", "hex({column})", "{column} || ''", "{column} > '5'"}},
      {"join", {"JOIN", "LEFT JOIN", "FULL JOIN", "CROSS JOIN"}},
      {"query",
       {"SELECT * FROM {table} LIMIT 5", "SELECT {value} FROM {table}",
        "SELECT id FROM {table} WHERE {value} ORDER BY {value}",
        "SELECT id FROM {table} WHERE city = 'a'", "SELECT group_concat({value}) FROM {table}",
        "SELECT *, count(*) FROM {table} GROUP BY {value}",
        "SELECT * FROM {table} a {join} {table} b USING ({column})",
        "SELECT a.id, b.id FROM {table} a NATURAL {join} {table} b",
        "WITH t(a, b, c) AS (SELECT * FROM {table}) SELECT b, c, a FROM t",
        "SELECT id, lag({value}) OVER (PARTITION BY city ORDER BY id) FROM {table} ORDER BY 1, 2",
        "SELECT (SELECT id FROM {table} WHERE city = x.city) FROM plain x"}},
  });
  const Json sources = Json::array({"d", "c", "n", "l"});
  const auto ask = [&](const std::string& sql) {
    compare("run_query", Json::object({{"sql", sql}, {"sources", sources}, {"dialect", "duckdb"}}));
    return compare("run_query",
                   Json::object({{"sql", sql}, {"sources", sources}, {"dialect", "sqlite"}}));
  };
  int answered = 0;
  for (int round = 0; round < 400; ++round) {
    answered += ask(grammar.expand("{query}")) ? 1 : 0;
  }
  BOOST_TEST(answered > 150);
  for (const char* sql :
       {"SELECT * FROM sqlite_master", "SELECT * FROM d.sqlite_schema",
        "SELECT * FROM 'sqlite_master'", "SELECT * FROM sqlite_temp_master, w",
        "PRAGMA table_xinfo(o)", "SELECT * FROM g", "SELECT * FROM pragma_table_info('o')",
        "SELECT * FROM f_data", "EXPLAIN SELECT * FROM w", "SELECT * FROM \xEF\xBB\xBFo",
        "PRAGMA integrity_check"}) {
    ask(sql);
  }
  for (const char* source : {"d", "c", "n", "l"}) {
    Json arguments = Json::object({{"source", source}});
    BOOST_TEST(compare("describe_source", arguments));
    BOOST_TEST(compare("list_tables", arguments));
    const Json listed = left.call("list_tables", arguments);
    for (const Json& table : listed["tables"].items()) {
      arguments.set("table", table["name"]);
      for (const char* tool : {"preview_table", "describe_table", "profile_table", "table_stats"}) {
        const bool is_closed = table["name"].text() == "f" || table["name"].text() == "w";
        BOOST_TEST((compare(tool, arguments) || is_closed), tool << arguments);
      }
    }
  }
  for (const char* path : {"d.db", "c.csv", "n.csv", "l.jsonl"}) {
    for (const char* tool : {"inspect_file", "detect_corruption", "diagnose_errors",
                             "verify_integrity", "profile_dataset"}) {
      compare(tool, Json::object({{"path", path}}));
    }
  }
  for (const char* tool : {"scan_data", "generate_report", "find_duplicates"}) {
    BOOST_TEST(compare(tool, Json::object({{"path", "."}})));
  }
  for (const char* path : {"c.csv", "l.jsonl"}) {
    BOOST_TEST(compare("compare_versions",
                       Json::object({{"left_path", path}, {"right_path", "plain.csv"}})));
  }
  BOOST_TEST(
      compare("preview_repair", Json::object({{"path", "c.csv"}, {"strategy", "csv_normalize"}})));
  // A header that is read as data would lose its mask.
  compare("run_query",
          Json::object({{"sql", "SELECT * FROM c"}, {"source", "c"}, {"header_row", 0}}));
  compare("preview_table", Json::object({{"source", "c"}, {"delimiter", ";"}}));
  BOOST_TEST(compare("list_sources", Json::object()));

  // These take an id or a hash, which each side has of its own.
  const auto transcript = [](People& side) {
    Json results;
    for (const char* body :
         {"repr(data)", "str(len(data))", "str(sorted(repr(row) for row in data))",
          "str(len({row['email'] for row in data}))"}) {
      const std::string code = fmt::format("def filter_item(data):\n    return {}", body);
      const Json id = side.call("register_filter", Json::object({{"code", code}}))["filter_id"];
      for (const char* path : {"c.csv", "n.csv", "l.jsonl"}) {
        results.push(
            side.call("run_filter", Json::object({{"filter_id", id}, {"file_path", path}})));
        results.push(side.call("convert_file", Json::object({{"filter_id", id},
                                                             {"source_file_path", path},
                                                             {"destination_file_path", "out.txt"},
                                                             {"overwrite", true}})));
      }
    }
    for (Json& result : results.items()) {
      result.erase("filter_id");
      result.erase("expires_at");
    }
    const Folder& folder = side.folder;
    folder.write("c.csv", read_file(folder.path("c.csv")) + "\"10\",,a\n");
    test::assay({"baseline", "save", folder.path(), "--file", folder.path("b.json")});
    const Json inspected = side.analyst.call("inspect_file", Json::object({{"path", "c.csv"}}));
    BOOST_TEST(results.push(side.call(
                   "repair_data",
                   Json::object({{"path", "c.csv"},
                                 {"strategy", "csv_normalize"},
                                 {"confirm", true},
                                 {"expected_sha256",
                                  inspected["result"]["sha256"]}})))["result"]["changed"] == true);
    BOOST_TEST(results
                   .push(side.call("verify_baseline",
                                   Json::object({{"path", "."}, {"baseline_path", "b.json"}})))
                   .has("result"));
    return results;
  };
  const Json results = transcript(left);
  BOOST_TEST(results == transcript(right));
  BOOST_TEST(!mentions(results.dump(), "SECRET"), results);
  BOOST_TEST(mentions(results.items().front()["result_text"].text(), "***"), results);
}
