#pragma once

namespace assay {

// The deleter of a unique_ptr to a C library's object.
template <auto release> struct Releaser {
  void operator()(auto* owned) const { release(owned); }
};

} // namespace assay
