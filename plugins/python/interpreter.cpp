#include "python/interpreter.hpp"

#include "embedded.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <new>
#include <stdexcept>
#include <string>

namespace assay::python {
namespace {

void require(PyStatus status) {
  if (PyStatus_Exception(status) != 0) {
    throw std::runtime_error(std::string("Python did not start: ") +
                             (status.err_msg != nullptr ? status.err_msg : "it gave no reason"));
  }
}

// Extension modules such as _decimal expect to find Python's symbols without naming its library.
// Returns the library's folder.
std::filesystem::path publish_symbols() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&Py_InitializeFromConfig), &library) == 0 ||
      dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr) {
    throw std::runtime_error("Python's library could not be opened");
  }
  return std::filesystem::canonical(library.dli_fname).parent_path();
}

wchar_t* decoded(const std::filesystem::path& path) {
  wchar_t* text = Py_DecodeLocale(path.lexically_normal().c_str(), nullptr);
  if (text == nullptr) {
    throw std::bad_alloc();
  }
  return text;
}

void start() {
  const std::filesystem::path library_folder = publish_symbols();
  PyPreConfig early;
  PyPreConfig_InitIsolatedConfig(&early);
  early.utf8_mode = 1;
  require(Py_PreInitialize(&early));

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = 0;
  config.write_bytecode = 0;
  // So that a set has the same order in every run.
  config.use_hash_seed = 1;
  config.hash_seed = 0;
  config.module_search_paths_set = 1;
  for (const char* relative : search_paths) {
    wchar_t* path = decoded(library_folder / relative);
    require(PyWideStringList_Append(&config.module_search_paths, path));
    PyMem_RawFree(path);
  }
  // With no home, Python would look for one along the PATH.
  config.home = decoded(library_folder);
  require(Py_InitializeFromConfig(&config));
  PyConfig_Clear(&config);
  PyGC_Disable();

  for (const auto& [name, source] : embedded_modules) {
    checked(PyImport_ExecCodeModule(name, checked(Py_CompileString(source, name, Py_file_input))));
  }
}

} // namespace

void throw_pending() {
  if (PyErr_ExceptionMatches(PyExc_MemoryError) != 0) {
    throw std::bad_alloc();
  }
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* trace = nullptr;
  PyErr_Fetch(&type, &value, &trace);
  PyObject* description = PyObject_ASCII(value);
  throw std::runtime_error(description != nullptr ? PyUnicode_AsUTF8(description)
                                                  : "Python failed");
}

PyObject* own_module(const char* name) {
  if (Py_IsInitialized() == 0) {
    start();
  }
  return checked(PyImport_AddModule(name));
}

} // namespace assay::python
