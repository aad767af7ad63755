// A folder of data with a policy beside it, and the verdicts on it.
#pragma once

#include "support/support.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

namespace assay::test {

// "code@line" for each finding, as a list to compare.
inline std::string listed(const Json& report) {
  std::string text;
  for (const Json& finding : report["findings"].items()) {
    text += fmt::format("{}{}{}{}", text.empty() ? "" : " ", finding["code"].text(),
                        finding.has("line") ? "@" : "", finding["line"].text());
  }
  return text;
}

struct Drop {
  // `rules` go in pack/policy.toml, from its second line on.
  Arguments with_policy(std::string_view rules, Arguments arguments = {}) const {
    arguments.insert(
        arguments.end(),
        {"--policy", folder.write("pack/policy.toml", fmt::format("version = 1\n{}", rules))});
    return arguments;
  }

  Outcome run(const Arguments& arguments) const {
    return assay(arguments, {.directory = folder.path()});
  }

  // The contract of one file under a caller's schema.
  Json contract(std::string_view name, std::string_view schema, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"check", std::string(name), "--format", "json", "--schema",
                                 folder.write("table.schema.json", schema)});
    const Outcome outcome = run(flags);
    BOOST_TEST_REQUIRE(outcome.status != 2, outcome.out << outcome.err);
    return outcome.json()["validation"]["contract"];
  }

  void make_database(std::string_view name, const char* statements) const {
    sqlite3* database = nullptr;
    sqlite3_open(folder.write(name, "").c_str(), &database);
    const int status = sqlite3_exec(database, statements, nullptr, nullptr, nullptr);
    sqlite3_close(database);
    BOOST_TEST_REQUIRE(status == SQLITE_OK);
  }

  Folder folder;
};

} // namespace assay::test
