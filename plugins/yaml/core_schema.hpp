// What a scalar means by the core schema of YAML 1.2.
#pragma once

#include "yaml/parser.hpp"

#include <assay/reader.h>

namespace assay::yaml {

struct Value {
  uint32_t kind = ASSAY_EVENT_STRING;
  std::string_view text{}; // as reader.h asks: the event's own, static, or in `scratch`
  bool lost_zeros = false; // a whole number written with leading zeros
  bool lost_tag = false;
};

// Throws YamlError for a number too long to convert.
Value resolve(const Event& scalar, std::string& scratch);

// Whether a list or mapping means no more with this tag than without.
bool is_plain_collection_tag(std::string_view tag);

} // namespace assay::yaml
