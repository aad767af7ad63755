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

  // Applies the policy of one of `server.clients`, which may only narrow what is there.
  void narrow_for(const Json& client);
  // Counts these among its own files, so that no tool writes them.
  void protect(const std::vector<std::string>& files);
  const std::vector<std::string>& loaded_files() const { return loaded_files_; }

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
  void note_added_fields(const Json& before, const Json& now, const std::string& origin);
  void keep_masks_from(Json& rules) const;
  bool only_narrows(std::string_view key) const;
  [[noreturn]] void refuse_loosening(std::string_view key, const std::string& origin,
                                     std::string_view reason) const;
  Json& value_of(std::string_view key);
  const PolicyKey* find_key(std::string_view key) const;
  bool is_table(const std::string& key) const;
  [[noreturn]] void fail_unknown(const std::string& key, const std::string& origin) const;

  std::vector<PolicyKey> keys_ = described_keys();
  std::vector<Policy::Entry> entries_;
  std::vector<std::pair<std::string, std::string>> locks_; // key and origin
  std::vector<std::string> loaded_files_;
  // These two start afresh with a client's policy.
  std::vector<std::string> applied_files_;
  std::vector<std::string> given_keys_;
  std::string client_; // whose policy is being applied, if any
};

} // namespace assay
