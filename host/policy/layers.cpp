#include "policy/layers.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/toml_document.hpp"
#include "default_policy.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "policy/narrowing.hpp"
#include "policy/packs.hpp"

#include <algorithm>
#include <utility>

namespace assay {
namespace {

constexpr int64_t policy_version = 2;
constexpr size_t max_policy_bytes = 4U << 20U;
constexpr const char* machine_policy = "/etc/assay/policy.toml";

std::string dotted(std::string_view prefix, std::string_view name) {
  return fmt::format("{}{}{}", prefix, prefix.empty() ? "" : ".", name);
}

// These steer the loading of one file, and are not settings.
bool is_directive(std::string_view key) {
  return key == "version" || key == "extends" || key == "locked";
}

// Naming one more must not lift what another layer asked for.
Json with_earlier_names(const Policy::Entry& earlier, const Json& names) {
  if (names.items().empty()) {
    return names;
  }
  std::vector<std::string> all = earlier.value.strings();
  for (const std::string& name : names.strings()) {
    if (!contains(all, name)) {
      all.push_back(name);
    }
  }
  return all;
}

void drop_repeated_tables(const Json& held, Json& given) {
  std::erase_if(given.items(), [&](const Json& item) {
    return item.has("origin") && std::ranges::any_of(held.items(), [&](const Json& earlier) {
             return earlier["origin"] == item["origin"];
           });
  });
}

void find_schemas(Json& rules) {
  for (Json& rule : rules.items()) {
    if (!rule.has("schema")) {
      continue;
    }
    const auto real = os::real_path_if_exists(rule["schema"].text());
    if (!real || os::status_of(*real).value_or(os::FileStatus{}).kind != os::FileKind::regular) {
      fail("{}: the schema `{}` is no file; a relative path starts at the policy's folder",
           rule["origin"].text(), rule["schema"].text());
    }
    rule.set("real_path", *real);
    if (const std::string pack = parent_path(rule["origin"].text());
        !path_below(pack, os::settled_path(os::home_directory()))) {
      rule.set("pack", pack);
    }
  }
}

// There, a rule's statement is in SQLite's dialect.
Json migrated_from_version_1(Json policy) {
  if (Json* rules = policy.find("files"); rules != nullptr && !policy["sql"].has("dialect")) {
    for (Json& rule : rules->items()) {
      if (rule.has("sql") && !rule.has("dialect")) {
        rule.set("dialect", "sqlite");
      }
    }
  }
  return policy;
}

} // namespace

struct PolicyLayers::Source {
  std::string name;
  std::string folder;
  const TomlDocument* document = nullptr;

