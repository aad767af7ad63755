// The protocol as bytes on standard input and output, with what no official client would send.
#include "os/system.hpp"
#include "os/writing.hpp"
#include "support/session.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <set>

namespace assay::test {
namespace {

constexpr std::string_view ping = R"({"jsonrpc":"2.0","id":"next","method":"ping"})";

Json modern(Json params = {}, const char* revision = "2026-07-28") {
  params.slot("_meta").set("io.modelcontextprotocol/protocolVersion", revision);
  params.slot("_meta").set("io.modelcontextprotocol/clientCapabilities", Json::object());
  return params;
}

std::string text_of(const Json& response) {
  return response["result"]["content"].items().at(0)["text"].text();
}

struct Served {
  explicit Served(std::string_view policy = "")
      : session({"--root", folder.path(), "--policy", folder.write("policy.toml", policy)}) {}

  Json ask(std::string_view line) {
    session.send_line(line);
    return session.receive();
  }
  Json request(const std::string& method, const Json& params = Json::object()) {
    return session.await(session.send(method, params));
  }
  Json initialize(const char* revision) {
    return request("initialize", Json::object({{"protocolVersion", revision}}))["result"];
  }

  // Starts a call that would take many minutes, and returns its id once it reports progress.
  int64_t start_endless_call() {
    os::truncate_file(os::open_private(folder.path("endless.bin")), uint64_t{1} << 40U);
    const int64_t id = session.send(
        "tools/call", Json::parse(R"({"name": "inspect_file", "arguments": {"path": "endless.bin"},
                                      "_meta": {"progressToken": 7}})"));
    BOOST_REQUIRE_EQUAL(session.receive()["method"].text(), "notifications/progress");
    return id;
  }
  void cancel(const Json& id) const {
    session.send_line(fmt::format(
        R"({{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":{}}}}})",
        id.dump()));
  }
  // The responses that still come once the input is closed.
  Json::Array last_responses() {
    BOOST_TEST(session.finish() == 0);
    Json::Array responses;
    for (Json message; !(message = session.receive()).is_null();) {
      if (!message.has("method")) {
        responses.push_back(message);
      }
    }
    return responses;
  }
  std::string log() const {
    return read_file(session.home().path(".local/state/assay/audit.jsonl"));
  }

  Folder folder;
  Session session;
};

BOOST_FIXTURE_TEST_CASE(a_malformed_message_gets_its_code_and_the_server_goes_on, Served) {
  struct Case {
    std::string line;
    int code;
    Json id{};
  };
  for (const Case& each : std::vector<Case>{
           {"{", -32700},
           {"{} {}", -32700},
           {"\"\xff\"", -32700},
           {std::string(100'000, '['), -32700},
           {std::string(ping) + '\0' + "x", -32700},
           {R"({"id":1,"method":)", -32700},
           {R"({"params":{"id":1,"a":"\ud800\"}"}, "id" : "x,"})", -32700, "x,"},
           {R"({"id":1,"a":)" + std::string(2000, '[') + std::string(2000, ']') + "}", -32700, 1},
           {"null", -32600},
           {"[]", -32600},
           {R"({"id":1,"method":"ping"})", -32600, 1},
           {R"({"jsonrpc":2.0,"id":1,"method":"ping"})", -32600, 1},
           {R"({"jsonrpc":"2.0","id":2,"method":5})", -32600, 2},
           {R"({"jsonrpc":"2.0","id":null,"method":"ping"})", -32600},
           {R"({"jsonrpc":"2.0","id":1.5,"method":"ping"})", -32600},
           {R"({"jsonrpc":"2.0","id":[1],"method":"ping"})", -32600},
           {R"({"jsonrpc":"2.0","id":3,"method":"resources/list"})", -32601, 3},
           {R"({"jsonrpc":"2.0","id":4,"method":"ping","params":[]})", -32602, 4},
           {R"({"jsonrpc":"2.0","id":5,"method":"initialize"})", -32602, 5},
           {R"({"jsonrpc":"2.0","id":6,"method":"tools/call"})", -32602, 6},
           {R"({"jsonrpc":"2.0","id":7,"method":"tools/list","params":{"cursor":"x"}})", -32602, 7},
           {R"({"jsonrpc":"2.0","id":8,"method":"prompts/get","params":{"name":"x"}})", -32602, 8},
           {R"({"jsonrpc":"2.0","id":9,"method":"server/discover"})", -32602, 9}}) {
    BOOST_TEST_CONTEXT(each.line.substr(0, 80)) {
      const Json response = ask(each.line);
      BOOST_TEST(response["error"]["code"].integer() == each.code);
      BOOST_TEST(response["id"] == each.id);
      BOOST_TEST(response.has("id") == !each.id.is_null());
    }
  }
  BOOST_TEST(ask(ping)["result"] == Json::object());
}

BOOST_FIXTURE_TEST_CASE(ids_are_echoed_exactly, Served) {
  for (const char* id :
       {"0", "-1", "123456789012345678901234567890", R"("")", R"("1")", R"("é\n")"}) {
    const Json response =
        ask(fmt::format("{{\"jsonrpc\":\"2.0\",\"id\":{},\"method\":\"ping\"}}\r", id));
    BOOST_TEST(response["id"].dump() == id);
  }
}

BOOST_FIXTURE_TEST_CASE(notifications_responses_and_blank_lines_get_no_answer, Served) {
  for (const char* line :
       {"", " \r", R"({"jsonrpc":"2.0","method":"ping"})",
        R"({"jsonrpc":"2.0","method":"no/such","params":3})",
        R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9}})",
        R"({"jsonrpc":"2.0","id":1,"result":{}})"}) {
    session.send_line(line);
  }
  BOOST_TEST(ask(ping)["id"].text() == "next");
}

