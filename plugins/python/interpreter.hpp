#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

namespace assay::python {

// Throws Python's pending exception as a C++ one.
[[noreturn]] void throw_pending();

inline PyObject* checked(PyObject* result) {
  if (result == nullptr) {
    throw_pending();
  }
  return result;
}

// One of the modules in source/. The first call starts Python, which is never shut down.
PyObject* own_module(const char* name);

} // namespace assay::python
