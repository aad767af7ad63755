#include "conformance/manifest.hpp"

#include "base/field.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::conformance {
namespace {

using Type = Field::Type;
using Faults = std::vector<std::string>;

constexpr size_t longest_signature_digits = 64;

Field needed(std::string name, Type type = Type::string) {
  return {.name = std::move(name), .type = type, .required = true};
}

std::vector<Field> keys_of(std::string_view table) {
  if (table == "formats") {
    return {{"extensions", Type::strings},
            {"names", Type::strings},
            {"shared_extensions", Type::strings},
            {"layer_extensions", Type::strings},
            {"archive_extensions", Type::strings},
            {"signatures", Type::strings},
            {"accepts", Type::strings},
            {"text", Type::boolean},
            {"records", Type::boolean},
            {"free_text", Type::boolean},
            {"repeats_keys", Type::boolean},
            {"untyped", Type::boolean},
            {"options", Type::strings},
            {"reads_past", Type::strings},
            {"leaves_out", Type::strings},
            {"source_codes", Type::strings},
            {"schema_language"},
            {.name = "offers",
             .type = Type::strings,
             .choices = {"validator", "reader", "source", "database", "container"}},
            {"proves"},
            {"advice"}};
  }
  if (table == "repairs") {
    return {needed("description"),       needed("formats", Type::strings),
            {"text", Type::boolean},     {"lossless", Type::boolean},
            {"converts", Type::boolean}, {"needs_schema", Type::boolean}};
  }
  if (table == "writers") {
    return {needed("extensions", Type::strings)};
  }
  if (table == "servers") {
    return {needed("port", Type::integer), {"schema"}, {"title"}, {"sql", Type::object}};
  }
  if (table == "settings") {
    return {needed("default", Type::any), needed("description")};
  }
  return {{"description"}, {"policy_version"}};
}

void check_keys(const Json& table, const std::vector<Field>& fields, const std::string& prefix,
                Faults& faults) {
  std::vector<std::string> known;
  for (const Field& field : fields) {
    known.push_back(field.name);
    if (!table.has(field.name)) {
      if (field.required) {
        faults.push_back(fmt::format("`{}{}` is missing", prefix, field.name));
      }
    } else if (const auto fault = field.fault(table[field.name])) {
      faults.push_back(fmt::format("`{}{}` {}", prefix, field.name, *fault));
    }
  }
  for (const Json::Member& member : table.members()) {
    if (!contains(known, member.key)) {
      faults.push_back(
          fmt::format("unknown key `{}{}`{}", prefix, member.key, did_you_mean(member.key, known)));
    }
  }
}

void check_format(const Json& format, const std::string& prefix, Faults& faults) {
  for (const char* key : {"extensions", "shared_extensions"}) {
    for (const std::string& extension : format[key].strings()) {
      if (extension.size() < 2 || extension.rfind('.') != 0) {
        faults.push_back(fmt::format("`{}{}` has `{}`; an extension has one dot, at its start",
                                     prefix, key, extension));
      }
    }
  }
  for (const std::string& digits : format["signatures"].strings()) {
    if (digits.empty() || digits.size() % 2 != 0 || digits.size() > longest_signature_digits ||
        ascii_lower(digits).find_first_not_of("0123456789abcdef") != std::string::npos) {
      faults.push_back(fmt::format("`{}signatures` has `{}`; a signature is 1 to 32 bytes in hex",
                                   prefix, digits));
    }
  }
  if (contains(format["offers"].strings(), "validator") && format["proves"].text().empty()) {
    faults.push_back(fmt::format("`{}proves` is missing; say what `valid` means", prefix));
  }
}

} // namespace

std::vector<std::string> manifest_faults(const Json& manifest) {
  Faults faults;
  std::vector<Field> top{needed("abi", Type::integer),
                         needed("name"),
                         needed("description"),
                         {"codes", Type::strings},
                         {"companions", Type::strings}};
  for (const std::string table :
       {"formats", "repairs", "filters", "writers", "servers", "settings"}) {
    top.push_back({table, Type::object});
    for (const auto& [name, details] : manifest[table].members()) {
      const std::string prefix = fmt::format("{}.{}.", table, name);
      check_keys(details, keys_of(table), prefix, faults);
      if (table == "formats" || table == "writers") {
        check_format(details, prefix, faults);
      }
    }
  }
  check_keys(manifest, top, "", faults);
  return faults;
}

} // namespace assay::conformance
