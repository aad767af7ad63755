#include "os/interruption.hpp"

#include "base/control.hpp"

#include <unistd.h>

#include <csignal>

namespace assay::os {
namespace {

std::atomic<Control*> interruptible = nullptr;
std::atomic<int> caught = 0;

// One that is ignored, as under nohup, stays so.
void handle_signals_with(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, handler) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
}

} // namespace

DeferredInterruption::DeferredInterruption(Control& control) {
  interruptible = &control;
  handle_signals_with([](int signal) {
    caught = signal;
    interruptible.load()->cancel();
    handle_signals_with(SIG_DFL);
    // A write to a reader that never reads would block for ever.
    alarm(10);
  });
}

DeferredInterruption::~DeferredInterruption() {
  handle_signals_with(SIG_DFL);
  if (caught != 0) {
    std::raise(caught);
  }
}

} // namespace assay::os