BOOST_FIXTURE_TEST_CASE(each_request_picks_its_era, Served) {
  BOOST_TEST(initialize("2024-11-05")["protocolVersion"].text() == "2024-11-05");
  BOOST_TEST(initialize("2026-07-28")["protocolVersion"].text() == "2025-11-25");
  const Json listed = request("tools/list", modern())["result"];
  BOOST_TEST(listed["resultType"].text() == "complete");
  BOOST_TEST(listed["tools"] == request("tools/list")["result"]["tools"]);
  BOOST_TEST(!request("tools/list")["result"].has("resultType"));
  BOOST_TEST(request("ping", modern())["error"]["code"].integer() == -32601);
  const Json error = request("tools/list", modern({}, "2099-01-01"))["error"];
  BOOST_TEST(error["code"].integer() == -32022);
  BOOST_TEST(error["data"].dump() == R"({"supported":["2026-07-28"],"requested":"2099-01-01"})");
}

BOOST_FIXTURE_TEST_CASE(only_one_revision_has_batches, Served) {
  folder.write("a.json", "{}");
  const std::string batch =
      fmt::format(R"([{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{}}},{},5,{}])",
                  R"({"name":"inspect_file","arguments":{"path":"a.json"}})", ping,
                  R"({"jsonrpc":"2.0","method":"notifications/initialized"})");
  initialize("2025-06-18");
  BOOST_TEST(ask(batch)["error"]["code"].integer() == -32600);
  initialize("2025-03-26");
  const Json responses = ask(batch);
  BOOST_REQUIRE_EQUAL(responses.items().size(), 3U);
  for (const Json& response : responses.items()) {
    BOOST_TEST(response.has("result") == response.has("id"));
  }
  session.send_line(R"([{"jsonrpc":"2.0","method":"notifications/initialized"}])");
  BOOST_TEST(ask(ping)["id"].text() == "next");
  BOOST_TEST(mentions(ask(Json(Json::Array(1001, Json::parse(ping))).dump()).dump(), "1 to 1000"));
}

BOOST_FIXTURE_TEST_CASE(calls_sent_together_each_get_their_own_answer, Served) {
  constexpr int64_t calls = 100;
  for (int64_t id = 1; id <= calls; ++id) {
    session.send_call(
        "inspect_file",
        Json::object({{"path", folder.write(fmt::format("{}.txt", id), std::string(id, 'x'))}}));
  }
  std::set<int64_t> answered;
  while (answered.size() < calls) {
    const Json response = session.receive();
    BOOST_REQUIRE(answered.insert(response["id"].integer()).second);
    BOOST_TEST(Json::parse(text_of(response))["result"]["size_bytes"] == response["id"]);
  }
}

BOOST_FIXTURE_TEST_CASE(a_long_call_reports_progress_blocks_nothing_and_can_be_cancelled, Served) {
  const int64_t id = start_endless_call();
  // Neither names that call.
  cancel(std::to_string(id));
  cancel({});
  const Json first = session.receive()["params"];
  const Json second = session.receive()["params"];
  BOOST_TEST(second["progressToken"].integer() == 7);
  BOOST_TEST(first["progress"].count() < second["progress"].count());
  BOOST_TEST(second["progress"].count() < second["total"].count());
  const Json small = Json::object({{"path", folder.write("a.json", "{}")}});
  BOOST_TEST(session.call("detect_corruption", small)["result"]["valid"].is_true());
  cancel(id);
  BOOST_TEST(last_responses().empty());
  BOOST_TEST(mentions(log(), R"("status":"cancelled")"));
}

