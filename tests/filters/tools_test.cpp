// The filter tools and command: documents, the cache, writing, the caps and the sandbox.
#include "base/error.hpp"
#include "filters/server.hpp"
#include "os/forking.hpp"
#include "os/sandbox.hpp"
#include "os/sanitizer.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

using namespace assay;
using namespace assay::test;

namespace {

const std::string shows = "return repr(data)";
const std::string spins = "while True:\n        pass";

// Each running process, with its parent.
std::vector<std::pair<int, int>> processes() {
  std::vector<std::pair<int, int>> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::ifstream status(entry.path() / "stat");
    int pid = 0;
    std::string name;
    char state = 0;
    int parent = 0;
    if (status >> pid >> name >> state >> parent && state != 'Z') {
      found.emplace_back(pid, parent);
    }
  }
  return found;
}

// A running filter is a grandchild of the server. 0 if there is none.
int fork_of(int host) {
  const auto all = processes();
  for (const auto& [pid, parent] : all) {
    if (std::count(all.begin(), all.end(), std::pair(parent, host)) > 0) {
      return pid;
    }
  }
  return 0;
}

bool is_running(int wanted) {
  return std::ranges::count(processes(), wanted, &std::pair<int, int>::first) > 0;
}

template <typename Test> bool eventually(Test test) {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    if (test()) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

int64_t start_spinning(Server& server) {
  const std::string path = server.folder.write("a.json", "[1]");
  const int64_t id = server.session.send_call(
      "run_filter", server.arguments(spins, Json::object({{"file_path", path}})));
  BOOST_TEST_REQUIRE(eventually([&] { return fork_of(server.session.pid()) != 0; }));
  return id;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_filter_is_registered_run_and_expires) {
  Server server("", {"--filter-ttl-seconds", "2", "--cleanup-interval-seconds", "0.1"});
  const std::string path = server.folder.write("a.JSON", "[1, 2]");
  const Json added = server.add(filter_code("return str(sum(data))"));
  BOOST_TEST(added["filter_id"].text().size() == 36U);
  BOOST_TEST(added["filter_id"].text()[14] == '4');
  BOOST_TEST(added["ttl_seconds"].integer() == 2);
  BOOST_TEST(added["policy_version"].text() == "1.5");
  const Json arguments = Json::object({{"filter_id", added["filter_id"]}, {"file_path", path}});
  const Json result = server.session.call("run_filter", arguments);
  BOOST_TEST(result["result_text"].text() == "3");
  BOOST_TEST(result["file_type"].text() == "json");
  BOOST_TEST(result["file_path"].text() == path);
  BOOST_TEST(result["expires_at"] == added["expires_at"]);
  BOOST_TEST(
      eventually([&] { return server.session.call("run_filter", arguments).has("isError"); }));
  BOOST_TEST(says(server.session.call("run_filter", arguments)["text"].text(),
                  "Error executing tool run_filter: the filter `"));
}

BOOST_AUTO_TEST_CASE(each_format_becomes_plain_python_values) {
  Server server;
  const std::vector<std::array<std::string, 3>> cases{
      {"a.json", R"({"n": [123456789012345678901234567890, -0, 1.0, 1e2, 1e999, null, true]})",
       "{'n': [123456789012345678901234567890, 0, 1.0, 100.0, inf, None, True]}"},
      {"b.json", "\xEF\xBB\xBF{\"\": \"é😀\\ud800\\u0000\"}", "{'': 'é😀\\ud800\\x00'}"},
      {"a.jsonl", "{\"a\": 1}\r\n\n", "[{'a': 1}]"},
      {"a.yaml", "x: &x {a: NO, b: 12:30}\ny: {<<: *x, b: -.inf}\n80: web\n'81': 2026-03-02\n",
       "{'x': {'a': 'NO', 'b': '12:30'}, 'y': {'a': 'NO', 'b': -inf}, 80: 'web', '81': "
       "'2026-03-02'}"},
      {"b.yml", "a: 1\n---\n- .nan\n", "[{'a': 1}, [nan]]"},
      {"c.yaml", "# nothing\n", "None"},
      {"a.toml", "f = 1.0\n[t]\nday = 2026-03-02\n", "{'f': 1.0, 't': {'day': '2026-03-02'}}"},
      {"a.csv", "Stock list\r\nsku;qty\r\n007;3\r\nB;4\r\n",
       "[{'sku': '007', 'qty': '3'}, {'sku': 'B', 'qty': '4'}]"},
      {"b.csv", "n,n,,\n1,2,,\n3,4,5,\n", "[{'n': ['1', '2']}, {'n': ['3', '4'], '': '5'}]"},
      {"a.xml", "<r id='1'><i>a</i><j/><i>b</i></r>",
       "{'r': {'@id': '1', 'i': ['a', 'b'], 'j': ''}}"},
      {"a.txt", "\xEF\xBB\xBFone\r\n\ntwo\rthree", "['one', '', 'two', 'three']"},
      {"b.log", "", "[]"}};
  for (const auto& [name, bytes, expected] : cases) {
    server.folder.write(name, bytes);
    BOOST_TEST(server.text(shows, name) == expected);
  }
  BOOST_TEST(server.text(shows, "b.yml", as_type("txt")) == "['a: 1', '---', '- .nan']");
  server.folder.write("old.txt", "caf\xE9\n");
  BOOST_TEST(says(server.text(shows, "old.txt"), "old.txt:1: this line is not UTF-8"));
  BOOST_TEST(server.text(shows, "old.txt", Json::object({{"encoding", "cp1252"}})) == "['café']");

  server.folder.write("sums.csv", "sku,qty\nA,3\nsku,qty\nB,4\nTotal,7\n");
  const std::string adds = "return str(sum(int(row['qty']) for row in data))";
  BOOST_TEST(says(server.run(adds, "sums.csv")["warnings"].dump(), "csv.totals-row"));
  BOOST_TEST(server.text(adds, "sums.csv", Json::object({{"totals", "skip"}})) == "7");

  server.folder.write("twice.json", R"({"k": 1, "k": 2})");
  const Json twice = server.run(shows, "twice.json");
  BOOST_TEST(twice["result_text"].text() == "{'k': 2}");
  BOOST_TEST(says(twice["warnings"].dump(), "repeated-key"));
}

BOOST_AUTO_TEST_CASE(a_large_document_equals_what_python_parses) {
  // Shapes and strings repeat and nearly repeat, and some sizes need the long form.
  Json items = Json::array();
  uint32_t seed = 1;
  const auto random = [&](uint32_t bound) { return ((seed = seed * 69069 + 1) >> 8U) % bound; };
  const auto word = [&] {
    std::string text(random(random(50) == 0 ? 3000 : 28), 'a');
    return text.insert(random(text.size() + 1), random(9) == 0 ? "é" : "b");
  };
  for (int index = 0; index < 6000; ++index) {
    Json& item = items.push(Json::object({{"id", index}}));
    for (uint32_t left = random(random(99) == 0 ? 200 : 8); left > 0; --left) {
      item.set(random(4) == 0 ? word() : std::to_string(left),
               random(2) == 0 ? Json(word()) : Json::array({random(1000) / 7.0, Json::object()}));
    }
  }
  const std::string text = items.dump();
  Server server;
  server.folder.write("a.json", Json::object({{"items", items}, {"text", text}}).dump());
  BOOST_TEST(server.text("parsed = json.loads(data['text'])\n"
                         "    for item in data['items'] + parsed:\n"
                         "        item.update({str(n): [n] for n in range(20, 40)})\n"
                         "        item[key := list(item)[1]] *= 2\n"
                         "    return str(repr(parsed) == repr(data['items']))",
                         "a.json") == "True");
}

BOOST_AUTO_TEST_CASE(bad_files_and_failing_filters_are_explained) {
  Server server;
  server.folder.write("cut.json", "[1,\n 2");
  server.folder.write("a.dat", "[1]");
  server.folder.write("a.json", "{}");
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 60; ++level) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  server.folder.write("bomb.yaml", bomb);
  BOOST_TEST(says(server.text(shows, "cut.json"), "cannot be read as json"));
  BOOST_TEST(says(server.text(shows, "bomb.yaml"), "cannot be read as yaml"));
  BOOST_TEST(says(server.text(shows, "a.dat"), "give one of these as its file type: txt"));
  BOOST_TEST(server.text(shows, "a.dat", as_type("json")) == "[1]");
  BOOST_TEST(says(server.text("x = 1\n    return data['k']", "a.json"), "line 3: KeyError: 'k'"));
  BOOST_TEST(says(server.text("return data", "a.json"), "must return a str, not dict"));
  BOOST_TEST(says(server.text("return filter_item(data)", "a.json"), "RecursionError"));
  const Json outside = Json::object({{"file_path", server.outside.write("b.json", "1")}});
  BOOST_TEST(says(server.session.call("run_filter", server.arguments(shows, outside)).dump(),
                  "outside the roots"));
}

