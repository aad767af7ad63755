#pragma once

#include "base/json.hpp"
#include "loader/packing.hpp"

namespace assay {

// Who gets the output. Masks, secrets and caps depend on it.
enum class Audience : uint8_t {
  owner,  // at the command line, looking at their own data
  reader, // of a report or baseline that the owner hands on
  client, // of `serve` or `call`
};

// The settings in force once every layer is applied, by dotted key. Paths in it are absolute.
class Policy {
public:
  struct Entry {
    std::string key;
    Json value; // in a list of tables, each has its own `origin`
    std::string origin;
    std::string locked_by{};
  };
  static constexpr std::string_view default_origin = "default";

  Policy(Audience audience, std::vector<Entry> entries, std::vector<std::string> loaded_files,
         Packing packing = {});

  // For sending to a worker.
  Json to_json() const;
  static Policy from_json(const Json& json);

  Audience audience() const { return audience_; }
  const std::vector<Entry>& entries() const { return entries_; }
  const std::vector<std::string>& loaded_files() const { return loaded_files_; }
  // Patterns for files are matched through it, so that they hold for what is compressed too.
  const Packing& packing() const { return packing_; }
  void set_packing(Packing packing) { packing_ = std::move(packing); }

  // The key must be one of default.toml's.
  const Entry& entry(std::string_view key) const;
  const Json& operator[](std::string_view key) const { return entry(key).value; }
  bool is_default(std::string_view key) const { return entry(key).origin == default_origin; }
  // {plugin: {setting: value}}
  Json plugin_settings() const;

private:
  Audience audience_;
  std::vector<Entry> entries_;
  std::vector<std::string> loaded_files_;
  Packing packing_;
};

} // namespace assay
