#pragma once

#include "python/interpreter.hpp"

#include <assay/filter.hpp>

namespace assay::python {

// The events as Python objects, which are never freed. Reports repeated keys as a warning.
PyObject* build_document(const sdk::Call& call, const sdk::EventReader& events);

} // namespace assay::python
