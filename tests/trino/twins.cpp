// Needs the cluster of `./dev trino`, which runs it.
#include "servers/twins.hpp"

#include "os/system.hpp"

using namespace assay;
using namespace assay::test;

BOOST_AUTO_TEST_CASE(twins_give_the_same_output_on_trino) {
  const std::string port = os::environment("ASSAY_TRINO_PORT").value();
  const auto execute = [&](const std::string& sql) {
    const Outcome outcome = run({"python3", "-B", "tests/trino/statements.py"},
                                {.input = sql, .environment = {"ASSAY_TRINO_PORT=" + port}});
    BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
  };
  const auto connection = [&](const std::string& schema) {
    return fmt::format(R"([[connections]]
name = "warehouse"
url = "trino://analyst@127.0.0.1:{}/memory/{}"
tls = false
tables = ["*"]
)",
                       port, schema);
  };
  check_twins({execute, connection});
}
