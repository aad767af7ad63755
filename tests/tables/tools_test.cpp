#include "support/session.hpp"
#include "tables/profiled.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

using namespace assay;
using namespace assay::test;

namespace {

struct Served {
  explicit Served(std::string_view policy = "")
      : session({"--root", folder.path(), "--policy",
                 settings.write("p.toml", "version = 1\n" + std::string(policy))}) {}

  Json profile(const std::string& source, Json arguments = Json::object()) {
    arguments.set("source", source);
    return session.call("profile_table", arguments);
  }

  Json dataset(std::string_view bytes, Json arguments = Json::object()) {
    arguments.set("path", folder.write("d.csv", bytes));
    const Json reply = session.call("profile_dataset", arguments);
    return reply.has("result") ? reply["result"] : reply;
  }

  // The inodes of the shared memory that the server holds.
  std::set<std::string> blocks() const {
    std::set<std::string> found;
    for (const auto& entry :
         std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", session.pid()))) {
      std::error_code closed;
      if (mentions(std::filesystem::read_symlink(entry, closed).string(), "memfd:")) {
        found.insert(
            os::status_of(os::Descriptor(open(entry.path().c_str(), O_RDONLY))).identity());
      }
    }
    return found;
  }

  Folder folder;
  Folder settings;
  Session session;
};

const Json& column(const Json& profile, size_t index, std::string_view key = "columns") {
  BOOST_TEST_REQUIRE(profile[key].items().size() > index, profile);
  return profile[key].items()[index];
}

// A file is cached only once a further write would change its times.
void let_files_settle() { std::this_thread::sleep_for(std::chrono::milliseconds(60)); }

std::string numbers(int rows) {
  std::string text = "n\n";
  for (int row = 0; row < rows; ++row) {
    text += fmt::format("{}\n", row);
  }
  return text;
}

} // namespace

BOOST_AUTO_TEST_CASE(profile_dataset_gives_aggregates_only) {
  Served served;
  const Json result = served.dataset("id,price,flag,note,note\n"
                                     "50000000000000000002,1.0,yes,secret,\n\n"
                                     "7,0.12345678901234567891,No,3,\n"
                                     "8,,yes,hidden,\n");
  BOOST_TEST(result["profile_status"] == Json("complete"));
  BOOST_TEST(result["summary"]["rows_profiled"] == Json(3));
  BOOST_TEST(result["summary"]["empty_rows"] == Json(1));
  BOOST_TEST(result["summary"]["duplicate_header_names"] == Json::array({"note"}));
  const auto field = [&](size_t index, const char* name) {
    return column(result, index, "column_profiles")[name];
  };
  BOOST_TEST(field(0, "numeric_min") == Json("7"));
  BOOST_TEST(field(0, "numeric_max") == Json("50000000000000000002"));
  BOOST_TEST(field(1, "numeric_min") == Json("0.12345678901234567891"));
  BOOST_TEST(field(1, "type_counts").dump() ==
             R"({"integer":1,"number":1,"boolean":0,"string":0,"null":1})");
  size_t index = 0;
  for (const char* type : {"integer", "number", "boolean", "mixed", "null"}) {
    BOOST_TEST(field(index++, "inferred_type") == Json(type));
  }
  BOOST_TEST(!mentions(result.dump(), "secret"));
}

BOOST_AUTO_TEST_CASE(profile_dataset_has_four_statuses) {
  Served served;
  const Json partial = served.dataset(numbers(5), Json::object({{"max_rows", 3}}));
  BOOST_TEST(partial["profile_status"] == Json("partial"));
  BOOST_TEST(column(partial, 0, "column_profiles")["numeric_max"] == Json("2"));
  BOOST_TEST(served.dataset(numbers(3), Json::object({{"max_rows", 3}}))["profile_status"] ==
             Json("complete"));
  BOOST_TEST(served.dataset("")["profile_status"] == Json("empty_file"));
  BOOST_TEST(served.dataset("a,b\n1,2\n3,\"4\n")["profile_status"] == Json("blocked_invalid_csv"));
  const Json bare = served.dataset("1,2\n3,4\n", Json::object({{"has_header", false}}));
  BOOST_TEST(column(bare, 1, "column_profiles")["name"] == Json("column_2"));
  BOOST_TEST(bare["summary"]["rows_profiled"] == Json(2));
}

