#include "schema/drafts.hpp"

#include "base/error.hpp"
#include "schema/characters.hpp"

#include <array>

namespace assay::schema {
namespace {

struct DraftEntry {
  std::string_view name;
  std::string_view uri;
  std::string_view meta_schema;
};

// The build makes these string literals from the files of Debian's python3-jsonschema.
constexpr std::array<DraftEntry, 5> drafts{{
    {
        "draft-04",
        "http://json-schema.org/draft-04/schema",
#include "meta_schemas/draft4.inc"
    },
    {
        "draft-06",
        "http://json-schema.org/draft-06/schema",
#include "meta_schemas/draft6.inc"
    },
    {
        "draft-07",
        "http://json-schema.org/draft-07/schema",
#include "meta_schemas/draft7.inc"
    },
    {
        "2019-09",
        "https://json-schema.org/draft/2019-09/schema",
#include "meta_schemas/draft2019-09.inc"
    },
    {
        "2020-12",
        "https://json-schema.org/draft/2020-12/schema",
#include "meta_schemas/draft2020-12.inc"
    },
}};
constexpr std::string_view vocabulary_schemas =
#include "meta_schemas/vocabularies.inc"
    ;

const DraftEntry& entry(Draft draft) { return drafts.at(static_cast<size_t>(draft)); }

std::string_view bare(std::string_view uri) {
  uri.remove_suffix(uri.ends_with('#') ? 1 : 0);
  return take(uri, "http://") || take(uri, "https://") ? uri : "";
}

Json meta_schema(Draft draft) {
  Json schema = Json::parse(entry(draft).meta_schema);
  if (draft == Draft::v4) {
    // Debian's copy departs from the published one in these four keywords.
    Json& properties = schema.slot("properties");
    properties.slot("enum").update(Json::object({{"minItems", 1}, {"uniqueItems", true}}));
    properties.slot("id").erase("format");
    properties.slot("$schema").erase("format");
  }
  return schema;
}

} // namespace

std::optional<Draft> draft_named(std::string_view uri) {
  for (size_t index = 0; index < drafts.size(); ++index) {
    if (bare(uri) == bare(drafts.at(index).uri)) {
      return static_cast<Draft>(index);
    }
  }
  return bare(uri) == "json-schema.org/schema" ? std::optional(Draft::v7) : std::nullopt;
}

std::string_view meta_schema_uri(Draft draft) { return entry(draft).uri; }
std::string_view draft_name(Draft draft) { return entry(draft).name; }

std::optional<Json> built_in_schema(std::string_view uri) {
  if (const auto draft = draft_named(uri)) {
    return meta_schema(*draft);
  }
  if (!uri.starts_with("https://json-schema.org/draft/")) {
    return std::nullopt;
  }
  static const Json vocabularies = Json::parse(vocabulary_schemas);
  if (uri == "https://json-schema.org/draft/2020-12/meta/format-assertion") {
    // Debian lacks this one, which asks the same of a schema as its twin.
    Json schema = vocabularies["https://json-schema.org/draft/2020-12/meta/format-annotation"];
    schema.set("$id", uri);
    schema.set(
        "$vocabulary",
        Json::object({{"https://json-schema.org/draft/2020-12/vocab/format-assertion", true}}));
    return schema;
  }
  const Json* schema = vocabularies.find(uri);
  return schema != nullptr ? std::optional(*schema) : std::nullopt;
}

void Dialect::restrict_to(const Json& vocabularies) {
  applicators = unevaluated = validation = asserts_formats = false;
  const std::string prefix =
      fmt::format("https://json-schema.org/draft/{}/vocab/", draft_name(draft));
  for (const auto& [uri, required] : vocabularies.members()) {
    std::string_view name = uri;
    name = take(name, prefix) ? name : "";
    if (name == "applicator") {
      applicators = true;
      unevaluated = unevaluated || draft == Draft::v2019;
    } else if (name == "unevaluated") {
      unevaluated = true;
    } else if (name == "validation") {
      validation = true;
    } else if (name == "format-assertion" || name == "format") {
      asserts_formats = name != "format" || required.is_true();
    } else if (required.is_true() && name != "core" && name != "meta-data" && name != "content" &&
               name != "format-annotation") {
      fail("the meta-schema {} requires the vocabulary {}, which Assay does not know",
           custom_meta_schema, uri);
    }
  }
}

} // namespace assay::schema
