// The rules of each interface.
#pragma once

#include "conformance/trial.hpp"

namespace assay::conformance {

struct Interface {
  std::string name; // as in the manifest
  const char* id;
  size_t table_size;
  // Calls the table's functions as the host would, and checks all that they deliver.
  void (*exercise)(Trial& trial, const void* table);
  const Interface* later = nullptr; // its next revision

  // The latest revision that the plugin has for this name, or else the first.
  const Interface& revision_in(const Plugin& plugin, const std::string& offering) const;
};

const std::vector<Interface>& all_interfaces();

void exercise_reader(Trial& trial, const void* table);
void exercise_source(Trial& trial, const void* table);
void exercise_typed_source(Trial& trial, const void* table);
void exercise_writer(Trial& trial, const void* table);
void exercise_database(Trial& trial, const void* table);

bool is_json_number(std::string_view text);

// The `accept` of a sink whose state is a `Watcher`, which has `trial` and `see`.
template <typename Watcher, typename... Delivery>
assay_status show_to(void* state, Delivery... delivery) {
  auto& watcher = *static_cast<Watcher*>(state);
  watcher.see(delivery...);
  return watcher.trial.sink_status();
}

} // namespace assay::conformance
