// A later layer under a lock, and a client's policy, may tighten and never loosen.
#include "base/text.hpp"
#include "host/helpers.hpp"

#include <fmt/core.h>

using namespace assay;
using namespace assay::test;

namespace {

constexpr std::string_view organisation = R"(
deny = ["repair"]
mask = { fields = ["salary"], allow = ["opt_in"], mode = "token" }
limits = { max_rows = 50, max_file_bytes = 100000 }
plugins.json.max_depth = 20
roots = [{ path = "data", access = ["files", "tables"], exclude = ["private.csv"] }]
connections = [{ name = "shop", url = "postgresql://me@127.0.0.1:1/shop", tables = ["order*"] }]
files = [{ match = "orders.csv", schema = "orders.json" }]
)";

const std::string client_entry = fmt::format(
    "[[server.clients]]\nname = 'team'\ntoken_sha256 = '{:a<64}'\npolicy = 'team.toml'", "");

struct Layers : Folder {
  Layers() {
    write("data/orders.csv", "id,total\n1,5\n2,-4\n");
    write("data/team/staff.csv", "id,salary,city\n1,987654,Oslo\n2,876543,Lima\n");
    write("data/team/private.csv", "a\n1\n");
    write("orders.json", R"({"fields": [{"name": "id"},
          {"name": "total", "type": "integer", "constraints": {"minimum": 0}}]})");
    lock(R"("roots", "files", "mask", "limits", "audit", "server", "plugins", "plugin_dirs",
            "drift", "filters")");
    write("server.toml", fmt::format("version = 2\n{}{}", organisation, client_entry));
  }

  void lock(std::string_view keys) const {
    write("org.toml", fmt::format("version = 2\nlocked = [{}]\n{}", keys, organisation));
  }
  Outcome under_lock(std::string_view layer, Arguments words) const {
    write("later.toml", fmt::format("version = 2\nextends = ['./org.toml']\n{}", layer));
    words.insert(words.end(), {"--policy", "later.toml"});
    return assay_in(*this, std::move(words));
  }
  Outcome as_client(std::string_view layer, Arguments words) const {
    write("team.toml", layer);
    words.insert(words.end(), {"--policy", "server.toml", "--client", "team"});
    return assay_in(*this, std::move(words));
  }
  std::vector<Outcome> both_ways(std::string_view layer, const Arguments& words) const {
    return {under_lock(layer, words), as_client(layer, words)};
  }
};

const Arguments show{"policy", "show", "--format", "json"};
const Arguments all_staff{"call", "run_query",
                          R"({"sql": "FROM staff", "source": "team/staff.csv"})"};

} // namespace

BOOST_FIXTURE_TEST_CASE(whatever_could_loosen_is_refused, Layers) {
  for (const char* layer : {
           "deny = []",
           "secrets = ['.env']",
           "roots = [{ path = '.' }]",
           "roots = [{ path = 'data/..' }]",
           "roots = [{ path = 'data', access = ['output'] }]",
           "mask.fields = []",
           "mask.allow = ['opt_in', 'salary']",
           "mask.skip = ['email']",
           "mask.detect = ['email']",
           "mask.default_fields = []",
           "mask.key_file = 'mine.key'",
           "mask.words = [{ list = 'thing', add = ['customer'] }]",
           "files = [{ match = '*', mask.show = ['salary'] }]",
           "files = [{ match = '*', mask.known = ['email'] }]",
           "files = [{ match = '*', severity = { 'table.minimum' = 'warning' } }]",
           "files = [{ match = '*', severity.table.minimum = 'ignore' }]",
           "files = [{ match = '*', read.header_row = 2 }]",
           "files = [{ match = '*', format = 'json' }]",
           "connections = [{ name = 'other', url = 'postgresql://me@127.0.0.1:1/x' }]",
           "connections = [{ name = 'shop', url = 'postgresql://root@127.0.0.1:1/shop' }]",
           "connections = [{ name = 'shop', tables = ['*'] }]",
           "connections = [{ name = 'shop', tables = ['orde?*'] }]",
           "connections = [{ name = 'shop', tls = false }]",
           "schemas = [{ prefix = 'x:', folder = '.' }]",
           "sql.dialect = 'sqlite'",
           "limits.max_rows = 51",
           "limits.max_file_bytes = 0",
           "drift.ignore = ['total']",
           "drift.nulls = 0.9",
           "filters.memory_mb = 9999",
           "audit.enabled = false",
           "audit.path = 'elsewhere.jsonl'",
           "plugin_dirs = ['.']",
           "plugins.json.max_depth = 21",
           "server.allowed_hosts = ['example.test']",
           "server.clients = [{ name = 'more', token_sha256 = '' }]",
       }) {
    BOOST_TEST_INFO_SCOPE(layer);
    CHECK_MENTIONS(under_lock(layer, show).err, "is locked by " + path("org.toml:2"));
    CHECK_MENTIONS(as_client(layer, show).err, "can only narrow");
  }
}

