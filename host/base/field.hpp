#pragma once

#include "base/json.hpp"

#include <optional>

namespace assay {

// The type and bounds of a named value: a tool's argument, a flag or a policy key.
struct Field {
  enum class Type : uint8_t {
    string,
    integer,
    number,
    boolean,
    strings,
    array,
    object,
    schema,
    any
  };

  std::string name;
  Type type = Type::string;
  std::string description{};
  bool required = false;
  Json fallback{};
  std::optional<int64_t> minimum{};
  std::optional<int64_t> maximum{}; // of a number, or of a string's length
  std::vector<std::string> choices{};

  // A value that came as text (a flag, a variable, an over-eager client) in this field's type. Text
  // that does not convert stays text, for `fault` to explain.
  Json from_text(const std::string& text) const;
  // What is wrong with `value`, such as "must be at least 1", or nothing.
  std::optional<std::string> fault(const Json& value) const;
  Json json_schema() const;
};

} // namespace assay
