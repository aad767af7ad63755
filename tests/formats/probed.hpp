// Probing a plugin with bytes, and summing up its findings.
#pragma once

#include "support/support.hpp"

namespace assay::test {

inline Json probe_bytes(const std::string& mode, std::string_view name, std::string_view bytes,
                        Arguments settings = {}) {
  const Folder folder;
  settings.insert(settings.begin(), {mode, folder.write(name, bytes)});
  return probe(settings);
}

// Such as "error zip.crc, warning zip.trailing-bytes"; empty for a clean pass.
inline std::string summary(const Json& result) {
  std::string text = result["failure"].text();
  for (const Json& finding : result["findings"].items()) {
    text += (text.empty() ? "" : ", ") + finding["severity"].text() + " " + finding["code"].text();
  }
  return text;
}

inline const Json& first_finding(const Json& result) { return result["findings"].items().at(0); }

struct VerdictCase {
  std::string what;
  std::string bytes;
  std::string findings;
  Arguments settings{};
};

inline void expect_verdicts(std::string_view name, const std::vector<VerdictCase>& cases,
                            const std::string& mode = "validate") {
  for (const VerdictCase& each : cases) {
    BOOST_TEST_CONTEXT(each.what) {
      BOOST_TEST(summary(probe_bytes(mode, name, each.bytes, each.settings)) == each.findings);
    }
  }
}

inline std::string overwritten(std::string bytes, size_t offset, std::string_view with) {
  return bytes.replace(offset, with.size(), with);
}

inline std::string repeated(std::string_view piece, size_t count) {
  std::string text;
  for (size_t index = 0; index < count; ++index) {
    text += piece;
  }
  return text;
}

// Text in ISO 8859-1 as UTF-16, with a byte order mark.
inline std::string utf16(std::string_view text) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : text) {
    bytes.append({letter, '\0'});
  }
  return bytes;
}

} // namespace assay::test