BOOST_AUTO_TEST_CASE(a_file_is_parsed_once_and_no_run_sees_another) {
  Server server;
  server.folder.write("a.json", R"({"n": [1]})");
  const std::string meddles = "before = json.dumps([data, re.I, len(collections.Counter.total."
                              "__name__)])\n    data['n'].append(2)\n    re.I = 0\n"
                              "    collections.Counter.total = len\n    return before";
  const Json first = server.run(meddles, "a.json");
  const Json second = server.run(meddles, "a.json");
  BOOST_TEST(first["result_text"].text() == R"([{"n": [1]}, 2, 5])");
  BOOST_TEST(second["result_text"] == first["result_text"]);
  BOOST_TEST(!first["cached"].is_true());
  BOOST_TEST(second["cached"].is_true());
  server.folder.write("a.json", R"({"n": [7]})");
  BOOST_TEST(server.text(shows, "a.json") == "{'n': [7]}");
}

BOOST_AUTO_TEST_CASE(convert_file_writes_only_where_it_may) {
  Server server;
  const std::string source = server.folder.write("a.json", R"(["é"])");
  const std::string target = server.folder.path("new/folder/out.txt");
  const Json written = server.convert("return data[0]", source, target);
  BOOST_TEST(written["bytes_written"].integer() == 2);
  BOOST_TEST(written["overwritten"] == Json(false));
  BOOST_TEST(says(server.convert("return 'x'", source, target).dump(), "exists already"));
  BOOST_TEST(says(server.convert("return 1 / 0", source, target, true).dump(), "ZeroDivision"));
  BOOST_TEST(read_file(target) == "é");
  BOOST_TEST(server.convert("return 'x'", source, target, true)["overwritten"].is_true());
  BOOST_TEST(read_file(target) == "x");
  BOOST_TEST(says(server.convert(shows, source, source, true).dump(), "the source itself"));
  BOOST_TEST(
      says(server.convert(shows, source, server.folder.path("new"), true).dump(), "directory"));
  BOOST_TEST(says(server.convert(shows, source, server.outside.path("x")).dump(), "outside"));
  BOOST_TEST(server.folder.list() == (Arguments{"a.json", "new/folder/out.txt"}));
}

