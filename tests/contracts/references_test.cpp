// Which files a foreign key is looked up in.
#include "contracts/drop.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <thread>

using namespace assay;
using namespace assay::test;

namespace {

struct References : Drop {
  References() {
    folder.write("pack/orders.json", R"({"fields": [{"name": "customer", "type": "integer"}],
        "foreignKeys": [{"fields": "customer",
                         "reference": {"resource": "customers", "fields": "id"}}]})");
  }

  Outcome under(std::string_view keys, const Arguments& command) const {
    return run(with_policy(
        fmt::format("[[files]]\nmatch = 'orders*.csv'\nschema = 'orders.json'\n{}", keys),
        command));
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(references, References)

BOOST_AUTO_TEST_CASE(the_file_used_is_named_and_a_rule_can_choose_it) {
  folder.write("pack/customers.csv", "id\n1\n2\n");
  folder.write("drop/customers-2026-10.csv", "id\n1\n");
  folder.write("drop/orders.csv", "customer\n1\n2\n");
  const Arguments check{"check", "drop/orders.csv"};
  const Outcome old = under("", check);
  BOOST_TEST(mentions(old.out, "(keys from pack/customers.csv)"), old.out);
  BOOST_TEST(mentions(old.out, "customers-2026-10.csv lies beside the data"), old.out);

  const char* pattern = "resources.customers = 'customers-*.csv'";
  const Outcome bound = under(pattern, check);
  BOOST_TEST(bound.status == 1);
  BOOST_TEST(mentions(bound.out, "drop/customers-2026-10.csv"), bound.out);
  folder.write("drop/customers-2026-11.csv", "id\n2\n");
  BOOST_TEST(under(pattern, check).status == 0);
  BOOST_TEST(mentions(under("resources.customers = 'none-*.csv'", check).out, "missing-reference"));
  BOOST_TEST(under("resources.clients = '*.csv'", check).status == 2);
}

BOOST_AUTO_TEST_CASE(a_file_that_many_refer_to_is_not_read_for_each) {
  const std::string customers = folder.write("pack/customers.csv", "id\n1\n2\n");
  const uint64_t files = 8 * uint64_t{std::thread::hardware_concurrency()} + 40;
  for (uint64_t file = 0; file < files; ++file) {
    folder.write(fmt::format("drop/orders-{}.csv", file),
                 fmt::format("customer\n{}\n", file == 7 ? 3 : 1));
  }
  const int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  BOOST_TEST_REQUIRE(inotify_add_watch(watch, customers.c_str(), IN_OPEN | IN_CLOSE) >= 0);
  const Json summary = under("", {"scan", "drop", "--format", "json"}).json()["summary"];
  BOOST_TEST(summary["contracts"]["invalid"].count() == 1);
  BOOST_TEST(summary["contracts"]["valid"].count() == files - 1);
  std::array<char, 1U << 20U> events{};
  const ssize_t size = read(watch, events.data(), events.size());
  close(watch);
  BOOST_TEST_REQUIRE(size > 0);
  BOOST_TEST(size / sizeof(inotify_event) < files);
}

BOOST_AUTO_TEST_SUITE_END()
