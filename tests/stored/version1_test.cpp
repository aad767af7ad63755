// What users stored with the first release must open whole. The files in version1/ were written by
// that release, and are never to be made again.
#include "base/sha256.hpp"
#include "host/helpers.hpp"

#include <fmt/core.h>

#include <map>

using namespace assay;
using namespace assay::test;

namespace {

struct Stored : Folder {
  Stored() {
    const std::string originals = "tests/stored/version1/";
    for (const std::string& name : list_files(originals)) {
      write(name, read_file(originals + name));
    }
  }

  // Gives each file of the drop other bytes with the same values, so that it has to be read.
  void save_again() const {
    for (const std::string& name : list_files(path("drop"))) {
      std::string bytes = read_file(path("drop/" + name));
      if (name.ends_with(".db")) {
        bytes.at(63) = 1; // user_version
      } else if (name.ends_with(".xlsx")) {
        bytes.at(bytes.size() - 2) = 1; // the length of the archive's comment
        bytes += 'x';
      } else {
        bytes.insert(bytes.find('\n'), "\r");
      }
      write("drop/" + name, bytes);
    }
  }

  void edit(const std::string& name, std::string_view from, std::string_view to) const {
    std::string bytes = read_file(path(name));
    write(name, bytes.replace(bytes.find(from), from.size(), to));
  }

  Outcome verify(bool masked, bool drift = false) const {
    Arguments command{"baseline", "verify", "drop", "--key", "signing.pub", "--format", "json"};
    command.push_back(masked ? "--file=baseline.json" : "--file=unmasked-baseline.json");
    if (!masked) {
      command.emplace_back("--no-mask");
    }
    if (drift) {
      command.emplace_back("--drift");
    }
    return assay_in(*this, command);
  }
};

Json query(const std::string& source, const std::string& sql) {
  return Json::object({{"source", source}, {"sql", sql}});
}

} // namespace

BOOST_FIXTURE_TEST_CASE(the_rules_of_a_policy_find_the_same_rows, Stored) {
  const Outcome scan =
      assay_in(*this, {"scan", "drop", "--policy", "policy.toml", "--format", "json"});
  BOOST_TEST(scan.status == 1, scan.err);
  const std::map<std::string, std::string> expected{
      {"customers.csv", "another customer id=2; "},
      {"events.json", "a late event id=2; "},
      {"odd.csv", "table.odd-cell 18; table.odd-cell 31; "},
      {"orders.csv", "table.maximum 5; an odd quantity id=1; an odd quantity id=4; "
                     "the first order id=1; due in March id=1; due in March id=2; "},
      {"preise.csv", ""},
      {"sales.xlsx", "more than a day id=3; "},
      {"shop.db", "a retired code id=2; "}};
  for (const auto& [name, errors] : expected) {
    const Json entry = entry_named(scan.json(), name);
    std::string found;
    for (const Json& finding : entry["contract"]["findings"].items()) {
      if (finding["code"] == "contract.sql") {
        found += fmt::format("{} {}; ", finding["message"].text(), finding["value"].text());
      } else if (finding["severity"] != "warning") {
        found += fmt::format("{} {}; ", finding["code"].text(), finding["line"].count());
      }
    }
    BOOST_TEST(entry["valid"] == true, name);
    BOOST_TEST(found == errors);
  }
}

BOOST_FIXTURE_TEST_CASE(the_masks_limits_and_locks_of_a_policy_hold, Stored) {
  const Arguments policy{"--policy", path("policy.toml")};
  const auto rows = [&](const std::string& source, const std::string& sql) {
    return call("run_query", query(source, sql), policy).json()["rows"];
  };
  BOOST_TEST(rows("customers", "SELECT * FROM customers WHERE id = 1").dump() ==
             R"([[1,"***","***","***","***"]])");
  BOOST_TEST(rows("orders", "SELECT id FROM orders").items().size() == 3U);
  BOOST_TEST(rows("preise", "SELECT tag FROM preise WHERE preis > 1000").dump() ==
             R"([["2026-01-31"]])");
  CHECK_MENTIONS(call("run_query", query("customers", "SELECT city FROM customers"), policy).err,
                 "masked");
  CHECK_MENTIONS(call("inspect_file", at("staff.csv"), policy).err, "withheld");
  CHECK_MENTIONS(assay_in(*this, {"policy", "show", "--policy", "policy.toml", "--no-mask"}).err,
                 "is locked");
}