  std::string origin(const std::string& place) const {
    if (document == nullptr || !document->lines.contains(place)) {
      return name;
    }
    return fmt::format("{}:{}", name, document->lines.at(place));
  }
};

PolicyLayers::PolicyLayers() {
  declare("", TomlDocument::parse(default_policy, "default.toml").root);
  if (os::status_of(machine_policy)) {
    add_file(machine_policy);
  }
}

void PolicyLayers::declare(const std::string& prefix, const Json& defaults) {
  for (const auto& [name, value] : defaults.members()) {
    const std::string key = dotted(prefix, name);
    if (value.is_object()) {
      declare(key, value);
      continue;
    }
    if (find_key(key) == nullptr) {
      keys_.push_back(key_like(key, value));
    }
    const bool stored = std::any_of(entries_.begin(), entries_.end(),
                                    [&](const Policy::Entry& known) { return known.key == key; });
    if (!stored && !is_directive(key)) {
      entries_.push_back({key, value, std::string(Policy::default_origin)});
    }
  }
}

void PolicyLayers::add_file(const std::string& name) { load(name, os::current_directory(), ""); }

void PolicyLayers::load(const std::string& name, const std::string& folder,
                        const std::string& origin) {
  const std::string path = find_policy_file(name, folder, origin);
  // Loading each file once also ends any loop of `extends`.
  if (path.empty() || contains(applied_files_, path)) {
    return;
  }
  applied_files_.push_back(path);
  const auto document = TomlDocument::parse(os::read_small_file(path, max_policy_bytes), path);
  // A client may extend the server's own file, from which it starts in any case.
  if (contains(loaded_files_, path) && document.root["server"].has("clients")) {
    return;
  }
  protect({path});
  const Source source{path, parent_path(path), &document};
  const auto directive = [&](const std::string& key) {
    return document.root.has(key) ? checked(source, key, key, document.root[key]) : Json();
  };

  const int64_t version = document.root.has("version") ? directive("version").integer() : 1;
  if (version < 1 || version > policy_version) {
    fail("{}: this policy has version {}, and this Assay reads versions 1 to {}; upgrade Assay",
         source.origin("version"), version, policy_version);
  }
  for (const std::string& pack : directive("extends").strings()) {
    load(pack, source.folder, source.origin("extends"));
  }
  if (const Json& mask = document.root["mask"]; version == 1 && mask.has("fields")) {
    replace_default_names(checked(source, "mask.fields", "mask.fields", mask["fields"]).strings(),
                          source.origin("mask.fields"));
  }
  apply_table(source, "", version == 1 ? migrated_from_version_1(document.root) : document.root);
  for (const std::string& key : directive("locked").strings()) {
    locks_.emplace_back(key, source.origin("locked"));
    if (key == "roots") {
      set_as_bounds(value_of("roots"));
    }
  }
}

void PolicyLayers::narrow_for(const Json& client) {
  const std::string& origin = client["origin"].text();
  client_ = client["name"].text();
  if (client.has("policy")) {
    // A file that the server has applied too must still narrow this client.
    applied_files_.clear();
    given_keys_.clear();
    set_as_bounds(value_of("roots"));
    load(client["policy"].text(), parent_path(origin), origin);
    // A save that was cut short must not give the client everything.
    if (given_keys_.empty()) {
      fail("{}: {} sets nothing; to give `{}` the server's whole policy, leave `policy` out",
           origin, client["policy"].text(), client_);
    }
    // Whoever lists a client's folders has listed all that it is to read.
    if (contains(given_keys_, "roots") && !contains(given_keys_, "connections")) {
      value_of("connections") = Json::array();
    }
  }
  value_of("server.clients") = Json::array();
  entries_.push_back({"client", client_, origin});
}

void PolicyLayers::protect(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    if (!contains(loaded_files_, file)) {
      loaded_files_.push_back(file);
    }
  }
}

void PolicyLayers::apply_table(const Source& source, const std::string& prefix, const Json& table) {
  for (const auto& [name, value] : table.members()) {
    const std::string key = dotted(prefix, name);
    const bool of_plugin = is_within(key, "plugins");
    if (value.is_object() && (of_plugin || is_table(key))) {
      apply_table(source, key, value);
    } else if (!is_directive(key)) {
      // The policy says where the plugins are, so their keys are checked at the end.
      store(key, of_plugin ? value : checked(source, key, key, value), source.origin(key));
    }
  }
}

void PolicyLayers::add_value(const std::string& key, const Json& value, const std::string& origin) {
  const Source source{origin, os::current_directory()};
  const PolicyKey* known = find_key(key);
  const bool is_text = known != nullptr && value.is_string();
  store(key, checked(source, key, key, is_text ? known->field.from_text(value.text()) : value),
        origin);
}

void PolicyLayers::lift_masks(const std::string& origin) {
  store("mask.fields", Json::array(), origin);
  store("mask.detect", Json::array(), origin);
  for (Json& rule : value_of("files").items()) {
    for (const char* key : {"files", "mask.fields"}) {
      if (only_narrows(key) && !rule["mask"]["hide"].items().empty()) {
        refuse_loosening(key, origin, "this would lift the mask at " + rule["origin"].text());
      }
    }
    rule.erase("mask");
  }
}

void PolicyLayers::replace_default_names(const std::vector<std::string>& names,
                                         const std::string& origin) {
  if (names.empty()) {
    lift_masks(origin);
  } else if (entry("mask.fields").origin == Policy::default_origin && !only_narrows("mask.skip")) {
    std::vector<std::string> skipped = entry("mask.skip").value.strings();
    for (const std::string& name : entry("mask.default_fields").value.strings()) {
      if (!contains(names, name) && !contains(skipped, name)) {
        skipped.emplace_back(name);
      }
    }
    if (skipped.size() > entry("mask.skip").value.items().size()) {
      store("mask.skip", skipped, origin);
    }
  }
}

