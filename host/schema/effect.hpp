// What a schema says that tests nothing, though its author probably meant it to.
#pragma once

#include "loader/findings.hpp"
#include "schema/schema.hpp"

namespace assay::schema {

// A warning for each key of `object` that is one slip of the hand from a `known` one that it lacks.
// `place` goes before the key.
std::vector<std::string> misspelled_keys(const Json& object, const std::vector<std::string>& known,
                                         std::string_view place);
// The same for a JSON Schema's keywords, with those that need another beside them.
std::vector<std::string> idle_keywords(const Json& schema, const std::string& place);

// Nothing if some document can fail it.
std::optional<std::string> why_it_tests_nothing(const Schema& schema);

// Reports a schema that can fail no document of these `kinds` and this format's `details`.
void report_idle_schema(const Node& root, uint8_t kinds, const Json& details, Findings& findings);

} // namespace assay::schema
