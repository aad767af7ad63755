#include "python/scalars.hpp"

#include "python/field_heap.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string>

namespace assay::python {
namespace {

// Converting takes time in the square of the length.
constexpr size_t most_digits = 100000;

bool is_ascii(std::string_view text) {
  uint64_t bits = 0;
  for (; text.size() >= sizeof bits; text.remove_prefix(sizeof bits)) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) {
    bits |= static_cast<uint8_t>(byte);
  }
  return (bits & 0x8080808080808080) == 0;
}

} // namespace

PyObject* make_string(std::string_view text, uint32_t field) {
  if (!is_ascii(text)) {
    return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogatepass"));
  }
  const BesideField placement(field);
  PyObject* string = checked(PyUnicode_New(std::ssize(text), 127));
  text.copy(static_cast<char*>(PyUnicode_DATA(string)), text.size());
  return string;
}

PyObject* make_number(std::string_view text, uint32_t field) {
  long long whole = 0;
  const auto [stop, fault] = std::from_chars(text.begin(), text.end(), whole);
  if (stop != text.end()) {
    double real = 0;
    fast_float::from_chars(text.begin(), text.end(), real);
    const BesideField placement(field);
    return checked(PyFloat_FromDouble(real));
  }
  if (fault == std::errc{}) {
    const BesideField placement(field);
    return checked(PyLong_FromLongLong(whole));
  }
  if (text.size() > most_digits) {
    throw std::runtime_error("it holds a whole number of over 100,000 digits; quote that as text");
  }
  return checked(PyLong_FromString(std::string(text).c_str(), nullptr, 10));
}

} // namespace assay::python