// `key` is as in `described_keys`; `place` has the indexes filled in.
Json PolicyLayers::checked(const Source& source, const std::string& key, const std::string& place,
                           const Json& value) const {
  if (is_table(key)) {
    return checked_table(source, key, place, value);
  }
  const PolicyKey* known = find_key(key);
  if (known == nullptr) {
    fail_unknown(key, source.origin(place));
  }
  if (const auto fault = known->field.fault(value)) {
    fail("{}: `{}` {}", source.origin(place), key, *fault);
  }
  Json result = value;
  if (known->field.type == Field::Type::array) {
    for (size_t index = 0; index < value.items().size(); ++index) {
      const std::string item = fmt::format("{}[{}]", place, index);
      result.items()[index] = checked_table(source, key + "[]", item, value.items()[index]);
      result.items()[index].set("origin", source.origin(item));
    }
  } else if (known->is_path && value.is_array()) {
    for (Json& item : result.items()) {
      item = os::absolute_path(source.folder, item.text());
    }
  } else if (known->is_path && !value.text().empty()) {
    result = os::absolute_path(source.folder, value.text());
  }
  return result;
}

Json PolicyLayers::checked_table(const Source& source, const std::string& key,
                                 const std::string& place, const Json& table) const {
  if (!table.is_object()) {
    fail("{}: `{}` must be a table", source.origin(place), key);
  }
  Json result = Json::object();
  for (const auto& [name, value] : table.members()) {
    result.set(name, checked(source, dotted(key, name), dotted(place, name), value));
  }
  for (const PolicyKey& known : keys_) {
    const std::string_view name = is_within(known.field.name, key)
                                      ? std::string_view(known.field.name).substr(key.size() + 1)
                                      : ".";
    if (name.find('.') != std::string_view::npos || result.has(name)) {
      continue;
    }
    // A connection that was granted is narrowed by its name alone.
    if (key == "connections[]" && name != "name" && only_narrows("connections")) {
      continue;
    }
    if (known.field.required) {
      fail("{}: this table needs `{}`", source.origin(place), name);
    }
    if (!known.field.fallback.is_null()) {
      result.set(name, known.field.fallback);
    }
  }
  return result;
}

void PolicyLayers::store(const std::string& key, Json value, const std::string& origin) {
  auto known = std::find_if(entries_.begin(), entries_.end(),
                            [&](const Policy::Entry& stored) { return stored.key == key; });
  if (known == entries_.end()) {
    known = entries_.insert(known, {key, {}, {}});
  }
  given_keys_.push_back(key);
  if (!client_.empty() && is_within(key, "server") && key != "server.tools") {
    refuse_loosening(key, origin, "this key is the whole server's");
  }
  if (!client_.empty() && value.is_array() && key != "roots" && key != "connections") {
    drop_repeated_tables(known->value, value);
  }
  if (key == "files") {
    keep_masks_from(value);
  }
  if (key == "mask.fields" || (key == "deny" && !client_.empty())) {
    value = with_earlier_names(*known, value);
  }
  if (only_narrows(key)) {
    try {
      value = narrowed(key, known->value, value);
    } catch (const Error& error) {
      refuse_loosening(key, origin, error.what());
    }
    // That a key is set at all can loosen, as `mask.mode` lets filters write tokens.
    if (value == known->value && !value.is_array()) {
      return;
    }
  } else if (const PolicyKey* described = find_key(key);
             described != nullptr && described->field.type == Field::Type::array) {
    Json::Array& items = value.items();
    items.insert(items.begin(), known->value.items().begin(), known->value.items().end());
  }
  const Json before = std::exchange(known->value, value);
  known->origin = origin;
  if (key == "mask.fields" && only_narrows(key)) {
    note_added_fields(before, value, origin);
  }
}

void PolicyLayers::note_added_fields(const Json& before, const Json& now,
                                     const std::string& origin) {
  for (const std::string& name : now.strings()) {
    if (contains(before.strings(), name)) {
      continue;
    }
    if (std::ranges::count(entries_, added_fields_key, &Policy::Entry::key) == 0) {
      entries_.push_back({std::string(added_fields_key), Json::array(), origin});
    }
    value_of(added_fields_key).push(name);
  }
}

