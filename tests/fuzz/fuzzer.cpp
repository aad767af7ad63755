// libFuzzer's way in. ASSAY_FUZZ_TARGET names the target.
#include "fuzz/targets.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <stdexcept>

namespace {

const assay::fuzz::Target& chosen_target() {
  using assay::fuzz::targets;
  const std::string name = assay::os::environment("ASSAY_FUZZ_TARGET").value_or("");
  const auto* target = std::ranges::find(targets, name, &assay::fuzz::Target::name);
  if (target == targets.end()) {
    throw std::invalid_argument("ASSAY_FUZZ_TARGET must name a folder of tests/fuzz/inputs");
  }
  return *target;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const assay::fuzz::Target& target = chosen_target();
  target.run({data, size});
  return 0;
}
