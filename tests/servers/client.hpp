// Assay in a folder of files, under a policy that names a server.
#pragma once

#include "support/drop.hpp"
#include "support/postgres.hpp"

#include <fmt/core.h>

namespace assay::test {

struct Client : Folder {
  explicit Client(const std::string& policy, Arguments variables = Postgres::environment())
      : environment(std::move(variables)) {
    environment.push_back("ASSAY_POLICY=" + state.write("policy.toml", policy));
    environment.push_back("XDG_STATE_HOME=" + state.path());
  }

  Outcome command(Arguments arguments) const {
    return test::assay(std::move(arguments), {.environment = environment, .directory = path()});
  }

  // The rows as compact JSON, or else what was said on standard error.
  std::string rows(const std::string& sql, Arguments arguments = {"warehouse"}) const {
    arguments.insert(arguments.begin(), {"query", sql, "--format", "json"});
    const Outcome outcome = command(std::move(arguments));
    return outcome.status == 0 ? outcome.json()["rows"].dump() : outcome.err;
  }

  Outcome tool(const std::string& name, const Json& arguments, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"call", name, arguments.dump()});
    return command(std::move(flags));
  }

  Outcome query(const std::string& sql, const std::string& dialect = "server") const {
    return tool("run_query",
                Json::object({{"sql", sql}, {"source", "warehouse"}, {"dialect", dialect}}));
  }

  Folder state;
  Arguments environment;
};

} // namespace assay::test
