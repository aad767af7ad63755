#include "python/document.hpp"

#include <utility>

namespace assay::python {
namespace {

PyObject* document = nullptr;
// What the host answered to an outcome, carried past Python's own frames.
assay_status sink_status = ASSAY_OK;

PyObject* give_outcome(PyObject* capsule, PyObject* arguments) {
  unsigned kind = 0;
  const char* text = nullptr;
  Py_ssize_t text_size = 0;
  const char* field = nullptr;
  Py_ssize_t field_size = 0;
  unsigned long line = 0;
  if (PyArg_ParseTuple(arguments, "Iy#y#k", &kind, &text, &text_size, &field, &field_size, &line) ==
      0) {
    return nullptr;
  }
  try {
    static_cast<const sdk::OutcomeWriter*>(PyCapsule_GetPointer(capsule, nullptr))
        ->give(kind, {text, text + text_size}, {field, field + field_size}, line);
  } catch (const sdk::Interrupted& interrupted) {
    sink_status = interrupted.status;
    return PyErr_Format(PyExc_RuntimeError, "the host did not take the outcome");
  }
  Py_RETURN_NONE;
}

// A Python function, to be called only while `outcome` exists.
PyObject* as_function(const sdk::OutcomeWriter& outcome) {
  static PyMethodDef definition{"give", give_outcome, METH_VARARGS, nullptr};
  PyObject* capsule =
      checked(PyCapsule_New(const_cast<sdk::OutcomeWriter*>(&outcome), nullptr, nullptr));
  PyObject* function = PyCFunction_New(&definition, capsule);
  Py_DECREF(capsule);
  return checked(function);
}

void prepare(const sdk::Call& call, const sdk::OutcomeWriter& outcome) {
  PyObject* runner = own_module("assay_runner");
  PyObject* done =
      PyObject_CallMethod(runner, "prepare", "y#iN", call.bytes().data(), std::ssize(call.bytes()),
                          call.flag_setting("allow_list"), as_function(outcome));
  if (sink_status != ASSAY_OK) {
    PyErr_Clear();
    throw sdk::Interrupted{std::exchange(sink_status, ASSAY_OK)};
  }
  Py_DECREF(checked(done));
}

void load(const sdk::Call& call, const sdk::EventReader& events) {
  document = build_document(call, events);
  // The collector then never walks the document, which would copy all of it into the fork.
  checked(PyObject_CallMethod(checked(PyImport_ImportModule("gc")), "freeze", nullptr));
}

void run(const sdk::Call&, const sdk::OutcomeWriter& outcome) {
  checked(
      PyObject_CallMethod(own_module("assay_runner"), "run", "ON", document, as_function(outcome)));
}

} // namespace
} // namespace assay::python

ASSAY_MANIFEST(R"toml(
name = "python"
description = "Runs filters written in Python"
codes = ["python.repeated-key"]

[filters.python]
policy_version = "1.5"

[settings.allow_list]
default = true
description = "Whether filters are held to the list of safe names. The sandbox holds either way"
)toml");

ASSAY_OFFERS(
    assay::sdk::filter<assay::python::prepare, assay::python::load, assay::python::run>("python"))
