// The host's side of the ABI's sinks.
#pragma once

#include "loader/plugin_call.hpp"

namespace assay {

// Hands what a plugin delivers to `accept`. An exception stops the plugin, and the call's `finish`
// throws it again.
template <typename Accept> class Receiver {
public:
  Receiver(PluginCall& call, Accept accept) : call_(call), accept_(std::move(accept)) {}

  // It must not outlive this.
  template <typename Sink> Sink sink() {
    Sink sink{};
    sink.size = sizeof sink;
    sink.state = this;
    sink.accept = [](void* state, auto... items) {
      Receiver& self = *static_cast<Receiver*>(state);
      return self.call_.shield([&] { self.accept_(items...); });
    };
    return sink;
  }

private:
  PluginCall& call_;
  Accept accept_;
};

} // namespace assay
