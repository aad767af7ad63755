#include "python/document.hpp"

#include "python/dicts.hpp"
#include "python/field_heap.hpp"
#include "python/scalars.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace assay::python {
namespace {

// Interned keys are found by address; a file with endless different keys gains nothing.
constexpr uint32_t most_interned_keys = 4096;
// From here on memory matters more than time, so even rare repeats are made to share an object.
constexpr uint64_t many_strings = 16'000'000;
constexpr unsigned large_cache_bits = 22;

// Keys and remembered strings keep a reference that is never given back, so caches need hold none.
class Builder {
public:
  explicit Builder(bool gathers_keys) : dicts_(gathers_keys) {}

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

  uint64_t values_replaced() const { return dicts_.values_replaced(); }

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
    if (++string_count_ == many_strings) {
      strings_ = StringCache(large_cache_bits);
      misses_ = {};
    }
    // A field whose values do not repeat is looked up only now and then.
    const auto patience = static_cast<uint32_t>(strings_.size() / 16);
    uint32_t& misses = misses_[field % misses_.size()];
    if (text.size() > StringCache::longest || (misses > patience && ++misses % 32 != 0)) {
      return make_string(text, field);
    }
    StringCache::Entry& entry = strings_.find(text);
    if (entry.object == nullptr) {
      entry.object = make_string(text, field);
      ++misses;
    } else {
      misses = std::max(std::min(misses, patience), 1U) - 1;
    }
    return Py_NewRef(entry.object);
  }

  // Each is an object of its own, as containers take identical objects to be equal.
  PyObject* make_masked(const assay_event& event, uint32_t field) {
    const int nature = event.kind == ASSAY_EVENT_MASKED_CONTAINER      ? 1
                       : (event.flags & ASSAY_EVENT_HIDES_STRING) != 0 ? 2
                                                                       : 0;
    const std::string_view text = sdk::view(event.text);
    const bool has_token = (event.flags & ASSAY_EVENT_HAS_TOKEN) != 0;
    const std::string_view name = has_token ? text.substr(0, text.rfind('\0')) : text;
    auto kind = masked_kinds_[nature].find(name);
    if (kind == masked_kinds_[nature].end()) {
      PyObject* made = checked(PyObject_CallMethod(own_module("assay_masked"), "kind_for", "Ni",
                                                   make_string(name, BesideField::none), nature));
      kind = masked_kinds_[nature].emplace(name, reinterpret_cast<PyTypeObject*>(made)).first;
    }
    PyObject* token = has_token ? make_string(text.substr(name.size() + 1), field) : nullptr;
    const BesideField placement(field);
    PyObject* value = checked(PyType_GenericAlloc(kind->second, 0));
    if (token != nullptr) {
      checked(PyObject_GenericSetAttr(value, parts_, token) == 0 ? value : nullptr);
      Py_DECREF(token);
    }
    return value;
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    const auto members = std::span(members_).subspan(closed.first_member);
    PyObject* value =
        closed.is_dict ? dicts_.make(members, closed.field) : make_list(members, closed.field);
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

  DictMaker dicts_;
  std::vector<Open> open_{{nullptr, 0, 0, false}};
  std::vector<Member> members_; // of all that are open, outermost first
  StringCache keys_;
  StringCache strings_;
  uint64_t string_count_ = 0;
  std::array<uint32_t, BesideField::lane_count> misses_{}; // by field, less the hits
  PyObject* long_keys_ = checked(PyDict_New());
  uint32_t key_count_ = 0;
  std::array<std::map<std::string, PyTypeObject*, std::less<>>, 3> masked_kinds_; // by nature
  PyObject* parts_ = checked(PyUnicode_InternFromString("parts"));
};

} // namespace

PyObject* build_document(const sdk::Call& call, const sdk::EventReader& events) {
  const FieldHeap heap(call.lanes() > 1);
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
