#include "base/text.hpp"
#include "servers/client.hpp"

#include <poll.h>

using namespace assay;
using namespace assay::test;

namespace {

bool has_a_caller(const SilentPort& port) {
  pollfd waiting{port.socket.number(), POLLIN, 0};
  return poll(&waiting, 1, 0) > 0;
}

std::string connection(const std::string& url) {
  return fmt::format(
      "[[connections]]\nname = 'warehouse'\ntables = ['*']\ntls = false\nurl = '{}'\n", url);
}

// Another maker's server plugin, a port that the policy names, and one that it does not.
struct Probed {
  std::string policy() const {
    return fmt::format("plugin_dirs = ['{}']\n", built("tests/probe")) +
           connection(fmt::format("probe://me@127.0.0.1:{}/{}/{}", named.number, other.number,
                                  join(split(file, '/'), "%2F")));
  }

  SilentPort named;
  SilentPort other;
  Folder root;
  std::string file = root.write("orders.csv", "id\n1\n");
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_servers_worker_reads_no_root_and_reaches_only_its_address, Probed) {
  const Client client(policy(), {"OTHER_PASSWORD=word"});
  const Json listed =
      client.tool("list_tables", Json::object({{"source", "warehouse"}}), {"--root", root.path()})
          .json();
  std::vector<std::string> names;
  for (const Json& table : listed["tables"].items()) {
    names.push_back(table["name"].text());
    BOOST_TEST(table["row_count"] == Json(3));
  }
  BOOST_TEST(join(names, " ") == "connected no_datagrams no_file no_variable");
  BOOST_TEST(has_a_caller(named));
  BOOST_TEST(!has_a_caller(other));
}

BOOST_FIXTURE_TEST_CASE(a_step_of_an_unknown_kind_is_refused, Probed) {
  BOOST_TEST(says(Client(policy()).query("SELECT 1"), "Refused: the statement uses something new"));
}

BOOST_FIXTURE_TEST_CASE(denying_tables_takes_connections_away, Probed) {
  BOOST_TEST(says(Client("deny = ['tables']\n" + policy()).query("SELECT 1"), "not available"));
}

BOOST_AUTO_TEST_CASE(an_unsound_url_is_an_error_that_does_not_quote_it) {
  for (const auto& [url, words] :
       {std::pair{"postgresql://me:s3cr3t@127.0.0.1/shop", "holds a password"},
        {"postgresql://me@127.0.0.1/shop?password=s3cr3t", "with no options"},
        {"oracle://me@127.0.0.1/s3cr3t", "no plugin reaches oracle://"}}) {
    const Client client(connection(url));
    const Outcome outcome = client.command({"query", "SELECT 1", "warehouse"});
    BOOST_TEST(outcome.status == 2);
    BOOST_TEST(says(outcome, words));
    BOOST_TEST(!says(outcome, "s3cr3t"));
    BOOST_TEST(!says(client.command({"policy", "show"}), "s3cr3t"));
  }
}
