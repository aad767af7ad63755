// Plain words for validation errors, which come as JSON in Ajv's shape.
#pragma once

#include "base/json.hpp"

namespace assay::schema {

// What to do about one error.
std::string suggestion_for(const Json& error);

// [{path, error, explanation, suggestion}], in order.
Json explain_errors(const Json::Array& errors);

} // namespace assay::schema
