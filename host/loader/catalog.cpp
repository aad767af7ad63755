#include "loader/catalog.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/toml_document.hpp"
#include "loader/library.hpp"
#include "os/library_file.hpp"
#include "os/memory.hpp"
#include "os/system.hpp"

#include <assay/plugin.h>
#include <fnmatch.h>

#include <algorithm>
#include <functional>
#include <set>

namespace assay {
namespace {

constexpr size_t longest_signature = 32;

Json read_manifest(const os::Descriptor& file, const std::string& path) {
  const auto section = os::library_section(file, ASSAY_MANIFEST_SECTION);
  if (!section) {
    refuse("{}: not an Assay plugin, as it has no manifest; move it out of the plugin folder",
           path);
  }
  Json manifest = TomlDocument::parse(section->substr(0, section->find('\0')), path).root;
  if (manifest["abi"].integer() != ASSAY_ABI_VERSION) {
    refuse("{}: built for plugin ABI version {}, and this Assay has version {}; rebuild it with "
           "this Assay's SDK",
           path, manifest["abi"].dump(), ASSAY_ABI_VERSION);
  }
  if (manifest["name"].text().empty()) {
    refuse("{}: its manifest has no `name`; add one", path);
  }
  return manifest;
}

void require_guarded(const std::string& named, const std::string& real) {
  for (const std::string& path : std::set{named, real}) {
    if (const auto opening = os::opening_for_others(path)) {
      refuse("{}: any user could have put code here, as {} is world-writable; run `chmod o-w` on "
             "that, or move the plugin",
             path, *opening == path ? "the file" : *opening);
    }
  }
}

[[noreturn]] void refuse_duplicate(const Plugin& second, std::string_view kind,
                                   std::string_view name, const Plugin& first) {
  refuse("{}: the {} `{}` is already taken by {}; remove one of them, or rename it", second.path,
         kind, name, first.path);
}

// Every pin must hold, so that a later layer cannot loosen an earlier one. Returns their hash.
std::string check_pins(const Json& pins, std::string_view name, const std::string& path,
                       const std::function<void(const os::Descriptor&)>& inspect) {
  std::string sha256;
  for (const Json& pin : pins.items()) {
    if (pin["name"].text() == name) {
      sha256 = ascii_lower(pin["sha256"].text());
      inspect(pinned_copy({path, sha256}));
    }
  }
  return sha256;
}

void refuse_unlisted_code(const os::Descriptor& copy, const std::string& path) {
  const os::Mapping mapping(copy, os::status_of(copy).size);
  const std::string_view bytes = mapping.bytes();
  if (bytes.find("$ORIGIN") != std::string::npos || bytes.find("${ORIGIN}") != std::string::npos) {
    refuse(
        "{}: it loads further code from its folder ($ORIGIN), which a pin cannot cover; link that "
        "code into the plugin, list it under `companions` in the manifest, or remove the pin",
        path);
  }
}

void add_companion(Plugin& plugin, const std::string& name, const Json& pins) {
  const std::string path = normal_path(parent_path(plugin.path), name);
  const auto real = os::real_path_if_exists(path);
  if (real) {
    require_guarded(path, *real);
  }
  const std::string file = real.value_or(path);
  if (std::string sha256 = check_pins(
          pins, name, file, [&](const os::Descriptor& copy) { refuse_unlisted_code(copy, file); });
      !sha256.empty()) {
    plugin.pinned_companions.push_back({file, std::move(sha256)});
  } else if (!plugin.sha256.empty()) {
    refuse("{}: it is pinned, and also loads {}; add a pin for that file, with the name `{}`",
           plugin.path, path, name);
  }
}

// `pattern` is a slash, and then the last parts of a path.
bool has_name(std::string_view path, std::string_view name, const std::string& pattern) {
  const char first = pattern[pattern.rfind('/') + 1];
  if (name.empty() || (first != name.front() && first != '*' && first != '?' && first != '[')) {
    return false;
  }
  size_t start = path.size() - name.size();
  for (auto folders = std::ranges::count(pattern, '/'); folders > 1 && start > 1; --folders) {
    start = path.rfind('/', start - 2) + 1;
  }
  return fnmatch(&pattern[1], std::string(path.substr(start)).c_str(), FNM_PATHNAME) == 0;
}

} // namespace

Plugin read_plugin(const std::string& path, const Json& pins) {
  const std::string real = os::real_path(path);
  require_guarded(path, real);
  Json manifest = read_manifest(os::open_regular(real).descriptor, real);
  Plugin plugin{manifest["name"].text(), real, std::move(manifest)};
  const std::vector<std::string> companions = plugin.manifest["companions"].strings();
  plugin.sha256 = check_pins(pins, plugin.name, real, [&](const os::Descriptor& copy) {
    if (read_manifest(copy, real) != plugin.manifest) {
      refuse("{}: it changed while it was read; try again", real);
    }
    if (companions.empty()) {
      refuse_unlisted_code(copy, real);
    }
  });
  for (const std::string& name : companions) {
    add_companion(plugin, name, pins);
  }
  return plugin;
}

bool Offering::offers(std::string_view interface_name) const {
  for (const Json& offered : details["offers"].items()) {
    if (offered.text() == interface_name) {
      return true;
    }
  }
  return false;
}

const Offering* find_named(const std::vector<Offering>& offerings, std::string_view name) {
  for (const Offering& offering : offerings) {
    if (offering.name == name) {
      return &offering;
    }
  }
  return nullptr;
}

std::string Catalog::bundled_folder() {
  return join_path(os::install_prefix(), "lib/assay/plugins");
}

Catalog Catalog::discover(const std::vector<std::string>& folders, const Json& pins) {
  Catalog catalog;
  std::vector<std::string> seen;
  for (const std::string& named : folders) {
    const std::string folder = os::real_path(named);
    if (contains(seen, folder)) {
      continue;
    }
    seen.push_back(folder);
    for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
      if (entry.name.ends_with(".so")) {
        catalog.add(read_plugin(join_path(folder, entry.name), pins));
      }
    }
  }
  // Otherwise a library under another name could take a pinned one's place.
  for (const Json& pin : pins.items()) {
    if (std::none_of(catalog.plugins_.begin(), catalog.plugins_.end(), [&](const Plugin& known) {
          return known.name == pin["name"].text() ||
                 contains(known.manifest["companions"].strings(), pin["name"].text());
        })) {
      refuse("{}: the plugin `{}` is pinned here, and is not in {}; add its folder, or remove the "
             "pin",
             pin["origin"].text(), pin["name"].text(), join(seen, " or "));
    }
  }
  return catalog;
}

