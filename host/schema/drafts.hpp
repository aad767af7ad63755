#pragma once

#include "base/json.hpp"

#include <optional>

namespace assay::schema {

enum class Draft : uint8_t { v4, v6, v7, v2019, v2020 };

// The draft whose meta-schema has this URI, however its scheme and ending are spelled.
std::optional<Draft> draft_named(std::string_view uri);
std::string_view meta_schema_uri(Draft draft);
// Such as "draft-07".
std::string_view draft_name(Draft draft);

// A meta-schema or vocabulary schema of the five drafts.
std::optional<Json> built_in_schema(std::string_view uri);

// Which keywords count in one schema resource.
struct Dialect {
  Draft draft = Draft::v7;
  bool applicators = true;
  bool unevaluated = true;
  bool validation = true;
  bool asserts_formats = false;
  std::string custom_meta_schema{}; // empty for a draft's own

  // Narrows this dialect to the `$vocabulary` of a meta-schema. Throws Error.
  void restrict_to(const Json& vocabularies);
};

} // namespace assay::schema
