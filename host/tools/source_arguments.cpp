#include "tools/source_arguments.hpp"

#include "sources/source_requests.hpp"
#include "sources/source_tables.hpp"
#include "sources/sources.hpp"

namespace assay {
namespace {

SourceRequest request_of(Json entry) {
  if (entry.is_string()) {
    return {entry.text()};
  }
  const Json name = entry["name"];
  const Json path = entry["path"];
  if (!(path.is_null() ? name : path).is_string() || !(name.is_null() || name.is_string())) {
    throw BadArgument(
        "each of `sources` must be a name, a path, or an object with `name` or `path`",
        entry.type_name());
  }
  entry.erase("name");
  entry.erase("path");
  SourceOptions options = SourceOptions::checked("", entry);
  return path.is_null() ? SourceRequest{name.text(), "", std::move(options)}
                        : SourceRequest{path.text(), name.text(), std::move(options)};
}

} // namespace

Argument source_argument() {
  return {{.name = "source", .description = "A name from list_sources, or a path"}};
}

Argument sources_argument() {
  return {.field = {.name = "sources",
                    .type = Field::Type::array,
                    .description =
                        "Several, to join; write source.table where names clash. Each is a name, a "
                        "path, or {name, path, table, ...reading options}. A folder or pattern is "
                        "one table with _file; table * makes one of all sheets"},
          .items = Json::object({{"type", Json::array({"string", "object"})}})};
}

std::vector<Source> sources_of(const Call& call) {
  std::vector<SourceRequest> requests;
  std::vector<SourceOptions> options{{.reading = ReadingOptions::from(call.arguments)}};
  for (const Json& entry : call["sources"].items()) {
    SourceRequest request = request_of(entry);
    if (entry.is_object() && request.path == "*" && request.name.empty()) {
      request.options.target = request.path;
      options.push_back(std::move(request.options));
    } else {
      requests.push_back(std::move(request));
    }
  }
  if (requests.empty() || !call["source"].is_null()) {
    requests.insert(requests.begin(), {call["source"].text()});
  }
  return open_sources(call.host, call.control, std::move(requests), options,
                      [&](const std::string& asked, const ReadingOptions& reading) {
                        return find_source(call.host, call.control, asked, reading);
                      });
}

Source source_of(const Call& call) {
  return for_table(sources_of(call).at(0), call["table"].text());
}

} // namespace assay
