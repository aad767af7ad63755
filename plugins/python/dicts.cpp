#include "python/dicts.hpp"

#include "python/field_heap.hpp"

#include <algorithm>

// Python's public calls serve any version, but take longer and twice the memory for a dict.
#if PY_MAJOR_VERSION == 3 && PY_MINOR_VERSION == 11
#define ASSAY_KNOWS_DICT_LAYOUT
#define Py_BUILD_CORE
#include <internal/pycore_dict.h>
#endif

namespace assay::python {
namespace {

constexpr size_t widest_shape = 64;
// A table of keys to share costs as much as ten dicts, and is never freed.
constexpr uint64_t uses_before_sharing = 128;

void set_item(PyObject* dict, PyObject* key, PyObject* value) {
  if (PyDict_SetItem(dict, key, value) != 0) {
    throw_pending();
  }
}

// Puts the values into a fresh copy of their blank without looking up their keys. That needs the
// layout of a dict, so it is false for other versions of Python, and for repeated keys.
bool fill_in_place([[maybe_unused]] PyObject* dict,
                   [[maybe_unused]] std::span<const Member> members) {
#ifdef ASSAY_KNOWS_DICT_LAYOUT
  if (PyDictValues* apart = reinterpret_cast<PyDictObject*>(dict)->ma_values) {
    PyObject** value = apart->values;
    for (const Member& member : members) {
      *value++ = member.value;
    }
    return true;
  }
  PyDictKeysObject* table = reinterpret_cast<PyDictObject*>(dict)->ma_keys;
  if (table->dk_kind == DICT_KEYS_UNICODE && table->dk_nentries == std::ssize(members)) {
    PyDictUnicodeEntry* entry = DK_UNICODE_ENTRIES(table);
    for (const Member& member : members) {
      entry++->me_value = member.value;
    }
    return true;
  }
#endif
  return false;
}

// Swaps a blank for one whose copies share their keys, as the dicts of a class's instances do. They
// then take under half the memory.
void share_keys([[maybe_unused]] PyObject*& blank, [[maybe_unused]] std::span<PyObject*> keys) {
#ifdef ASSAY_KNOWS_DICT_LAYOUT
  PyObject* kind =
      checked(PyObject_CallFunction(reinterpret_cast<PyObject*>(&PyType_Type), "s(){}", "Shape"));
  PyObject* sharing = checked(PyObject_GenericGetDict(checked(PyObject_CallNoArgs(kind)), nullptr));
  for (PyObject* key : keys) {
    set_item(sharing, key, Py_None);
  }
  // Python stops sharing if there are too many keys, or one is no string.
  const auto* layout = reinterpret_cast<PyDictObject*>(sharing);
  if (layout->ma_values != nullptr && layout->ma_keys->dk_nentries == std::ssize(keys)) {
    // With no room for more keys, a dict that gets one takes a table of its own.
    layout->ma_keys->dk_usable = 0;
    Py_SETREF(blank, sharing);
  }
#endif
}

// Gives each repeated key the list of its values.
void gather(PyObject* dict, std::span<const Member> members) {
  PyObject* lists = checked(PyDict_New());
  for (const auto& [key, value] : members) {
    PyObject* fresh = checked(PyList_New(0));
    PyObject* list = checked(PyDict_SetDefault(lists, key, fresh));
    Py_DECREF(fresh);
    if (PyList_Append(list, value) != 0) {
      throw_pending();
    }
    if (PyList_GET_SIZE(list) == 2) {
      set_item(dict, key, list);
    }
  }
  Py_DECREF(lists);
}

} // namespace

PyObject* DictMaker::make(std::span<const Member> members, uint32_t field) {
  PyObject* blank = members.size() <= widest_shape ? blank_for(members) : nullptr;
  PyObject* dict = nullptr;
  {
    const BesideField placement(field);
    dict = checked(blank != nullptr ? PyDict_Copy(blank) : PyDict_New());
  }
  if (blank != nullptr && fill_in_place(dict, members)) {
    return dict;
  }
  for (const auto& [key, value] : members) {
    set_item(dict, key, value);
  }
  const size_t repeats = members.size() - PyDict_GET_SIZE(dict);
  if (gathers_keys_ && repeats > 0) {
    gather(dict, members);
  } else {
    values_replaced_ += repeats;
  }
  for (const Member& member : members) {
    Py_DECREF(member.value);
  }
  return dict;
}

// Null the first time that these keys are seen.
PyObject* DictMaker::blank_for(std::span<const Member> members) {
  uint64_t hash = members.size();
  for (const Member& member : members) {
    hash = (hash + reinterpret_cast<uintptr_t>(member.key)) * 0x9E3779B97F4A7C15;
  }
  Shape& shape = shapes_[hash >> 52U];
  if (shape.hash != hash) {
    shape.hash = hash;
    Py_CLEAR(shape.blank);
    return nullptr;
  }
  if (shape.blank == nullptr) {
    shape.blank = checked(PyDict_New());
    shape.keys.clear();
    shape.uses = 0;
    for (const Member& member : members) {
      set_item(shape.blank, shape.keys.emplace_back(member.key), Py_None);
    }
  }
  if (++shape.uses == uses_before_sharing && !shape.keys.empty()) {
    share_keys(shape.blank, shape.keys);
  }
  return std::ranges::equal(shape.keys, members, {}, {}, &Member::key) ? shape.blank : nullptr;
}

} // namespace assay::python
