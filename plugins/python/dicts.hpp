#pragma once

#include "python/interpreter.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace assay::python {

struct Member {
  PyObject* key; // never freed; null in a list
  PyObject* value;
};

// Makes dicts, fastest where a series of keys repeats.
class DictMaker {
public:
  // `gathers_keys` gives a repeated key the list of its values, in place of the last.
  explicit DictMaker(bool gathers_keys) : gathers_keys_(gathers_keys) {}

  // Takes over the references to the values.
  PyObject* make(std::span<const Member> members, uint32_t field);

  uint64_t values_replaced() const { return values_replaced_; }

private:
  // Copying `blank` spares growing a dict key by key.
  struct Shape {
    uint64_t hash = 0;
    std::vector<PyObject*> keys;
    PyObject* blank = nullptr;
    uint64_t uses = 0;
  };

  PyObject* blank_for(std::span<const Member> members);

  bool gathers_keys_;
  std::vector<Shape> shapes_{4096};
  uint64_t values_replaced_ = 0;
};

} // namespace assay::python
