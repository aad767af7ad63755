#pragma once

namespace assay {
class Control;
}

namespace assay::os {

// While it lasts, the first SIGINT, SIGTERM or SIGHUP only cancels the call. That signal then ends
// the process when this goes, and a second one does so at once. Only one may exist at a time.
class DeferredInterruption {
public:
  explicit DeferredInterruption(Control& control);
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  ~DeferredInterruption();
};

} // namespace assay::os
