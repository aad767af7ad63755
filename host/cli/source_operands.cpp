#include "cli/source_operands.hpp"

#include "base/text.hpp"
#include "sources/server_sources.hpp"
#include "sources/source_paths.hpp"
#include "sources/source_requests.hpp"

#include <algorithm>

namespace assay {
namespace {

SourceOptions options_of(const std::string& typed) {
  const size_t equals = typed.find('=');
  const size_t colon = typed.rfind(':', equals);
  if (equals == std::string::npos) {
    fail("--read {}: write NAME:key=value, as in orders:encoding=windows-1252", typed);
  }
  std::string key = typed.substr(colon + 1, equals - colon - 1);
  std::ranges::replace(key, '-', '_');
  return SourceOptions::checked(colon == std::string::npos ? "" : typed.substr(0, colon),
                                Json::object({{key, typed.substr(equals + 1)}}));
}

} // namespace

size_t name_prefix_size(const std::string& typed) {
  const size_t equals = typed.find('=');
  const size_t slash = typed.find('/');
  if (equals == 0 || equals == std::string::npos || slash < equals ||
      os::status_of(typed.substr(0, slash))) {
    return 0;
  }
  return equals + 1;
}

std::vector<Parameter> with_source_flags(std::vector<Parameter> flags) {
  flags.push_back({{.name = "read",
                    .type = Field::Type::strings,
                    .description = "NAME:key=value: an option, or `table`, for one source or "
                                   "sheet; * for all"}});
  return with_flags(std::move(flags), reading_options());
}

std::optional<Source> server_operand(const Invocation& invocation, const std::string& typed) {
  std::optional<Source> server = server_source(invocation.host, typed);
  if (server && os::status_of(typed)) {
    fail("`{0}` is both a connection and a path; write {1}: for the connection, or ./{0}", typed,
         server->name);
  }
  return server;
}

std::vector<Source> sources_of(const Invocation& invocation,
                               const std::vector<std::string>& typed) {
  std::vector<SourceRequest> requests;
  for (const std::string& operand : typed) {
    const size_t prefix = name_prefix_size(operand);
    requests.push_back({operand.substr(prefix), operand.substr(0, prefix > 0 ? prefix - 1 : 0)});
  }
  std::vector<SourceOptions> options{{.reading = ReadingOptions::from(invocation.values)}};
  std::ranges::transform(invocation["read"].strings(), std::back_inserter(options), options_of);
  const auto resolve = [&](const std::string& path) {
    return invocation.resolve(path, Access::tables);
  };
  return open_sources(invocation.host, invocation.control, std::move(requests), options,
                      [&](const std::string& path, const ReadingOptions& reading) {
                        if (auto server = server_operand(invocation, path)) {
                          return std::move(*server);
                        }
                        return source_at(invocation.host, invocation.control, path, resolve,
                                         reading);
                      });
}

} // namespace assay
