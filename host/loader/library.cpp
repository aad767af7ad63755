#include "loader/library.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "os/library_file.hpp"
#include "os/memory.hpp"

#include <assay/plugin.h>
#include <boost/dll/shared_library.hpp>

#include <map>
#include <mutex>

namespace assay {
namespace {

using Entry = decltype(assay_plugin_entry);

Entry* entry_of(const Plugin& plugin) {
  static std::mutex mutex;
  static std::map<std::string, Entry*> entries;
  // Kept open, as the system would take a second library under the same number for the first.
  static std::vector<os::Descriptor> copies;
  const std::lock_guard lock(mutex);
  Entry*& entry = entries[plugin.path];
  if (entry == nullptr) {
    const std::string path =
        plugin.sha256.empty() ? plugin.path : os::path_to(copies.emplace_back(pinned_copy(plugin)));
    try {
      // Never unloaded: a plugin may keep threads' parsers, or an interpreter, for later jobs.
      const auto* library = new boost::dll::shared_library(path);
      entry = &library->get<Entry>("assay_plugin_entry");
    } catch (const std::exception& error) {
      fail("{}: the plugin does not load ({}); rebuild or remove it", plugin.path, error.what());
    }
  }
  return entry;
}

} // namespace

os::Descriptor pinned_copy(const Plugin& plugin) {
  constexpr size_t max_pinned_size = size_t{1} << 30U;
  os::Descriptor copy = os::memory_file();
  os::write_all(copy.number(), os::read_small_file(plugin.path, max_pinned_size));
  os::seal(copy);
  const os::Mapping mapping(copy, os::status_of(copy).size);
  const std::string_view bytes = mapping.bytes();
  if (const std::string found = sha256_hex(bytes); found != plugin.sha256) {
    refuse("{}: its SHA-256 is {}, and the policy pins `{}`; restore the plugin, or have the "
           "policy's keeper change `plugin_pins`",
           plugin.path, found, plugin.sha256);
  }
  if (bytes.find("$ORIGIN") != std::string::npos || bytes.find("${ORIGIN}") != std::string::npos) {
    refuse(
        "{}: it loads further code from its folder ($ORIGIN), which a pin cannot cover; link that "
        "code into it, or remove the pin",
        plugin.path);
  }
  return copy;
}

const void* find_table(const Plugin& plugin, const char* interface_id, const std::string& name) {
  return entry_of(plugin)(interface_id, name.c_str());
}

const void* load_table(const Plugin& plugin, const char* interface_id, const std::string& name,
                       size_t least_size) {
  const void* table = find_table(plugin, interface_id, name);
  if (table == nullptr || *static_cast<const uint32_t*>(table) < least_size) {
    fail("{}: its manifest promises {} for `{}`, and its entry point has no whole table for that; "
         "rebuild or remove it",
         plugin.path, interface_id, name);
  }
  return table;
}

} // namespace assay
