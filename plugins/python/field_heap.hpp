// Memory for a document's objects, laid out by field.
//
// Reading an object changes its reference count, which makes a fork copy its page. With each
// field's values side by side, a run copies only the pages of the fields that it reads.
#pragma once

#include <cstdint>
#include <thread>

namespace assay::python {

// A process makes one. From then on Python asks the heap first, even once this object has gone.
class FieldHeap {
public:
  // With `uses_thread`, another core clears pages ahead of their use while this object exists.
  explicit FieldHeap(bool uses_thread);
  ~FieldHeap();

private:
  std::jthread clearer_;
};

// While one exists, new objects go beside the others of the same `field`, which may be any number.
// That memory is never reused, so make no temporary objects.
class BesideField {
public:
  explicit BesideField(uint32_t field) { current = field == none ? none : field % lane_count; }
  BesideField(const BesideField&) = delete;
  BesideField& operator=(const BesideField&) = delete;
  ~BesideField() { current = none; }

  static constexpr uint32_t lane_count = 256;
  static constexpr uint32_t none = UINT32_MAX;
  static inline uint32_t current = none;
};

} // namespace assay::python
