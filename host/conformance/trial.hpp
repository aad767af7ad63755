#pragma once

#include "conformance/inputs.hpp"
#include "loader/plugin_call.hpp"
#include "os/fenced_bytes.hpp"

#include <atomic>

namespace assay::conformance {

// One job of a plugin, with all that crosses the boundary watched. Any thread may use it.
class Trial {
public:
  // The input's padding is filled with `padding`, and a fence follows it.
  Trial(const PluginEnvironment& environment, const Offering& offering, const Input& input,
        Stop stop, char padding);

  const assay_call* abi() const { return &watched_.abi; }
  const Offering& offering() const { return offering_; }
  uint64_t input_size() const { return watched_.abi.bytes.size; }

  // Notes a broken rule unless `holds`, which it returns.
  bool require(bool holds, std::string_view fault);
  // Checks a text that the host may show to anyone.
  void require_fit_to_show(assay_text text, std::string_view what);

  // Adds to a hash of all that the plugin has delivered, in whatever order.
  void absorb(uint64_t hash) { delivered_ += hash; }
  // What a sink returns once it has looked at a delivery.
  assay_status sink_status();
  // Judges the status that `function` returned. True if the job may go on.
  bool completed(std::string_view function, assay_status status);
  // Whether an error or unchecked finding has been reported.
  bool found_damage() const { return damage_ > 0; }

  // Ends the job, and returns the rules that it broke.
  std::vector<std::string> finish();
  // Equal for two runs on the same input.
  uint64_t outcome() const { return found_damage() ? 0 : delivered_ + 1; }

private:
  struct Services;
  // The plugin hands `abi` back to each service, which finds the trial behind it.
  struct Watched {
    assay_call abi;
    Trial* trial;
  };

  const Offering& offering_;
  const Catalog& catalog_;
  const Json no_reading_options_;
  PluginCall call_;
  os::FencedBytes bytes_;
  Watched watched_;
  Stop stop_;
  std::atomic<bool> told_to_stop_ = false;
  std::atomic<bool> showed_life_ = false;
  std::atomic<uint64_t> damage_ = 0;
  std::atomic<uint64_t> delivered_ = 0;

  std::mutex mutex_; // guards what follows
  std::vector<std::string> faults_;
  std::string failure_;
};

} // namespace assay::conformance