BOOST_AUTO_TEST_CASE(a_call_past_its_deadline_is_an_error_result) {
  Served served("limits.timeout_ms = 1000");
  const Json response = served.session.await(served.start_endless_call());
  BOOST_TEST(response["result"]["isError"].is_true());
  BOOST_TEST(mentions(text_of(response), "timed out after 1000 ms"));
  BOOST_TEST(served.ask(ping)["id"].text() == "next");
}

BOOST_AUTO_TEST_CASE(a_call_beyond_the_cap_is_told_that_the_server_is_busy) {
  Served served("server.max_calls = 1");
  const int64_t id = served.start_endless_call();
  const Json error = served.session.await(served.session.send_call("inspect_file", {}))["error"];
  BOOST_TEST(error["message"].text().starts_with("busy"));
  served.cancel(id);
}

BOOST_FIXTURE_TEST_CASE(a_subscription_is_held_until_cancelled_or_the_end, Served) {
  const Json params = modern(Json::object({{"notifications", Json::object()}}));
  const int64_t dropped = session.send("subscriptions/listen", params);
  const int64_t kept = session.send("subscriptions/listen", params);
  for (const int64_t id : {dropped, kept}) {
    const Json meta = session.receive()["params"]["_meta"];
    BOOST_TEST(meta["io.modelcontextprotocol/subscriptionId"].integer() == id);
  }
  cancel(dropped);
  const Json::Array responses = last_responses();
  BOOST_REQUIRE_EQUAL(responses.size(), 1U);
  BOOST_TEST(responses[0]["id"].integer() == kept);
}

BOOST_FIXTURE_TEST_CASE(the_end_of_input_stops_a_long_call_and_says_so, Served) {
  start_endless_call();
  const Json::Array responses = last_responses();
  BOOST_REQUIRE_EQUAL(responses.size(), 1U);
  BOOST_TEST(mentions(text_of(responses[0]), "cancelled"));
}

BOOST_FIXTURE_TEST_CASE(sigterm_stops_the_server_cleanly, Served) {
  const int64_t id = start_endless_call();
  kill(session.pid(), SIGTERM);
  BOOST_TEST(session.await(id)["result"]["isError"].is_true());
  BOOST_TEST(session.receive().is_null());
  BOOST_TEST(session.finish() == 0);
  BOOST_TEST(mentions(log(), R"("status":"cancelled")"));
}

BOOST_AUTO_TEST_CASE(an_oversized_line_costs_one_error) {
  Served served("limits.request_mb = 1");
  const Json response =
      served.ask(Json::object({{"params", std::string(3U << 20U, '"')}, {"id", 8}}).dump());
  BOOST_TEST(response["id"].integer() == 8);
  BOOST_TEST(mentions(response["error"]["message"].text(), "limits.request_mb"));
  std::string largest(ping);
  largest.resize(1U << 20U, ' ');
  BOOST_TEST(served.ask(largest)["id"].text() == "next");
}

BOOST_AUTO_TEST_CASE(a_last_line_needs_no_newline_and_the_log_level_counts) {
  const auto serve = [](const char* level) {
    return assay({"serve", "-l", level}, {.input = std::string(ping)});
  };
  BOOST_TEST(serve("info").json()["id"].text() == "next");
  BOOST_TEST(mentions(serve("debug").err, "debug: ping answered"));
  BOOST_TEST(mentions(serve("info").err, "is serving"));
  BOOST_TEST(!mentions(serve("info").err, "ping"));
  BOOST_TEST(serve("warn").err == "");
}

BOOST_AUTO_TEST_CASE(a_closed_output_ends_the_server_while_its_input_is_open) {
  std::array<int, 2> input{};
  std::array<int, 2> output{};
  BOOST_REQUIRE(pipe2(input.data(), O_CLOEXEC) == 0 && pipe2(output.data(), O_CLOEXEC) == 0);
  const std::array open_ends{os::Descriptor(input[0]), os::Descriptor(input[1]),
                             os::Descriptor(output[1])};
  close(output[0]);
  const Folder home;
  const int pid = start({built("bin/assay"), "serve", "-l", "warn"}, {}, home,
                        {input[0], output[1], os::standard_error});
  os::write_all(input[1], "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\"}\n");
  BOOST_TEST(wait_for(pid) == 0);
}

} // namespace
} // namespace assay::test
