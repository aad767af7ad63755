#include "conformance/jobs.hpp"

#include "loader/library.hpp"

#include <algorithm>

namespace assay::conformance {

std::vector<Subject> subjects_of(const Catalog& catalog, const std::string& plugin) {
  std::vector<Subject> subjects;
  for (const auto& [offerings, kind] : {std::pair{&catalog.formats(), ""},
                                        {&catalog.repairs(), "repair"},
                                        {&catalog.filters(), "filter"}}) {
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

Message entry_job(JobContext& context, Message request) {
  const Json body = std::move(request.body);
  const Plugin& plugin = context.catalog().plugin(body["plugin"].text());
  const std::vector<Subject> subjects = subjects_of(context.catalog(), plugin.name);
  Json faults = Json::array();
  for (const Interface& interface : all_interfaces()) {
    if (find_table(plugin, interface.id, "no such name") != nullptr) {
      faults.push(fmt::format("it answers {} for a name that it does not know", interface.id));
    }
  }
  for (const Subject& subject : subjects) {
    const std::string& name = subject.offering.name;
    const std::string later_id = subject.interface.id + std::string("000");
    if (find_table(plugin, later_id.c_str(), name) != nullptr) {
      faults.push("it answers an interface id that it does not know; compare the whole id");
    }
    for (const Interface& interface : all_interfaces()) {
      const bool is_promised = std::ranges::any_of(subjects, [&](const Subject& other) {
        return other.offering.name == name && &other.interface == &interface;
      });
      if (!is_promised && find_table(plugin, interface.id, name) != nullptr) {
        faults.push(fmt::format("it has a {} for `{}` that the manifest does not offer",
                                interface.name, name));
      }
    }
  }
  return {faults};
}

Message trial_job(JobContext& context, Message request) {
  const Json body = std::move(request.body);
  const Plugin& plugin = context.catalog().plugin(body["plugin"].text());
  const auto [offering, interface] =
      subjects_of(context.catalog(), plugin.name).at(body["subject"].count());
  const void* table = load_table(plugin, interface.id, offering.name, interface.table_size);
  const std::string& path = body["path"].text();
  const Input input = path.empty() ? Input::from_bytes(request.bytes, "") : context.open(path);
  const auto stop = static_cast<Stop>(body["stop"].integer());

  std::optional<uint64_t> first_outcome;
  for (const char padding : {'\0', '1'}) {
    context.progress();
    Trial trial(context, offering, input, stop, padding);
    interface.exercise(trial, table);
    trial.require(stop != Stop::never || first_outcome.value_or(trial.outcome()) == trial.outcome(),
                  "two runs on one input differ: it relies on the padding, or keeps state");
    if (const std::vector<std::string> faults = trial.finish(); !faults.empty()) {
      return {faults};
    }
    first_outcome = trial.outcome();
  }
  return {Json::array()};
}

} // namespace assay::conformance
