#include "conformance/check.hpp"

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "conformance/jobs.hpp"
#include "conformance/manifest.hpp"
#include "os/library_file.hpp"

#include <algorithm>

namespace assay::conformance {
namespace {

// Each sample is copied a few hundred times.
constexpr size_t max_sample_bytes = size_t{64} << 20U;

// The outcome of the trials of one subject. A fault is listed once, with the first input to show
// it.
class Check {
public:
  explicit Check(std::string subject) : subject_(std::move(subject)) {}

  void add(const std::string& message, const std::string& input = "") {
    if (std::ranges::none_of(faults_.items(),
                             [&](const Json& known) { return known["message"] == message; })) {
      Json& fault = faults_.push(Json::object({{"message", message}}));
      if (!input.empty()) {
        fault.set("input", input);
      }
    }
  }

  template <typename Request>
  void run(Host& host, const Job<Request, Faults>& job, const Request& request,
           const std::string& input = "") {
    // One hang takes long enough.
    if (broke_down_) {
      return;
    }
    ++trials_;
    Control control;
    control.limit_time(host.policy()["limits.timeout_ms"].integer());
    try {
      for (const std::string& fault : host.workers().run(job, request, control)) {
        add(fault, input);
      }
    } catch (const Error& error) {
      const std::string message = error.what();
      // The advice after a worker's end is for those who use a plugin, not its author.
      const bool ended = dynamic_cast<const WorkerFailure*>(&error) != nullptr;
      add(ended ? message.substr(0, message.find(';')) : message, input);
      broke_down_ = true;
    }
  }

  bool broke_down() const { return broke_down_; }
  Json to_json() const {
    return Json::object({{"subject", subject_}, {"trials", trials_}, {"faults", faults_}});
  }

private:
  std::string subject_;
  uint64_t trials_ = 0;
  Json faults_ = Json::array();
  bool broke_down_ = false;
};

struct Sample {
  std::string path;
  std::string bytes;
  std::string format;

  bool suits(const Subject& subject) const {
    return subject.interface.name == "repair"
               ? contains(subject.offering.details["formats"].strings(), format)
               : contains({"filter", "writer"}, subject.interface.name) ||
                     subject.offering.name == format;
  }
};

// The host's plugins and this one, or this one alone if its names are taken.
Catalog catalog_with(const Catalog& installed, const Plugin& plugin, Check& check) {
  Catalog catalog = installed;
  if (std::ranges::none_of(installed.plugins(),
                           [&](const Plugin& known) { return known.path == plugin.path; })) {
    try {
      catalog.add(plugin);
    } catch (const Error& error) {
      check.add(error.what());
      catalog = {};
      catalog.add(plugin);
    }
  }
  return catalog;
}

// A plugin that was not in a plugin folder has no settings in the policy yet.
Policy policy_with(const Policy& policy, const Plugin& plugin) {
  std::vector<Policy::Entry> entries = policy.entries();
  const Json settings = policy.plugin_settings();
  for (const auto& [name, setting] : plugin.manifest["settings"].members()) {
    if (!settings[plugin.name].has(name)) {
      entries.push_back({fmt::format("plugins.{}.{}", plugin.name, name), setting["default"],
                         std::string(Policy::default_origin)});
    }
  }
  return {policy.audience(), std::move(entries), policy.loaded_files()};
}

Sample read_sample(const Catalog& catalog, const std::vector<Subject>& subjects,
                   const std::string& path) {
  Sample sample{path, os::read_small_file(path, max_sample_bytes), "unknown"};
  if (const Offering* format = catalog.identify(path, sample.bytes).format) {
    sample.format = format->name;
  }
  if (std::ranges::none_of(subjects, [&](const Subject& each) { return sample.suits(each); })) {
    fail("{}: its format is {}, which this plugin does not take; check the manifest's extensions, "
         "or leave the sample out",
         path, sample.format);
  }
  return sample;
}

Check check_entry_point(Host& host, const Plugin& plugin) {
  Check check("entry point");
  std::vector<std::string> symbols = os::exported_symbols(os::open_regular(plugin.path).descriptor);
  std::erase_if(symbols, [](const std::string& symbol) {
    return contains({"assay_plugin_entry", "_init", "_fini"}, symbol);
  });
  if (!symbols.empty()) {
    check.add(fmt::format("it exports {} besides its entry point, such as {}; build it with "
                          "assay_add_plugin, which hides them",
                          counted(symbols.size(), "symbol"), symbols.front()));
  }
  check.run(host, entry_job, plugin.name);
  return check;
}

Json check_subject(Host& host, const Subject& subject, size_t index,
                   const std::vector<Sample>& samples) {
  Check check(fmt::format("{} {}", subject.interface.name, subject.offering.name));
  const auto run = [&](const TrialInput& input) {
    const TrialRequest request{subject.offering.plugin, index, input.stop, input.path,
                               input.path.empty() ? input.bytes : ""};
    check.run(host, trial_job, request, input.label);
  };
  std::ranges::for_each(built_in_inputs(subject.offering), run);
  size_t used = 0;
  for (const Sample& sample : samples) {
    if (sample.suits(subject)) {
      ++used;
      for_each_variant(sample.path, sample.bytes, run);
    }
  }
  Json result = check.to_json();
  result.set("samples", used);
  return result;
}

} // namespace

Json check_plugin(Host& host, const std::string& library, const std::vector<std::string>& samples) {
  const Plugin plugin = read_plugin(library, host.policy()["plugin_pins"]);
  Check manifest("manifest");
  for (const std::string& fault : manifest_faults(plugin.manifest)) {
    manifest.add(fault);
  }
  Host bench(policy_with(host.policy(), plugin), catalog_with(host.catalog(), plugin, manifest), {},
             nullptr);
  const std::vector<Subject> subjects = subjects_of(bench.catalog(), plugin.name);
  std::vector<Sample> read;
  for (const std::string& path : samples) {
    read.push_back(read_sample(bench.catalog(), subjects, path));
  }

  const Check entry_point = check_entry_point(bench, plugin);
  Json checks = Json::array({manifest.to_json(), entry_point.to_json()});
  for (size_t index = 0; index < subjects.size() && !entry_point.broke_down(); ++index) {
    checks.push(check_subject(bench, subjects[index], index, read));
  }
  const bool passed = std::ranges::all_of(
      checks.items(), [](const Json& check) { return check["faults"].items().empty(); });
  return Json::object({{"plugin", plugin.name},
                       {"path", plugin.path},
                       {"sha256", sha256_hex(os::read_small_file(plugin.path, SIZE_MAX))},
                       {"passed", passed},
                       {"checks", std::move(checks)}});
}

} // namespace assay::conformance
