#pragma once

#include "policy/keys.hpp"
#include "policy/policy.hpp"

namespace assay {

struct TomlDocument;

// Builds a Policy from its layers, checking each value as it comes. Every fault is an Error that
// starts with where the value was written.
class PolicyLayers {
public:
  // Starts from default.toml and the machine's policy, if there is one.
  PolicyLayers();

  // A path (it has a slash, or ends in .toml) or the name of a pack.
  void add_file(const std::string& name);
  // One value from a flag or a variable. Text is converted to the key's type.
  void add_value(const std::string& key, const Json& value, const std::string& origin);
  // Takes back every mask of the layers so far.
  void lift_masks(const std::string& origin);
  // In a policy of version 1 and in DATABRIDGE_MASK, the first list of fields takes the place of
  // `mask.default_fields`, and an empty one lifts all. Call it before storing one.
  void replace_default_names(const std::vector<std::string>& names, const std::string& origin);

  const Policy::Entry& entry(std::string_view key) const;
  // Where the key was locked; empty if it is free.
  std::string locker_of(std::string_view key) const;

  // `plugin_defaults` is {plugin: {setting: default}}: the keys that may stand under [plugins].
  Policy finish(Audience audience, const Json& plugin_defaults);

private:
  struct Source;

  void load(const std::string& name, const std::string& folder, const std::string& origin);
  void declare(const std::string& prefix, const Json& defaults);
  void apply_table(const Source& source, const std::string& prefix, const Json& table);
  Json checked(const Source& source, const std::string& key, const std::string& place,
               const Json& value) const;
  Json checked_table(const Source& source, const std::string& key, const std::string& place,
                     const Json& table) const;
  void store(const std::string& key, Json value, const std::string& origin);
  const PolicyKey* find_key(std::string_view key) const;
  bool is_table(const std::string& key) const;
  [[noreturn]] void fail_unknown(const std::string& key, const std::string& origin) const;

  std::vector<PolicyKey> keys_ = described_keys();
  std::vector<Policy::Entry> entries_;
  std::vector<std::pair<std::string, std::string>> locks_; // key and origin
  std::vector<std::string> loaded_files_;
};

} // namespace assay
