#include "tools/audit.hpp"

#include "base/text.hpp"
#include "tools/page.hpp"
#include "version.hpp"

namespace assay {

const Envelope audit_envelope{
    [](const Tool& tool, Json result) {
      Json wrapped = Json::object({{"operation", tool.name}, {"engine_version", assay_version}});
      wrapped.set("result", std::move(result));
      return wrapped;
    },
    [](const Tool& tool, const Error& error) { return plain_envelope.failure(tool, error); }};

Argument path_argument(std::string name, std::string description, Access access) {
  return {{.name = std::move(name), .description = std::move(description), .required = true},
          access};
}

std::vector<Field> scan_limits() {
  constexpr auto integer = Field::Type::integer;
  return {
      {.name = "max_files", .type = integer, .description = "Files to list", .minimum = 1},
      {.name = "max_depth", .type = integer, .description = "0: no subfolders", .minimum = 0},
      {.name = "max_total_bytes", .type = integer, .description = "Bytes to read", .minimum = 1}};
}

Field accept_field() {
  return {.name = "accept",
          .type = Field::Type::strings,
          .description = "Also write edits of these kinds",
          .choices = {"guess", "loss"}};
}

std::string checked_sha256(const Json& given) {
  std::string hash = ascii_lower(trim(given.text()));
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    fail("`expected_sha256` must be 64 hex digits; inspect_file gives a file's present hash");
  }
  return hash;
}

size_t shorten_to_fit(const Host& host, const Json& result, Json::Array& list) {
  const size_t whole = list.size();
  while (!list.empty() && bytes_left(host, result) == 0) {
    list.resize(list.size() * 7 / 8);
  }
  return whole - list.size();
}

} // namespace assay
