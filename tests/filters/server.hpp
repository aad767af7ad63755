#pragma once

#include "support/session.hpp"

#include <fmt/core.h>

namespace assay::test {

// `body` as a filter. A later line needs four spaces before it.
inline std::string filter_code(const std::string& body) {
  return "def filter_item(data):\n    " + body + "\n";
}

// A server whose working folder is a scratch folder.
struct Server {
  explicit Server(const std::string& policy = "", const Arguments& flags = {})
      : session(server_flags(policy, flags)) {}

  Json add(const std::string& code) {
    return session.call("register_filter", Json::object({{"code", code}}));
  }

  Json arguments(const std::string& body, Json more) {
    const Json added = add(filter_code(body));
    BOOST_TEST_REQUIRE(added.has("filter_id"), body << ": " << added);
    more.set("filter_id", added["filter_id"]);
    return more;
  }

  Json run(const std::string& body, const std::string& file, Json more = {}) {
    more.set("file_path", folder.path(file));
    return session.call("run_filter", arguments(body, more));
  }

  // The result's text, or the error's.
  std::string text(const std::string& body, const std::string& file, const Json& more = {}) {
    const Json result = run(body, file, more);
    return result[result.has("isError") ? "text" : "result_text"].text();
  }

  Json convert(const std::string& body, const std::string& source, const std::string& destination,
               bool overwrite = false) {
    return session.call("convert_file",
                        arguments(body, Json::object({{"source_file_path", source},
                                                      {"destination_file_path", destination},
                                                      {"overwrite", overwrite}})));
  }

  Arguments server_flags(const std::string& policy, Arguments flags) const {
    flags.insert(flags.end(), {"--workdir", folder.path(), "--policy",
                               outside.write("policy.toml", "version = 1\n" + policy)});
    return flags;
  }

  Folder folder;
  Folder outside;
  Session session;
};

inline Json as_type(const char* type) { return Json::object({{"file_type", type}}); }

inline boost::test_tools::predicate_result says(const std::string& text, std::string_view part) {
  boost::test_tools::predicate_result result(mentions(text, part));
  result.message() << "wanted `" << part << "` in: " << text;
  return result;
}

} // namespace assay::test