// A rule is a way round a lock on the masks.
void PolicyLayers::keep_masks_from(Json& rules) const {
  if (!only_narrows("mask.fields")) {
    return;
  }
  for (Json& rule : rules.items()) {
    if (!rule["mask"]["show"].items().empty()) {
      refuse_loosening("mask.fields", rule["origin"].text(),
                       "a later rule cannot have `mask.show`");
    }
    if (rule.has("read") || rule.has("format")) {
      rule.set("under_mask_lock", true);
    }
  }
}

bool PolicyLayers::only_narrows(std::string_view key) const {
  return !client_.empty() || !locker_of(key).empty();
}

void PolicyLayers::refuse_loosening(std::string_view key, const std::string& origin,
                                    std::string_view reason) const {
  if (const std::string locker = locker_of(key); !locker.empty()) {
    refuse("{}: `{}` is locked by {}, and {}; leave this out, or ask whoever keeps that policy",
           origin, key, locker, reason);
  }
  refuse("{}: the client `{}` can only narrow the server's `{}`, and {}; leave this out, or put it "
         "in the server's policy",
         origin, client_, key, reason);
}

Json& PolicyLayers::value_of(std::string_view key) {
  return std::ranges::find(entries_, key, &Policy::Entry::key)->value;
}

const Policy::Entry& PolicyLayers::entry(std::string_view key) const {
  return *std::find_if(entries_.begin(), entries_.end(),
                       [&](const Policy::Entry& stored) { return stored.key == key; });
}

Policy PolicyLayers::finish(Audience audience, const Json& plugin_defaults) {
  declare("plugins", plugin_defaults);
  for (const auto& [key, origin] : locks_) {
    if (find_key(key) == nullptr && !is_table(key)) {
      fail_unknown(key, origin);
    }
  }
  for (Policy::Entry& stored : entries_) {
    stored.locked_by = locker_of(stored.key);
    if (is_within(stored.key, "plugins")) {
      checked({stored.origin, ""}, stored.key, stored.key, stored.value);
    }
    if (stored.key == "files") {
      find_schemas(stored.value);
    }
    if (stored.key != "roots") {
      continue;
    }
    for (Json& root : stored.value.items()) {
      const auto real = os::real_path_if_exists(root["path"].text());
      if (!real) {
        fail(
            "{}: the root `{}` does not exist or cannot be reached; create it, or correct the path",
            root["origin"].text(), root["path"].text());
      }
      root.erase("bounds");
      root.set("real_path", *real);
      root.set("is_file",
               os::status_of(*real).value_or(os::FileStatus{}).kind != os::FileKind::directory);
    }
  }
  return {audience, entries_, loaded_files_};
}

const PolicyKey* PolicyLayers::find_key(std::string_view key) const {
  const auto known = std::find_if(keys_.begin(), keys_.end(),
                                  [&](const PolicyKey& each) { return each.field.name == key; });
  return known == keys_.end() ? nullptr : &*known;
}

bool PolicyLayers::is_table(const std::string& key) const {
  return std::any_of(keys_.begin(), keys_.end(), [&](const PolicyKey& known) {
    return known.field.name != key && is_within(known.field.name, key);
  });
}

void PolicyLayers::fail_unknown(const std::string& key, const std::string& origin) const {
  // Compare within the key's own table first, where a short name is not swamped by its prefix.
  const std::string table = key.substr(0, key.rfind('.') + 1);
  std::vector<std::string> siblings;
  std::vector<std::string> all;
  for (const PolicyKey& known : keys_) {
    all.push_back(known.field.name);
    if (known.field.name.starts_with(table)) {
      siblings.push_back(split(known.field.name.substr(table.size()), '.').front());
    }
  }
  const std::string hint = did_you_mean(key.substr(table.size()), siblings);
  fail("{}: unknown key `{}`{}", origin, key, hint.empty() ? did_you_mean(key, all) : hint);
}

std::string PolicyLayers::locker_of(std::string_view key) const {
  for (const auto& [locked, origin] : locks_) {
    if (lock_holds(locked, key)) {
      return origin;
    }
  }
  return "";
}

} // namespace assay
