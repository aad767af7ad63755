#include "python/document.hpp"

#include "python/field_heap.hpp"
#include "python/scalars.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace assay::python {
namespace {

// Interned keys are found by address; a file with endless different keys gains nothing.
constexpr uint32_t most_interned_keys = 4096;
constexpr size_t widest_shape = 64;

struct Member {
  PyObject* key; // null in a list
  PyObject* value;
};

// A series of keys that has been seen before. Copying `blank` spares growing a dict key by key.
struct Shape {
  uint64_t hash = 0;
  std::vector<PyObject*> keys;
  PyObject* blank = nullptr;
};

void set_item(PyObject* dict, PyObject* key, PyObject* value) {
  if (PyDict_SetItem(dict, key, value) != 0) {
    throw_pending();
  }
}

// Keys and remembered strings keep a reference that is never given back, so caches need hold none.
class Builder {
public:
  explicit Builder(bool gathers_keys) : gathers_keys_(gathers_keys) {}

  void add(const assay_event& event) {
    if (event.kind == ASSAY_EVENT_OBJECT_END || event.kind == ASSAY_EVENT_ARRAY_END) {
      close();
      return;
    }
    uint32_t field = open_.back().field + 1;
    PyObject* key = open_.back().is_dict ? make_key(event, field) : nullptr;
    if (event.kind == ASSAY_EVENT_OBJECT_BEGIN || event.kind == ASSAY_EVENT_ARRAY_BEGIN) {
      open_.push_back({key, members_.size(), field, event.kind == ASSAY_EVENT_OBJECT_BEGIN});
    } else {
      members_.push_back({key, make_scalar(event, field)});
    }
  }

  PyObject* finish(bool is_list) {
    if (is_list || members_.size() > 1) {
      return make_list(members_, 0);
    }
    return members_.empty() ? Py_NewRef(Py_None) : members_.front().value;
  }

  uint64_t values_replaced() const { return values_replaced_; }

private:
  struct Open {
    PyObject* key;
    size_t first_member;
    uint32_t field;
    bool is_dict;
  };

  PyObject* make_key(const assay_event& event, uint32_t& field) {
    const std::string_view text = sdk::view(event.key);
    if ((event.flags & ASSAY_EVENT_KEY_IS_INTEGER) != 0) {
      return make_number(text, field);
    }
    if (text.size() > StringCache::longest) {
      PyObject* key = make_string(text, BesideField::none);
      PyObject* known = checked(PyDict_SetDefault(long_keys_, key, key));
      Py_DECREF(key);
      return known;
    }
    StringCache::Entry& entry = keys_.find(text);
    if (entry.object == nullptr) {
      entry.object = make_string(text, BesideField::none);
      // Every other number, as the next is for the items of a list.
      entry.field = 2 * ++key_count_;
      if (key_count_ < most_interned_keys) {
        PyUnicode_InternInPlace(&entry.object);
      }
    }
    field = entry.field;
    return entry.object;
  }

  PyObject* make_scalar(const assay_event& event, uint32_t field) {
    switch (event.kind) {
    case ASSAY_EVENT_STRING:
      return shared_string(sdk::view(event.text), field);
    case ASSAY_EVENT_NUMBER:
      return make_number(sdk::view(event.text), field);
    case ASSAY_EVENT_TRUE:
      return Py_NewRef(Py_True);
    case ASSAY_EVENT_FALSE:
      return Py_NewRef(Py_False);
    case ASSAY_EVENT_NULL:
      return Py_NewRef(Py_None);
    default:
      return make_masked(event, field);
    }
  }

  PyObject* shared_string(std::string_view text, uint32_t field) {
    if (text.size() > StringCache::longest) {
      return make_string(text, field);
    }
    StringCache::Entry& entry = strings_.find(text);
    if (entry.object == nullptr) {
      entry.object = make_string(text, field);
    }
    return Py_NewRef(entry.object);
  }

  // Each is an object of its own, as containers take identical objects to be equal.
  PyObject* make_masked(const assay_event& event, uint32_t field) {
    const int nature = event.kind == ASSAY_EVENT_MASKED_CONTAINER ? 1 : 0;
    const std::string_view name = sdk::view(event.text);
    auto kind = masked_kinds_[nature].find(name);
    if (kind == masked_kinds_[nature].end()) {
      PyObject* made = checked(PyObject_CallMethod(own_module("assay_masked"), "kind_for", "Ni",
                                                   make_string(name, BesideField::none), nature));
      kind = masked_kinds_[nature].emplace(name, reinterpret_cast<PyTypeObject*>(made)).first;
    }
    const BesideField placement(field);
    return checked(PyType_GenericAlloc(kind->second, 0));
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    const auto members = std::span(members_).subspan(closed.first_member);
    PyObject* value =
        closed.is_dict ? make_dict(members, closed.field) : make_list(members, closed.field);
    members_.resize(closed.first_member);
    members_.push_back({closed.key, value});
  }

  static PyObject* make_list(std::span<const Member> items, uint32_t field) {
    const BesideField placement(field);
    PyObject* list = checked(PyList_New(std::ssize(items)));
    for (size_t index = 0; index < items.size(); ++index) {
      PyList_SET_ITEM(list, index, items[index].value);
    }
    return list;
  }

  PyObject* make_dict(std::span<const Member> members, uint32_t field) {
    PyObject* blank = members.size() <= widest_shape ? blank_for(members) : nullptr;
    PyObject* dict = nullptr;
    {
      const BesideField placement(field);
      dict = checked(blank != nullptr ? PyDict_Copy(blank) : PyDict_New());
    }
    for (const auto& [key, value] : members) {
      set_item(dict, key, value);
    }
    if (const size_t repeats = members.size() - PyDict_GET_SIZE(dict);
        gathers_keys_ && repeats > 0) {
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
  PyObject* blank_for(std::span<const Member> members) {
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
      for (const Member& member : members) {
        set_item(shape.blank, shape.keys.emplace_back(member.key), Py_None);
      }
    }
    return std::ranges::equal(shape.keys, members, {}, {}, &Member::key) ? shape.blank : nullptr;
  }

  // Gives each repeated key the list of its values.
  static void gather(PyObject* dict, std::span<const Member> members) {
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

  bool gathers_keys_;
  std::vector<Open> open_{{nullptr, 0, 0, false}};
  std::vector<Member> members_; // of all that are open, outermost first
  StringCache keys_;
  StringCache strings_;
  PyObject* long_keys_ = checked(PyDict_New());
  uint32_t key_count_ = 0;
  std::vector<Shape> shapes_{4096};
  std::array<std::map<std::string, PyTypeObject*, std::less<>>, 2> masked_kinds_;
  uint64_t values_replaced_ = 0;
};

} // namespace

PyObject* build_document(const sdk::Call& call, const sdk::EventReader& events) {
  install_field_heap();
  Builder builder(events.has_flag(ASSAY_DOCUMENT_GATHERS_KEYS));
  for (auto batch = events.next(); !batch.empty(); batch = events.next()) {
    for (const assay_event& event : batch) {
      builder.add(event);
    }
  }
  if (builder.values_replaced() > 0) {
    call.warning({.code = "python.repeated-key",
                  .message = "a key repeats within an object, and only its last value is kept",
                  .help = "check the file to see where",
                  .count = builder.values_replaced()});
  }
  return builder.finish(events.has_flag(ASSAY_DOCUMENT_IS_LIST));
}

} // namespace assay::python
