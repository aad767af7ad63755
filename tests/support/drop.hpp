// A folder of files as someone sends them, and Assay run in it.
#pragma once

#include "support/support.hpp"

namespace assay::test {

struct Drop : Folder {
  Folder state; // for undo records

  // Runs a line of shell, such as one that packs files with the real tools.
  void shell(const std::string& line) const {
    const Outcome outcome = run({"/bin/sh", "-c", line}, {.directory = path()});
    BOOST_REQUIRE_MESSAGE(outcome.status == 0, line + ": " + outcome.err);
  }

  Outcome command(Arguments arguments) const {
    return test::assay(std::move(arguments),
                       {.environment = {"XDG_STATE_HOME=" + state.path()}, .directory = path()});
  }

  // The rows as compact JSON, or else what was said on standard error.
  std::string rows(const std::string& sql, Arguments arguments) const {
    arguments.insert(arguments.begin(), {"query", sql, "--format", "json"});
    const Outcome outcome = command(std::move(arguments));
    return outcome.status == 0 ? outcome.json()["rows"].dump() : outcome.err;
  }

  Outcome tool(const std::string& name, const std::string& arguments, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"call", name, arguments, "--root", path()});
    return command(std::move(flags));
  }
};

inline boost::test_tools::predicate_result says(const std::string& text, std::string_view part) {
  boost::test_tools::predicate_result result(mentions(text, part));
  result.message() << text;
  return result;
}

inline boost::test_tools::predicate_result says(const Outcome& outcome, std::string_view part) {
  return says(outcome.out + outcome.err, part);
}

} // namespace assay::test
