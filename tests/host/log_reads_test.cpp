// What the audit log says was read, and `assay log show`.
#include "base/text.hpp"
#include "host/helpers.hpp"
#include "log/read_list.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

struct Served : Folder {
  Served() {
    write("data/orders.csv", "id,customer\n1,7\n");
    write("data/customers.csv", "id,city\n7,Oslo\n");
    write("data/weeks/1.csv", "id\n1\n");
    write("data/weeks/2.csv", "id\n1\n");
    write("data/keyed.json", R"({"fields": [{"name": "id"}, {"name": "customer"}], "foreignKeys": [
          {"fields": "customer", "reference": {"resource": "customers", "fields": "id"}}]})");
    const Outcome made = run({"python3", "-c", R"(
import sqlite3, zipfile
with zipfile.ZipFile("drop.zip", "w") as drop:
    drop.writestr("in.csv", "a\n1\n")
    drop.writestr("out.csv", "a\n2\n")
sqlite3.connect("shop.db").executescript("""
    CREATE TABLE items(a); CREATE TABLE stock(a); CREATE TABLE unread(a);
    CREATE VIEW cheap AS SELECT a FROM items"""))"},
                             {.directory = path("data")});
    BOOST_REQUIRE_MESSAGE(made.status == 0, made.err);
  }

  // What the call read, as "file(table,table) file", but for a table named like its file.
  std::string read_by(const std::string& tool, const std::string& arguments) {
    const Json result = session.call(tool, Json::parse(arguments));
    BOOST_REQUIRE_MESSAGE(!result.has("isError"), result);
    std::vector<std::string> names;
    const Json entry = Json::parse(split(trim(read_file(log)), '\n').back());
    for (const Json& item : entry["read"].items()) {
      const std::string name = item["source"].text().substr(path("data/").size());
      const std::string tables = join(item["tables"].strings(), ",");
      const bool is_plain = tables.empty() || name.ends_with(tables + ".csv");
      names.push_back(is_plain ? name : fmt::format("{}({})", name, tables));
    }
    return join(names, " ");
  }

  Outcome show(Arguments flags) const {
    flags.insert(flags.begin(), {"log", "show", log});
    return assay_in(*this, std::move(flags));
  }
  size_t count(Arguments flags) const {
    flags.insert(flags.end(), {"--format", "json"});
    return show(std::move(flags)).json()["entries"].items().size();
  }

  std::string log = path("audit.jsonl");
  Session session{{"--root", parent_path(write("data/empty.txt", ""))},
                  {"DATABRIDGE_AUDIT_LOG=" + log}};
};

} // namespace

BOOST_FIXTURE_TEST_CASE(what_was_read_is_logged_whether_or_not_a_cache_had_it, Served) {
  const std::string filter =
      session
          .call("register_filter",
                Json::object({{"code", "def filter_item(data):\n return ''"}}))["filter_id"]
          .dump();
  for (const auto& [tool, arguments, read] : std::vector<std::array<std::string, 3>>{
           {"run_query", R"({"sql": "FROM orders o JOIN customers c ON c.id = o.customer",
                             "sources": ["orders", "customers"]})",
            "customers.csv orders.csv"},
           {"run_query", R"({"sql": "FROM weeks", "source": "weeks"})", "weeks/1.csv weeks/2.csv"},
           {"describe_source", R"({"source": "weeks/1*.csv"})", "weeks/1.csv"},
           {"profile_table", R"({"source": "drop.zip/in.csv"})", "drop.zip drop.zip/in.csv"},
           {"run_query", R"({"sql": "SELECT * FROM cheap, stock", "source": "shop"})",
            "shop.db(cheap,items,stock)"},
           {"run_query", R"({"sql": "FROM stock", "source": "shop", "dialect": "duckdb"})",
            "shop.db(stock)"},
           {"scan_data", R"({"path": "weeks"})", "weeks/1.csv weeks/2.csv"},
           {"find_duplicates", R"({"path": "weeks"})", "weeks/1.csv weeks/2.csv"},
           {"inspect_file", R"({"path": "orders.csv", "schema_path": "keyed.json"})",
            "customers.csv keyed.json orders.csv"},
           {"run_filter", R"({"file_path": "orders.csv", "filter_id": )" + filter + "}",
            "orders.csv"},
           {"validate_json", R"({"schema": {}, "instance": 1})", ""},
       }) {
    for (int round = 0; round < 3; ++round) {
      BOOST_TEST_INFO(tool << arguments << " in round " << round);
      BOOST_TEST(read_by(tool, arguments) == read);
    }
  }
}

BOOST_FIXTURE_TEST_CASE(show_finds_calls_by_time_caller_and_what_they_read, Served) {
  session.await(session.send("initialize", Json::parse(R"({"protocolVersion": "2025-11-25",
                                                           "clientInfo": {"name": "my app"}})")));
  read_by("run_query", R"({"sql": "FROM weeks", "source": "weeks"})");
  read_by("run_query", R"({"sql": "SELECT * FROM stock", "source": "shop"})");
  read_by("profile_table", R"({"source": "drop.zip/in.csv"})");
  session.call("inspect_file", at("../orders.csv"));
  for (const auto& [flag, value, found] : std::vector<std::tuple<std::string, std::string, size_t>>{
           {"--file", "data/weeks/2.csv", 1},
           {"--file", "weeks", 1},
           {"--file", "data", 3},
           {"--file", "*.db", 1},
           {"--file", "stock", 1},
           {"--file", "unread", 0},
           {"--file", "shop.db:stock", 1},
           {"--file", "shop:stock", 1},
           {"--file", "shop", 1},
           {"--file", "shop:unread", 0},
           {"--file", "drop.zip", 1},
           {"--file", "data/drop.zip/out.csv", 0},
           {"--file", "orders.csv", 0},
           {"--who", "My App", 4},
           {"--who", "nobody-at-all", 0},
           {"--since", "1 week", 4},
           {"--since", "2020-01-31", 4},
           {"--since", "2999-01-01T09:30+02:00", 0}}) {
    BOOST_TEST(count({flag, value}) == found, flag << ' ' << value);
  }
  CHECK_MENTIONS(show({"--file", "stock"}).out, R"(run_query ok client="my app" user=)");
  CHECK_MENTIONS(show({"--since", "lately"}).err, "such as 7d");

  std::string edited = read_file(log);
  write("audit.jsonl", edited.replace(edited.find("2.csv"), 1, "9"));
  const Outcome outcome = show({"--file", "2.csv"});
  BOOST_TEST(outcome.status == 1);
  CHECK_MENTIONS(outcome.err, "not whole");
}

BOOST_AUTO_TEST_CASE(show_says_what_an_old_log_cannot_tell) {
  const auto show = [](const char* flag, const char* value) {
    return test::assay({"log", "show", "tests/stored/version1/log/audit.jsonl", flag, value});
  };
  CHECK_MENTIONS(show("--file", "orders.csv").out, "what it read is not recorded");
  CHECK_MENTIONS(show("--who", "ann").err, "left out 5 calls");
}

BOOST_AUTO_TEST_CASE(too_many_files_give_way_to_their_folder) {
  std::string notes = std::string("/data/top.csv") + '\0' + "top" + '\0';
  for (int number = 0; number < 6000; ++number) {
    notes += fmt::format("/data/many/{}.csv", number) + '\0' + '\0';
  }
  BOOST_TEST(read_list(notes + notes).dump() == R"([{"source":"/data/many","files":6000},)"
                                                R"({"source":"/data/top.csv","tables":["top"]}])");
}
