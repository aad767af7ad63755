// What a plugin is tried on.
#pragma once

#include "loader/catalog.hpp"

#include <functional>

namespace assay::conformance {

// Planted in inputs. A message that holds it has quoted the input.
constexpr std::string_view canary = "qz7canary7zq";

// How a trial is cut short: not at all, by `progress`, or by the first call to a sink.
enum class Stop : uint8_t { never, cancelled, refused };
constexpr Stop last_of(Stop) { return Stop::refused; }

struct TrialInput {
  std::string label;
  std::string bytes;
  std::string path{}; // if the bytes are those of this file
  Stop stop = Stop::never;
};

std::vector<TrialInput> built_in_inputs(const Offering& offering);
// The sample whole, stopped, cut short and damaged. Each is made only when its turn comes.
void for_each_variant(const std::string& path, const std::string& bytes,
                      const std::function<void(const TrialInput&)>& visit);

} // namespace assay::conformance
