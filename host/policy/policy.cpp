#include "policy/policy.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace assay {

Policy::Policy(Audience audience, std::vector<Entry> entries, std::vector<std::string> loaded_files,
               Packing packing)
    : audience_(audience), entries_(std::move(entries)), loaded_files_(std::move(loaded_files)),
      packing_(std::move(packing)) {}

Json Policy::to_json() const {
  Json json = Json::object({{"audience", static_cast<int>(audience_)},
                            {"files", loaded_files_},
                            {"layers", packing_.layers},
                            {"archives", packing_.archives}});
  Json& entries = json.slot("entries");
  for (const Entry& known : entries_) {
    entries.push(Json::array({known.key, known.value, known.origin, known.locked_by}));
  }
  return json;
}

Policy Policy::from_json(const Json& json) {
  std::vector<Entry> entries;
  for (const Json& entry : json["entries"].items()) {
    const Json::Array& parts = entry.items();
    entries.push_back({parts.at(0).text(), parts.at(1), parts.at(2).text(), parts.at(3).text()});
  }
  return {static_cast<Audience>(json["audience"].integer()),
          std::move(entries),
          json["files"].strings(),
          {json["layers"].strings(), json["archives"].strings()}};
}

const Policy::Entry& Policy::entry(std::string_view key) const {
  for (const Entry& known : entries_) {
    if (known.key == key) {
      return known;
    }
  }
  fail("the policy has no key {}", key);
}

Json Policy::plugin_settings() const {
  Json settings = Json::object();
  for (const Entry& known : entries_) {
    if (known.key.starts_with("plugins.")) {
      const std::vector<std::string> parts = split(known.key, '.');
      settings.slot(parts.at(1)).set(parts.at(2), known.value);
    }
  }
  return settings;
}

} // namespace assay