BOOST_AUTO_TEST_CASE(each_cap_ends_a_run_and_keeps_the_document) {
  Server server("[filters]\nmemory_mb = 64\noutput_mb = 1", {"--filter-timeout-ms", "700"});
  server.folder.write("a.json", "[1]");
  BOOST_TEST(says(server.text(spins, "a.json"), "time limit of 700 ms"));
  BOOST_TEST(says(server.text("return str(9 ** 9 ** 8)", "a.json"), "time limit"));
  if (!os::is_sanitized) {
    BOOST_TEST(says(server.text("return 'x' * 10 ** 8", "a.json"), "filters.memory_mb"));
    BOOST_TEST(says(server.text("while True:\n        data = [data] * 50", "a.json"), "memory_mb"));
  }
  BOOST_TEST(says(server.text("return 'x' * 2 ** 21", "a.json"), "filters.output_mb"));
  const Json cut = server.run("return 'é\\n' * 50000", "a.json");
  BOOST_TEST(cut["cached"].is_true());
  BOOST_TEST(cut["truncated"].is_true());
  BOOST_TEST(cut["result_bytes"].integer() == 150000);
  BOOST_TEST(cut.dump().size() <= 24000U);
}

BOOST_AUTO_TEST_CASE(an_endless_filter_blocks_nothing_and_ends_when_cancelled) {
  Server server("", {"--filter-timeout-ms", "100000"});
  const int64_t id = start_spinning(server);
  const int fork = fork_of(server.session.pid());
  BOOST_TEST(server.text(shows, "a.json") == "[1]");
  BOOST_TEST(is_running(fork));
  server.session.send_line(fmt::format(
      R"({{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":{}}}}})", id));
  BOOST_TEST(eventually([&] { return !is_running(fork); }));
  BOOST_TEST(server.run(shows, "a.json")["cached"].is_true());
}

BOOST_AUTO_TEST_CASE(no_filter_outlives_the_server) {
  Server server("", {"--filter-timeout-ms", "100000"});
  start_spinning(server);
  const int fork = fork_of(server.session.pid());
  kill(server.session.pid(), SIGKILL);
  BOOST_TEST(eventually([&] { return !is_running(fork); }));
}