BOOST_AUTO_TEST_CASE(masked_values_change_nothing) {
  const auto answers = [](const char* first, const char* second) {
    Served served("[mask]\nmode = 'refuse'\nfields = ['email', 'phone']\n");
    served.folder.write(
        "a.csv", fmt::format("id;Phone;qty;Phone\n1;{0};1.200;{0}\n2;{1};7;{1}\n", first, second));
    served.folder.write("b.json", fmt::format(R"([{{"to": [{{"email": "{}"}}]}},
                                                  {{"to": [{{"email": ["{}"]}}]}}])",
                                              first, second));
    BOOST_TEST(column(served.profile("a"), 3)["masked"].is_true());
    return Json::array({served.profile("a"), served.profile("b"),
                        served.session.call("table_stats", Json::object({{"source", "a"}}))});
  };
  const Json usual = answers("ann", "bob");
  BOOST_TEST(answers("3,50", "oops") == usual);
  BOOST_TEST(answers("03/04/2026", "05/06/2026") == usual);
  BOOST_TEST(mentions(usual.dump(), R"([{\"email\":\"***\"}])"));
}

BOOST_AUTO_TEST_CASE(reading_options_lift_no_mask) {
  Served served;
  served.folder.write("a.csv", "id,email\n1,ann@x.example\n2,bob@x.example\n3,cy@x.example\n");
  served.folder.write("b.csv", "n\xE4me,email\nA,ann@x.example\nB,bob@x.example\n");
  for (const char* options :
       {R"({"delimiter": ";"})", R"({"quote": "1"})", R"({"delimiter": "@", "header_row": 0})"}) {
    const Json refused = served.profile("a", Json::parse(options));
    BOOST_TEST(refused["isError"].is_true(), options);
    BOOST_TEST(!mentions(refused.dump(), "ann"), options);
  }
  for (const int row : {0, 2}) {
    const Json second = column(served.profile("a", Json::object({{"header_row", row}})), 1);
    BOOST_TEST((second["masked"].is_true() && second["name"] == "column_2"), second);
  }
  BOOST_TEST(served.profile("a", Json::parse(R"({"delimiter": ","})"))["row_count"] == Json(3));
  Json latin = Json::parse(R"({"encoding": "windows-1252"})");
  BOOST_TEST(column(served.profile("b", latin), 1)["masked"].is_true());
  latin.set("header_row", 2);
  BOOST_TEST(column(served.profile("b", latin), 1)["name"] == Json("column_2"));
}

BOOST_AUTO_TEST_CASE(masking_email_covers_addresses_under_other_names) {
  const Folder folder;
  const std::string head = "Email,,Sales,\nhome,work,plan,real\nann@x.example,ann@y.example,1,2\n";
  const std::string before = folder.write("a.csv", head + "bob@x.example,bob@y.example,3,4\n");
  const std::string after = folder.write("b.csv", head + "bob@x.example,bob@z.example,3,5\n");
  const std::string schema = folder.write("s.json", R"({"properties": {"real": {"const": "2"}}})");
  for (Arguments command :
       {Arguments{"diff", before, after}, Arguments{"check", before, "--schema", schema},
        Arguments{"filter", folder.write("f.py", "def filter_item(data):\n  return repr(data)"),
                  before}}) {
    command.insert(command.end(), {"--mask", "email"});
    const Outcome outcome = assay::test::assay(command);
    BOOST_TEST((mentions(outcome.out, "***") || mentions(outcome.out, "tok_")),
               outcome.out << outcome.err);
    BOOST_TEST(!mentions(outcome.out + outcome.err, "bob@"), outcome.out << outcome.err);
  }
}

BOOST_AUTO_TEST_CASE(tokens_are_equal_across_formats) {
  Served served("mask.fields = ['phone']");
  served.folder.write("a.csv", "id,c\n1,x\n");
  served.folder.write("b.json", R"([{"c": [{"phone": 42}]}, {"c": [{"phone": "42"}]},
                                    {"c": [{"phone": 42.0}]}, {"c": [{"phone": 43}]}])");
  const Json nested = column(served.profile("b"), 0);
  BOOST_TEST(nested["distinct"] == Json(2));
  BOOST_TEST(mentions(nested["min"].text(), "tok_"));
  served.folder.write("c.csv", "id,phone\n1,42\n2,42.0\n3,\n");
  const Json masked = column(served.profile("c"), 1);
  BOOST_TEST(masked["distinct"] == Json(1));
  BOOST_TEST(masked["null_count"] == Json(1));
  BOOST_TEST(masked["top_values"].items().empty());
}