BOOST_FIXTURE_TEST_CASE(whatever_tightens_is_taken, Layers) {
  for (const auto& [layer, key, value] : std::vector<std::array<std::string, 3>>{
           {"deny = ['filters']", "deny", R"(["repair","filters"])"},
           {"mask.fields = ['city']", "mask.fields", R"(["salary","city"])"},
           {"mask.allow = []", "mask.allow", "[]"},
           {"mask.mode = 'refuse'", "mask.mode", R"("refuse")"},
           {"mask.words = [{ list = 'phone', add = ['simi'] }]", "mask.words", "simi"},
           {"limits.max_rows = 5", "limits.max_rows", "5"},
           {"limits.scan_files = 7", "limits.scan_files", "7"},
           {"server.tools = 'core'", "server.tools", "core"},
           {"connections = []", "connections", "[]"},
           {"connections = [{ name = 'shop', tables = ['orders'] }]", "connections",
            R"("tables":["orders"])"},
           {"connections = [{ name = 'shop', tables = ['order_*'] }]", "connections", "order_*"},
           {"limits.server_rows = 9", "limits.server_rows", "9"},
           {"files = [{ match = '*', mask.hide = ['city'], severity = { '*' = 'error' } }]",
            "files", "orders.json"},
       }) {
    for (const Outcome& outcome : both_ways(layer, show)) {
      BOOST_TEST_REQUIRE(outcome.status == 0, layer << ": " << outcome.err);
      const std::string shown = outcome.json()["settings"][key]["value"].dump();
      BOOST_TEST(found_in(shown, value));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(later_roots_replace_the_earlier_and_keep_their_limits, Layers) {
  const auto inspect = [&](const std::string& name) {
    return both_ways("roots = [{ path = 'data/team' }]",
                     {"call", "inspect_file", at(path(name)).dump()});
  };
  for (size_t way = 0; way < 2; ++way) {
    BOOST_TEST(inspect("data/team/staff.csv")[way].status == 0);
    CHECK_MENTIONS(inspect("data/orders.csv")[way].err, "outside the roots");
    CHECK_MENTIONS(inspect("data/team/private.csv")[way].err, "withheld");
  }
  const Json settings = as_client("roots = [{ path = 'data/team' }]", show).json()["settings"];
  BOOST_TEST(settings["roots"]["value"].items().back()["access"].dump() == R"(["files","tables"])");
  BOOST_TEST(settings["connections"]["value"].dump() == "[]");

  BOOST_REQUIRE(run({"ln", "-s", "..", path("data/up")}).status == 0);
  for (const Outcome& outcome : both_ways("roots = [{ path = 'data/up' }]", show)) {
    CHECK_MENTIONS(outcome.err, "not inside a root");
  }
}

BOOST_FIXTURE_TEST_CASE(a_flag_inside_locked_roots_gets_no_more_access, Layers) {
  const Json roots = under_lock("", {"policy", "show", "--format", "json", "--root", "data/team"})
                         .json()["settings"]["roots"]["value"];
  BOOST_TEST(roots.items().back()["access"].dump() == R"(["files","tables"])");
  CHECK_MENTIONS(under_lock("", {"policy", "show", "--root", "."}).err, "not inside a root");
}

BOOST_FIXTURE_TEST_CASE(a_file_that_the_server_extends_still_narrows_a_client, Layers) {
  write("server.toml", "extends = ['./team.toml']\n" + read_file(path("server.toml")));
  const std::string layer = "version = 2\nroots = [{ path = 'data/team' }]\n"
                            "files = [{ match = '*', read.null_values = '-', mask.show = ['id'] }]";
  const auto inspect = [&](const std::string& name) {
    return as_client(layer, {"call", "inspect_file", at(path(name)).dump()});
  };
  BOOST_TEST(inspect("data/team/staff.csv").status == 0);
  CHECK_MENTIONS(inspect("data/orders.csv").err, "outside the roots");
  BOOST_TEST(as_client(layer, show).json()["settings"]["files"]["value"].items().size() == 2U);
}

BOOST_FIXTURE_TEST_CASE(a_client_may_extend_the_server_and_a_pack, Layers) {
  const Json settings =
      as_client("extends = ['./server.toml', 'read-only']", show).json()["settings"];
  BOOST_TEST(settings["deny"]["value"].dump() == R"(["repair","output"])");
  BOOST_TEST(settings["connections"]["value"].items().size() == 1U);
  BOOST_TEST(as_client("roots = []", show).json()["settings"]["connections"]["value"].dump() ==
             "[]");
}

BOOST_FIXTURE_TEST_CASE(a_locked_rule_fails_whatever_is_added, Layers) {
  const Arguments check{"check", "data/orders.csv"};
  BOOST_TEST(under_lock("", check).status == 1);
  BOOST_TEST(
      under_lock("files = [{ match = '*.csv', schema = 'orders.json', max_failing = 9 }]", check)
          .status == 1);

  BOOST_TEST(assay_in(*this, {"check", "data/orders.csv", "--accepted", "data/known.json",
                              "--accept", "--policy",
                              write("free.toml", "files = [{ match = 'orders.csv', schema = "
                                                 "'orders.json' }]")})
                 .status == 0);
  const Outcome accepted =
      under_lock("", {"check", "data/orders.csv", "--accepted", "data/known.json"});
  BOOST_TEST(accepted.status == 1);
  CHECK_MENTIONS(accepted.err, "1 finding cannot be accepted");
}

BOOST_FIXTURE_TEST_CASE(a_lock_on_masks_alone_holds_against_reading_options, Layers) {
  lock("'mask.fields'");
  CHECK_MENTIONS(under_lock("mask.allow = ['salary']", show).err, "is locked by");
  for (const char* options : {"read.header_row = 0", "read.header_row = 2", "read.delimiter = ';'",
                              "read.comment = 'id'", "read.range = 'A2:C3'", "format = 'yaml'"}) {
    const Outcome outcome =
        under_lock(fmt::format("files = [{{ match = 'staff.csv', {} }}]", options), all_staff);
    BOOST_TEST((!mentions(outcome.out + outcome.err, "987654") && !mentions(outcome.out, "876543")),
               options << ": " << outcome.out);
  }
  const Outcome harmless =
      under_lock("files = [{ match = 'staff.csv', read.null_values = 'Lima' }]", all_staff);
  BOOST_TEST(harmless.json()["rows"].items().at(1).items().at(2).is_null());
}

BOOST_FIXTURE_TEST_CASE(an_added_mask_wins_over_earlier_exceptions, Layers) {
  for (const char* exception :
       {"mask.allow = ['salary']", "files = [{ match = '*', mask.show = ['salary'] }]",
        "files = [{ match = '*', mask.show = ['*'] }]"}) {
    BOOST_TEST_INFO_SCOPE(exception);
    const std::string open =
        fmt::format("version = 2\nroots = [{{ path = 'data' }}]\n{}\n", exception);
    write("org.toml", open + "locked = ['mask']");
    write("server.toml", open + client_entry);
    for (const Outcome& outcome : both_ways("mask.fields = ['salary']", all_staff)) {
      CHECK_MENTIONS(outcome.out, "Oslo");
      BOOST_TEST(!mentions(outcome.out, "987654"));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_lock_on_masks_holds_those_of_rules_too, Layers) {
  write("org.toml", "version = 2\nlocked = ['mask']\nmask.detect = []\n"
                    "files = [{ match = '*', mask.hide = ['salary'] }]");
  CHECK_MENTIONS(under_lock("", {"policy", "show", "--no-mask"}).err, "would lift the mask");
}

BOOST_FIXTURE_TEST_CASE(an_empty_policy_gives_a_client_nothing, Layers) {
  CHECK_MENTIONS(as_client("", show).err, "sets nothing");
}

BOOST_FIXTURE_TEST_CASE(a_call_as_a_client_is_logged_under_its_name, Layers) {
  write("server.toml", fmt::format("version = 2\naudit.path = 'calls.jsonl'\n{}", client_entry));
  as_client("limits.max_rows = 5", {"call", "list_sources", "{}", "--root", "data"});
  CHECK_MENTIONS(read_file(path("calls.jsonl")), R"("token":"team")");
}

BOOST_FIXTURE_TEST_CASE(policy_check_covers_the_clients, Layers) {
  write("team.toml", "limits.max_rows = 51");
  CHECK_MENTIONS(assay_in(*this, {"policy", "check", "server.toml"}).err, "team.toml:1");
}
