#pragma once

#include "base/paths.hpp"
#include "support/session.hpp"

namespace assay::test {

inline Json at(const std::string& path) { return Json::object({{"path", path}}); }

inline Json with(Json object, std::string_view key, Json value) {
  object.set(key, std::move(value));
  return object;
}

// The `result` of an audit tool, with `folder` as the root.
inline Json audit(const Folder& folder, const std::string& tool, const Json& arguments,
                  Arguments flags = {}) {
  flags.insert(flags.end(), {"--root", folder.path()});
  return call(tool, arguments, flags).json()["result"];
}

// The entry of a scan's `files` with this file name.
inline Json entry_named(const Json& scan, std::string_view name) {
  for (const Json& entry : scan["files"].items()) {
    if (file_name(entry["path"].text()) == name) {
      return entry;
    }
  }
  return {};
}

inline Outcome assay_in(const Folder& folder, Arguments arguments, std::string input = "") {
  return assay(std::move(arguments), {.input = std::move(input), .directory = folder.path()});
}

inline boost::test_tools::predicate_result found_in(std::string_view text, std::string_view part) {
  boost::test_tools::predicate_result result(mentions(text, part));
  result.message() << "expected `" << part << "` in: " << text;
  return result;
}

#define CHECK_MENTIONS(text, part) BOOST_CHECK(assay::test::found_in(text, part))

} // namespace assay::test
