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

// Never unloaded: a plugin may keep threads' parsers, or an interpreter, for later jobs. A file
// with no `sha256` is not pinned.
const boost::dll::shared_library& load_once(const PinnedFile& file) {
  static std::map<std::string, const boost::dll::shared_library*> libraries;
  // Kept open, as the system would take a second library under the same number for the first.
  static std::vector<os::Descriptor> copies;
  const boost::dll::shared_library*& library = libraries[file.path];
  if (library == nullptr) {
    library = new boost::dll::shared_library(
        file.sha256.empty() ? file.path : os::path_to(copies.emplace_back(pinned_copy(file))));
  }
  return *library;
}

Entry* entry_of(const Plugin& plugin) {
  static std::mutex mutex;
  static std::map<std::string, Entry*> entries;
  const std::lock_guard lock(mutex);
  Entry*& entry = entries[plugin.path];
  if (entry == nullptr) {
    try {
      // First, so that the plugin finds them loaded and does not open their files.
      for (const PinnedFile& companion : plugin.pinned_companions) {
        load_once(companion);
      }
      entry = &load_once({plugin.path, plugin.sha256}).get<Entry>("assay_plugin_entry");
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      fail("{}: the plugin does not load ({}); rebuild or remove it", plugin.path, error.what());
    }
  }
  return entry;
}

} // namespace

os::Descriptor pinned_copy(const PinnedFile& file) {
  constexpr size_t max_pinned_size = size_t{1} << 30U;
  os::Descriptor copy = os::memory_file();
  os::write_all(copy.number(), os::read_small_file(file.path, max_pinned_size));
  os::seal(copy);
  const os::Mapping mapping(copy, os::status_of(copy).size);
  if (const std::string found = sha256_hex(mapping.bytes()); found != file.sha256) {
    refuse("{}: its SHA-256 is {}, and the policy pins `{}`; restore the plugin, or have the "
           "policy's owner change `plugin_pins`",
           file.path, found, file.sha256);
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
    fail("{}: its manifest promises {} for `{}`, and assay_plugin_entry returns no complete "
         "function table for that; rebuild or remove it",
         plugin.path, interface_id, name);
  }
  return table;
}

} // namespace assay
