#pragma once

#include "base/json.hpp"
#include "loader/packing.hpp"

namespace assay {

// A file of code that the policy pins.
struct PinnedFile {
  std::string path;
  std::string sha256;
};

// One plugin, as its manifest describes it.
struct Plugin {
  std::string name;
  std::string path;
  Json manifest;
  std::string sha256{}; // if the policy pins it
  std::vector<PinnedFile> pinned_companions{};
};

// Runs none of its code. `pins` is the policy's `plugin_pins`. Throws Error for a file that is no
// plugin, has a wrong ABI version, is open to every user or breaks its pin.
Plugin read_plugin(const std::string& path, const Json& pins);

// A format, repair, filter, writer or server that a plugin declares.
struct Offering {
  std::string name;
  std::string plugin;
  Json details; // its table in the manifest

  bool offers(std::string_view interface_name) const;
};

// What a file's name and first bytes say that it is.
struct Identity {
  const Offering* format = nullptr;
  // The format that the first bytes belong to, if the name promises another.
  const Offering* mismatch = nullptr;
};

// Everything that the plugins offer. Making one runs none of their code.
class Catalog {
public:
  // Reads and adds every `.so` in these folders. Throws Error if a pinned plugin is not among them.
  static Catalog discover(const std::vector<std::string>& folders, const Json& pins = {});
  static std::string bundled_folder();

  // Throws Error if one of its names is taken.
  void add(Plugin plugin);

  // For sending to a worker.
  Json to_json() const;
  static Catalog from_json(const Json& json);

  const std::vector<Plugin>& plugins() const { return plugins_; }
  const Plugin& plugin(std::string_view name) const;
  const std::vector<Offering>& formats() const { return formats_; }
  const std::vector<Offering>& repairs() const { return repairs_; }
  const std::vector<Offering>& filters() const { return filters_; }
  const std::vector<Offering>& writers() const { return writers_; }
  const std::vector<Offering>& servers() const { return servers_; }

  const Offering* format_for_name(std::string_view path) const;
  // By its name or an extension, as `--as` gives it. Throws Error.
  const Offering& format_called(std::string_view name) const;
  Identity identify(std::string_view path, std::string_view first_bytes) const;
  // For a file that is said to have this format, which may be null.
  Identity identify_as(const Offering* named, std::string_view first_bytes) const;
  const Packing& packing() const { return packing_; }

  // {plugin: {setting: default}}
  Json default_settings() const;
  // The finding codes that the manifests list.
  std::vector<std::string> declared_codes() const;

private:
  struct Claim {
    std::string text; // an extension, or a signature in hex
    size_t format;
    bool shared; // other programs use this extension for other things
  };

  void add_format(const Plugin& plugin, const Json::Member& format);
  const Claim* extension_claim(std::string_view path) const;

  std::vector<Plugin> plugins_;
  std::vector<Offering> formats_;
  std::vector<Offering> repairs_;
  std::vector<Offering> filters_;
  std::vector<Offering> writers_;
  std::vector<Offering> servers_;
  std::vector<Claim> extensions_;
  std::vector<Claim> signatures_;
  Packing packing_;
};

const Offering* find_named(const std::vector<Offering>& offerings, std::string_view name);

} // namespace assay
