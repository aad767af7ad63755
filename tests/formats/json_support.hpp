#pragma once

#include "support/support.hpp"

#include <fmt/core.h>

namespace assay::test {

inline Json probe_text(const std::string& mode, std::string_view name, std::string_view text,
                       const Arguments& settings = {}) {
  const Folder folder;
  Arguments arguments{mode, folder.write(name, text)};
  arguments.insert(arguments.end(), settings.begin(), settings.end());
  Json result = probe(arguments);
  BOOST_TEST_REQUIRE(!result.has("failure"), result);
  return result;
}

// "code@line:column" for each finding.
inline std::string summary(const Json& result) {
  std::string text;
  for (const Json& finding : result["findings"].items()) {
    text += fmt::format("{}{}@{}:{}", text.empty() ? "" : " ", finding["code"].text(),
                        finding["line"].count(), finding["column"].count());
  }
  return text;
}

template <typename Make> std::string joined(size_t count, std::string_view between, Make make) {
  std::string text;
  for (size_t index = 0; index < count; ++index) {
    text.append(index == 0 ? "" : between).append(make(index));
  }
  return text;
}

} // namespace assay::test