BOOST_FIXTURE_TEST_CASE(a_baseline_matches_its_folder, Stored) {
  for (const bool masked : {true, false}) {
    const Outcome outcome = verify(masked);
    BOOST_TEST(outcome.status == 0, outcome.out + outcome.err);
    BOOST_TEST(outcome.json()["signature"]["status"] == "valid");
  }
}

BOOST_FIXTURE_TEST_CASE(a_baseline_sees_no_change_of_type_or_cells_in_files_saved_again, Stored) {
  save_again();
  for (const bool masked : {true, false}) {
    const Json changes = verify(masked).json()["changes"];
    BOOST_TEST(changes.items().size() == 9U);
    for (const Json& change : changes.items()) {
      const std::string& name = change["path"].text();
      const std::string& message = change["message"].text();
      // The release did not find the personal columns of staff.csv, so its digest covers them.
      BOOST_TEST(
          (change["kind"] == "resaved" ||
           (masked && name == "customers.csv" && mentions(message, "only in masked values")) ||
           (masked && name == "staff.csv" && mentions(message, "other values are masked now")) ||
           (name == "sales.xlsx" && mentions(message, "not in the values"))),
          change.dump());
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_baseline_still_sees_changes, Stored) {
  edit("drop/orders.csv", "10.01", "10.02");
  edit("drop/events.json", "00:45:00", "00:46:00");
  edit("drop/preise.csv", "anteil", "quote");
  const Json changes = verify(true).json()["changes"];
  BOOST_TEST(changes.items().size() == 3U);
  for (const Json& change : changes.items()) {
    BOOST_TEST(change["kind"] == "changed", change.dump());
    BOOST_TEST(change["severity"] == (change["path"] == "preise.csv" ? "error" : "warning"));
  }
}

BOOST_FIXTURE_TEST_CASE(a_baseline_shows_the_drift_that_it_can, Stored) {
  save_again();
  for (const bool masked : {true, false}) {
    const Outcome outcome = verify(masked, true);
    BOOST_TEST(outcome.status == 0, outcome.out + outcome.err);
    CHECK_MENTIONS(outcome.json()["note"].text(), "version 1");
  }
  edit("drop/preise.csv", "anteil", "quote");
  const Outcome outcome = verify(true, true);
  BOOST_TEST(outcome.status == 1);
  CHECK_MENTIONS(outcome.out, "preise.csv: column anteil is gone");
}

BOOST_FIXTURE_TEST_CASE(an_audit_log_verifies_and_goes_on, Stored) {
  const Arguments verify_log{"log", "verify", "log/audit.jsonl", "--format", "json"};
  BOOST_TEST(assay_in(*this, verify_log).json()["entries"] == 5);
  const std::string policy = write("log.toml", "audit.path = 'log/audit.jsonl'");
  call("inspect_file", at("orders.csv"), {"--root", path("drop"), "--policy", policy});
  const Json verified = assay_in(*this, verify_log).json();
  BOOST_TEST(verified["valid"] == true);
  BOOST_TEST(verified["entries"] == 6);
}

BOOST_FIXTURE_TEST_CASE(a_repair_can_be_undone, Stored) {
  // A record is named after its file's path and contents, and holds the backup's path.
  const std::string file = path("repair/settings.json");
  edit("repair/record.json", "/data", path("repair"));
  write(fmt::format("state/assay/repairs/{}.json",
                    sha256_hex(file + '\n' + sha256_hex(read_file(file)))),
        read_file(path("repair/record.json")));
  const Outcome undone =
      test::assay({"repair", file, "--undo"}, {.environment = {"XDG_STATE_HOME=" + path("state")}});
  BOOST_TEST(undone.status == 0, undone.err);
  BOOST_TEST(read_file(file) == "{\"a\": [1, 2,],}\n");
}