Json Catalog::to_json() const {
  Json json = Json::object();
  for (const Plugin& known : plugins_) {
    Json& entry = json.set(known.path,
                           Json::object({{"manifest", known.manifest}, {"sha256", known.sha256}}));
    for (const auto& [path, sha256] : known.pinned_companions) {
      entry.slot("companions").set(path, sha256);
    }
  }
  return json;
}

Catalog Catalog::from_json(const Json& json) {
  Catalog catalog;
  for (const auto& [path, known] : json.members()) {
    const Json& manifest = known["manifest"];
    Plugin plugin{manifest["name"].text(), path, manifest, known["sha256"].text()};
    for (const auto& [companion, sha256] : known["companions"].members()) {
      plugin.pinned_companions.push_back({companion, sha256.text()});
    }
    catalog.add(std::move(plugin));
  }
  return catalog;
}

void Catalog::add(Plugin plugin) {
  for (const Plugin& known : plugins_) {
    if (known.name == plugin.name) {
      refuse_duplicate(plugin, "plugin name", plugin.name, known);
    }
  }
  const Plugin& added = plugins_.emplace_back(std::move(plugin));
  for (const Json::Member& format : added.manifest["formats"].members()) {
    add_format(added, format);
  }
  for (auto [kind, list] : {std::pair{"repair", &repairs_},
                            {"filter", &filters_},
                            {"writer", &writers_},
                            {"server", &servers_}}) {
    for (const auto& [name, details] : added.manifest[fmt::format("{}s", kind)].members()) {
      if (const Offering* known = find_named(*list, name)) {
        refuse_duplicate(added, kind, name, this->plugin(known->plugin));
      }
      list->push_back({name, added.name, details});
    }
  }
}