BOOST_AUTO_TEST_CASE(the_kernel_holds_without_the_allow_list) {
  Server server("[plugins.python]\nallow_list = false");
  const std::string path = server.folder.write("a.json", "[1]");
  BOOST_TEST(server.text("import posix\n    return str(posix.getpid() > 0)", "a.json") == "True");
  for (const std::string attempt :
       {"open(P)", "open(P + '.new', 'w')", "posix.stat(P)", "posix.unlink(P)",
        "posix.mkdir(P + 'd')", "_socket.socket()", "_socket.socketpair()", "posix.fork()",
        "posix.execv('/bin/true', ['true'])", "posix.posix_spawn('/bin/true', ['true'], {})",
        "posix.kill(posix.getpid(), 0)", "posix.write(2, b'x')", "posix.read(3, 1)",
        "time.sleep(0.01)"}) {
    const std::string module = attempt.starts_with("_socket") ? "_socket" : "time";
    const std::string said = server.text(
        fmt::format("import posix, {}\n    P = '{}'\n    {}", module, path, attempt), "a.json");
    // Not every Python has that module built in.
    BOOST_TEST(
        (mentions(said, "line 4: PermissionError") || mentions(said, "No module named '_socket'")),
        attempt << ": " << said);
  }
  BOOST_TEST(says(server.text("import _thread\n    _thread.start_new_thread(len, ('',))", "a.json"),
                  "can't start new thread"));
  BOOST_TEST(says(server.text("import posix\n    posix._exit(0)", "a.json"), "without an answer"));
  BOOST_TEST(server.folder.list() == Arguments{"a.json"});
}

BOOST_AUTO_TEST_CASE(only_a_holder_can_fork) {
  for (const bool is_holder : {false, true}) {
    const auto [answer, their_end] = os::Channel::make_pair();
    const int worker = fork();
    if (worker == 0) {
      close(STDERR_FILENO); // the fork complains if this process has gone before it
      try {
        os::prepare_to_fork();
        os::enter_sandbox({}, UINT64_MAX, is_holder);
        os::fork_confined(their_end, 1U << 30U, 1000, [] {});
      } catch (const Error&) {
        _exit(1);
      }
      _exit(0);
    }
    int status = 0;
    waitpid(worker, &status, 0);
    BOOST_TEST(WIFEXITED(status));
    BOOST_TEST(WEXITSTATUS(status) == (is_holder ? 0 : 1));
  }
}

BOOST_AUTO_TEST_CASE(without_the_plugin_no_filter_tool_is_listed) {
  const Folder install;
  install.write("lib/assay/plugins/json.so", read_file(built("lib/assay/plugins/json.so")));
  const std::string program = install.write("bin/assay", "");
  std::filesystem::copy_file(built("bin/assay"), program,
                             std::filesystem::copy_options::overwrite_existing);
  const Outcome listed = run({program, "serve", "--root", install.path()},
                             {.input = R"({"jsonrpc":"2.0","id":1,"method":"tools/list"})"
                                       "\n"});
  BOOST_TEST(says(listed.out, "inspect_file"));
  BOOST_TEST(!mentions(listed.out, "\"run_filter\""));
  BOOST_TEST(!mentions(listed.out, "\"register_filter\""));
}

BOOST_AUTO_TEST_CASE(the_command_prints_or_writes) {
  const Folder folder;
  const std::string script = folder.write("f.py", filter_code("return data[0]['email'] * 20000"));
  const std::string file = folder.write("a.json", R"([{"email": "a@"}])");
  BOOST_TEST(test::assay({"filter", script, file}).out.size() == 40000U);
  BOOST_TEST(
      test::assay({"filter", script, "-", "--as", "csv"}, {.input = "id,email\n1,b\n"}).out ==
      std::string(20000, 'b'));
  const Outcome masked = test::assay({"filter", script, file, "--mask", "email"});
  BOOST_TEST(masked.status == 2);
  BOOST_TEST(says(masked.err, "`email` is masked"));
  const std::string hour = folder.write(
      "h.py", filter_code("return str(datetime.datetime.fromtimestamp(0).astimezone().hour)"));
  BOOST_TEST(test::assay({"filter", hour, file}, {.environment = {"TZ=XXX-9"}}).out == "9");
  const Arguments writes{"filter",   script, file, "-o", folder.path("out/a.txt"),
                         "--format", "json"};
  BOOST_TEST(test::assay(writes).json()["bytes_written"].integer() == 40000);
  BOOST_TEST(test::assay(writes).status == 2);
  BOOST_TEST(says(test::assay({"filter", folder.write("g.py", filter_code(spins)), file,
                               "--filter-timeout-ms", "50"})
                      .err,
                  "time limit of 50 ms"));
}
