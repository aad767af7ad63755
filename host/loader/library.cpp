#include "loader/library.hpp"

#include "base/error.hpp"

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
  const std::lock_guard lock(mutex);
  Entry*& entry = entries[plugin.path];
  if (entry == nullptr) {
    try {
      // Never unloaded: a plugin may keep threads' parsers, or an interpreter, for later jobs.
      const auto* library = new boost::dll::shared_library(plugin.path);
      entry = &library->get<Entry>("assay_plugin_entry");
    } catch (const std::exception& error) {
      fail("{}: the plugin does not load ({}); rebuild or remove it", plugin.path, error.what());
    }
  }
  return entry;
}

} // namespace

const void* load_table(const Plugin& plugin, const char* interface_id, const std::string& name,
                       size_t least_size) {
  const void* table = entry_of(plugin)(interface_id, name.c_str());
  if (table == nullptr || *static_cast<const uint32_t*>(table) < least_size) {
    fail("{}: its manifest promises {} for `{}`, and its entry point has no whole table for that; "
         "rebuild or remove it",
         plugin.path, interface_id, name);
  }
  return table;
}

} // namespace assay