void Catalog::add_format(const Plugin& plugin, const Json::Member& format) {
  const Offering offering{format.key, plugin.name, format.value};
  const Offering* known = find_named(formats_, format.key);
  const size_t index = known != nullptr ? known - formats_.data() : formats_.size();
  if (known == nullptr) {
    formats_.push_back(offering);
  } else if (!format.value.has("offers")) {
    return;
  } else if (known->details.has("offers")) {
    refuse_duplicate(plugin, "format", format.key, this->plugin(known->plugin));
  } else {
    // A plugin that can judge a format takes it over from one that only recognises it.
    formats_[index] = offering;
  }

  for (const bool shared : {false, true}) {
    for (const Json& extension :
         format.value[shared ? "shared_extensions" : "extensions"].items()) {
      const std::string text = ascii_lower(extension.text());
      if (const auto taken = std::ranges::find(extensions_, text, &Claim::text);
          taken != extensions_.end()) {
        // The bundled plugins come first, and yield to any other.
        const Plugin& holder = this->plugin(formats_[taken->format].plugin);
        const std::string bundled = parent_path(plugins_.front().path);
        if (parent_path(holder.path) != bundled || parent_path(plugin.path) == bundled) {
          refuse_duplicate(plugin, "extension", extension.text(), holder);
        }
        extensions_.erase(taken);
        std::erase(packing_.layers, text);
        std::erase(packing_.archives, text);
      }
      extensions_.push_back({text, index, shared});
    }
  }
  // A name goes before any extension, and before the names of earlier plugins.
  for (const Json& name : format.value["names"].items()) {
    extensions_.insert(extensions_.begin(), {'/' + name.text(), index, false});
  }
  for (auto [key, list] : {std::pair{"layer_extensions", &packing_.layers},
                           {"archive_extensions", &packing_.archives}}) {
    for (const Json& extension : format.value[key].items()) {
      if (format_for_name("name" + extension.text()) == &formats_[index]) {
        list->push_back(ascii_lower(extension.text()));
      }
    }
  }
  for (const Json& signature : format.value["signatures"].items()) {
    signatures_.push_back({ascii_lower(signature.text()), index, false});
  }
}

const Plugin& Catalog::plugin(std::string_view name) const {
  for (const Plugin& known : plugins_) {
    if (known.name == name) {
      return known;
    }
  }
  fail("no plugin is called {}", name);
}

const Catalog::Claim* Catalog::extension_claim(std::string_view path) const {
  const std::string extension = extension_of(path);
  const std::string_view name = file_name(path);
  for (const Claim& claim : extensions_) {
    if (claim.text.starts_with('/') ? has_name(path, name, claim.text) : claim.text == extension) {
      return &claim;
    }
  }
  return nullptr;
}

const Offering* Catalog::format_for_name(std::string_view path) const {
  const Claim* claim = extension_claim(path);
  return claim != nullptr ? &formats_[claim->format] : nullptr;
}

const Offering& Catalog::format_called(std::string_view name) const {
  const std::string wanted = ascii_lower(name.substr(name.starts_with('.') ? 1 : 0));
  const Offering* format = find_named(formats_, wanted);
  if (format == nullptr && wanted.find_first_of("./") == std::string::npos) {
    format = format_for_name("name." + wanted);
  }
  if (format == nullptr) {
    std::vector<std::string> names;
    for (const Offering& known : formats_) {
      if (known.details.has("offers")) {
        names.push_back(known.name);
      }
    }
    fail("there is no format `{}`; the formats are: {}{}", cut_to_bytes(name, 100),
         join(names, ", "), did_you_mean(wanted, names));
  }
  return *format;
}

Identity Catalog::identify(std::string_view path, std::string_view first_bytes) const {
  const Claim* claim = extension_claim(path);
  // An empty file is no other program's either, and should not pass in silence.
  const Offering* named = claim != nullptr && (!claim->shared || first_bytes.empty())
                              ? &formats_[claim->format]
                              : nullptr;
  return identify_as(named, first_bytes);
}

Identity Catalog::identify_as(const Offering* named, std::string_view first_bytes) const {
  const Offering* signed_as = nullptr;
  const std::string start = to_hex(first_bytes.substr(0, longest_signature));
  for (const Claim& signature : signatures_) {
    if (start.starts_with(signature.text) &&
        (signed_as == nullptr || &formats_[signature.format] == named)) {
      signed_as = &formats_[signature.format];
    }
  }
  if (named == nullptr) {
    return {signed_as, nullptr};
  }
  const bool agrees = signed_as == nullptr || signed_as == named ||
                      contains(named->details["accepts"].strings(), signed_as->name);
  return {named, agrees ? nullptr : signed_as};
}

std::vector<std::string> Catalog::declared_codes() const {
  std::vector<std::string> codes;
  for (const Plugin& known : plugins_) {
    for (const Json& code : known.manifest["codes"].items()) {
      codes.push_back(code.text());
    }
  }
  return codes;
}

Json Catalog::default_settings() const {
  Json settings = Json::object();
  for (const Plugin& known : plugins_) {
    for (const auto& [name, setting] : known.manifest["settings"].members()) {
      settings.slot(known.name).set(name, setting["default"]);
    }
  }
  return settings;
}

} // namespace assay
