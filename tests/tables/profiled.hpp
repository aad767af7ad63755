#pragma once

#include "support/support.hpp"

#include <utility>

namespace assay::test {

// What `assay profile` says of a file with these bytes.
struct Profiled {
  explicit Profiled(std::string_view bytes, Arguments flags = {}, std::string_view name = "t.csv") {
    const Folder folder;
    flags.insert(flags.begin(), {"profile", folder.write(name, bytes), "--format", "json"});
    const Outcome outcome = assay(flags);
    BOOST_TEST_REQUIRE(outcome.status == 0, outcome.err);
    json = outcome.json();
  }

  const Json& column(size_t index = 0) const { return json["columns"].items().at(index); }
  const Json& receipt() const { return json["reading"].items().at(0); }
  const Json& warning() const { return receipt()["warnings"].items().at(0); }

  // Such as "integer 1|2|\"x\"": the type, and up to five values, the commonest or earliest first.
  std::string values(size_t index = 0) const {
    std::string text = column(index)["type"].text();
    char separator = ' ';
    for (const Json& top : column(index)["top_values"].items()) {
      text += std::exchange(separator, '|') + top["value"].dump();
    }
    return text;
  }

  std::string warning_codes() const {
    std::string codes;
    for (const Json& each : receipt()["warnings"].items()) {
      codes += (codes.empty() ? "" : " ") + each["code"].text();
    }
    return codes;
  }

  Json json;
};

} // namespace assay::test
