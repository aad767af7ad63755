#pragma once

#include "loader/catalog.hpp"
#include "os/file.hpp"

namespace assay {

// A copy of the file that nobody can change. Throws Error unless it has the pin's hash.
os::Descriptor pinned_copy(const PinnedFile& file);

// What the plugin's entry point answers, which may be null. Otherwise as `load_table`.
const void* find_table(const Plugin& plugin, const char* interface_id, const std::string& name);

// Loads the plugin if need be, and returns one of its function tables, which stays valid for the
// life of the process. Only workers call this. Throws Error.
const void* load_table(const Plugin& plugin, const char* interface_id, const std::string& name,
                       size_t least_size);

template <typename Table>
const Table& load_table(const Catalog& catalog, const Offering& offering,
                        const char* interface_id) {
  return *static_cast<const Table*>(
      load_table(catalog.plugin(offering.plugin), interface_id, offering.name, sizeof(Table)));
}

} // namespace assay