BOOST_AUTO_TEST_CASE(the_cache_outlives_workers_but_not_changes) {
  Served served;
  served.folder.write("a.csv", "n\n1\n2\n");
  let_files_settle();
  BOOST_TEST(column(served.profile("a"), 0)["max"] == Json(2));
  const std::set<std::string> loaded = served.blocks();
  BOOST_TEST(loaded.size() == 1);

  for (const auto& task :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/task", served.session.pid()))) {
    std::ifstream children(task.path() / "children");
    for (int worker = 0; children >> worker;) {
      kill(worker, SIGKILL);
    }
  }
  let_files_settle();
  BOOST_TEST(column(served.profile("a"), 0)["max"] == Json(2));
  BOOST_TEST(served.blocks() == loaded);

  for (int last = 3; last < 10; ++last) {
    served.folder.write("a.csv", fmt::format("n\n1\n{}\n", last));
    BOOST_TEST(column(served.profile("a"), 0)["max"] == Json(last));
  }
  BOOST_TEST(!served.blocks().contains(*loaded.begin()));
}

BOOST_AUTO_TEST_CASE(the_least_recently_used_table_goes_first) {
  Served served("[limits]\ntable_memory_mb = 1\n");
  for (const char* name : {"a.csv", "b.csv", "c.csv"}) {
    served.folder.write(name, numbers(36000));
  }
  let_files_settle();
  served.profile("a");
  const std::string first = *served.blocks().begin();
  for (const char* source : {"b", "a", "c"}) {
    BOOST_TEST(served.profile(source)["row_count"] == Json(36000));
  }
  BOOST_TEST(served.blocks().size() == 2);
  BOOST_TEST(served.blocks().contains(first));
}

BOOST_AUTO_TEST_CASE(a_wide_table_comes_in_pages) {
  Served served;
  std::string text;
  for (const std::string cell : {"c{}", "{}", "n/a", "{}.5"}) {
    for (int index = 0; index < 600; ++index) {
      text += fmt::format(fmt::runtime(cell), index) + (index < 599 ? "," : "\n");
    }
  }
  served.folder.write("wide.csv", text);
  size_t seen = 0;
  Json arguments = Json::object();
  do {
    const Json page = served.profile("wide", arguments);
    BOOST_TEST_REQUIRE(column(page, 0)["name"] == Json(fmt::format("c{}", seen)));
    BOOST_TEST(page["reading"].items()[0]["warnings_left_out"].count() > 0);
    seen += page["columns"].items().size();
    arguments.set("cursor", page["cursor"]);
  } while (!arguments["cursor"].is_null());
  BOOST_TEST(seen == 600);
  BOOST_TEST(served.dataset(text)["page"]["total"] == Json(600));
}

BOOST_AUTO_TEST_CASE(databases_are_profiled_too) {
  Served served;
  sqlite3* database = nullptr;
  sqlite3_open(served.folder.path("shop.db").c_str(), &database);
  BOOST_TEST(sqlite3_exec(database,
                          "CREATE TABLE other(a); CREATE TABLE t(n, email TEXT, note TEXT);"
                          "INSERT INTO t VALUES (1, 'a@x', '7'), (1.0, 'b@x', x'00ff'),"
                          "(9007199254740995, 'a@x', NULL), (NULL, NULL, '7')",
                          nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(database);
  const Json table = Json::object({{"table", "T"}});
  const Json profile = served.profile("shop", table);
  BOOST_TEST(column(profile, 0)["distinct"] == Json(2));
  BOOST_TEST(column(profile, 0)["max"] == Json("9007199254740995"));
  BOOST_TEST(column(profile, 1)["distinct"] == Json(2));
  BOOST_TEST(column(profile, 1)["null_pct"].real() == 25);
  BOOST_TEST(column(profile, 1)["max"].is_null());
  const Json stats = served.session.call("table_stats", table);
  BOOST_TEST(column(stats, 0)["min"] == Json(1));
  BOOST_TEST(column(stats, 2).dump() == R"({"name":"note","null_count":1})");
  BOOST_TEST(mentions(served.profile("shop")["text"].text(), "other, t"));
}

BOOST_AUTO_TEST_CASE(the_command_draws_histograms_and_prints_warnings) {
  const Outcome outcome = test::assay({"profile", "-", "--as", "csv"},
                                      {.input = "n,city\n1,Rome\n1,Rome\n3,Oslo\nn/a,Oslo\n"});
  BOOST_TEST(outcome.status == 0);
  BOOST_TEST(mentions(outcome.out, "█ ▄"));
  BOOST_TEST(mentions(outcome.out, "Rome (2), Oslo (2)"));
  BOOST_TEST(mentions(outcome.err, "column `n`, line 5"));

  const Folder folder;
  const Outcome damaged = test::assay({"profile", folder.write("a.csv", "a,b\n1,2\n3,\"4\n")});
  BOOST_TEST(damaged.status == 2);
  BOOST_TEST(mentions(damaged.err, "a.csv: line 3"));
}
