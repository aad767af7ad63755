// Published contracts and packages.
#include "contracts/drop.hpp"

using namespace assay;
using namespace assay::test;

BOOST_FIXTURE_TEST_SUITE(samples, Drop)

// The verdicts are those of frictionless 5.20, which faults two packages for their licenses.
BOOST_AUTO_TEST_CASE(packages_get_the_verdicts_of_frictionless) {
  for (const auto& [name, status] : {std::pair{"countries-and-currencies", 0},
                                     {"geo-location-fk", 1},
                                     {"periodic-table", 1},
                                     {"units-and-prefixes", 0}}) {
    const Outcome outcome = run(
        {"check", fmt::format("{}/data-packages/{}/datapackage.json", corpus("contracts"), name)});
    BOOST_TEST(outcome.status == status, outcome.out << outcome.err);
    BOOST_TEST(mentions(outcome.out, "package.metadata") == (status == 1));
    BOOST_TEST(!mentions(outcome.out, "error[table."), outcome.out);
  }
}

BOOST_AUTO_TEST_CASE(every_odcs_example_with_a_table_can_be_used) {
  const std::string examples = corpus("contracts") + "/odcs/examples/";
  for (const std::string& name : list_files(examples)) {
    const Outcome outcome =
        run(with_policy(fmt::format("[[files]]\nmatch = '*'\nschema = '{}{}'", examples, name),
                        {"policy", "check"}));
    BOOST_TEST((outcome.status == 0 || mentions(outcome.err, "has no `schema`")), outcome.err);
  }
}

BOOST_AUTO_TEST_CASE(a_dbt_seed_passes_the_tests_of_its_model) {
  const std::string dbt = corpus("contracts") + "/dbt/";
  const auto status_as = [&](const char* model) {
    return run({"check", folder.path("a.csv"), "--schema", dbt + "models/staging/schema.yml",
                "--table", model})
        .status;
  };
  folder.write("a.csv", "payment_" + read_file(dbt + "seeds/raw_payments.csv"));
  BOOST_TEST(status_as("stg_payments") == 0);
  BOOST_TEST(status_as("stg_orders") == 1);
}

BOOST_AUTO_TEST_SUITE_END()
