#include "conformance/jobs.hpp"

#include "loader/library.hpp"
#include "workers/opening.hpp"

#include <algorithm>

namespace assay::conformance {

std::vector<Subject> subjects_of(const Catalog& catalog, const std::string& plugin) {
  std::vector<Subject> subjects;
  for (const auto& [offerings, kind] : {std::pair{&catalog.formats(), ""},
                                        {&catalog.repairs(), "repair"},
                                        {&catalog.filters(), "filter"},
                                        {&catalog.writers(), "writer"}}) {
    for (const Offering& offering : *offerings) {
      for (const Interface& interface : all_interfaces()) {
        if (offering.plugin == plugin &&
            (interface.name == kind || offering.offers(interface.name))) {
          subjects.push_back({offering, interface});
        }
      }
    }
  }
  return subjects;
}

namespace {

Faults check_entry(JobContext& context, const std::string& plugin_name) {
  const Plugin& plugin = context.catalog().plugin(plugin_name);
  const std::vector<Subject> subjects = subjects_of(context.catalog(), plugin.name);
  Faults faults;
  for (const Interface& interface : all_interfaces()) {
    const std::string unknown = "no such name";
    if (const char* id = interface.revision_in(plugin, unknown).id;
        find_table(plugin, id, unknown) != nullptr) {
      faults.push_back(fmt::format("it answers {} for a name that it does not know", id));
    }
  }
  for (const Subject& subject : subjects) {
    const std::string& name = subject.offering.name;
    const std::string later_id = subject.interface.id + std::string("000");
    if (find_table(plugin, later_id.c_str(), name) != nullptr) {
      faults.emplace_back("it answers an interface id that it does not know; compare the whole id");
    }
    for (const Interface& interface : all_interfaces()) {
      const bool is_promised = std::ranges::any_of(subjects, [&](const Subject& other) {
        return other.offering.name == name && &other.interface == &interface;
      });
      if (!is_promised &&
          find_table(plugin, interface.revision_in(plugin, name).id, name) != nullptr) {
        faults.push_back(fmt::format("it has a {} for `{}` that the manifest does not offer",
                                     interface.name, name));
      }
    }
  }
  return faults;
}

Faults run_trial(JobContext& context, const TrialRequest& request) {
  const Plugin& plugin = context.catalog().plugin(request.plugin);
  const auto [offering, first_revision] =
      subjects_of(context.catalog(), plugin.name).at(request.subject);
  const Interface& interface = first_revision.revision_in(plugin, offering.name);
  const void* table = load_table(plugin, interface.id, offering.name, interface.table_size);
  const std::string& path = request.path;
  const Input input =
      path.empty() ? Input::from_bytes(request.bytes, "") : open_stored(context, path);
  const Stop stop = request.stop;

  std::optional<uint64_t> first_outcome;
  for (const char padding : {'\0', '1'}) {
    context.progress();
    Trial trial(context, offering, input, stop, padding);
    interface.exercise(trial, table);
    trial.require(stop != Stop::never || first_outcome.value_or(trial.outcome()) == trial.outcome(),
                  "two runs on one input differ: it relies on the padding, or keeps state");
    if (Faults faults = trial.finish(); !faults.empty()) {
      return faults;
    }
    first_outcome = trial.outcome();
  }
  return {};
}

} // namespace

const Job<std::string, Faults> entry_job{"plugin_entry", check_entry};
const Job<TrialRequest, Faults> trial_job{"plugin_trial", run_trial};

} // namespace assay::conformance
