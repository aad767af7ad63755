// Reading a file for a filter. Masked values go no further than the worker that does this.
#pragma once

#include "filters/masking.hpp"

namespace assay::filters {

// The type under which any text file is a list of its lines.
constexpr std::string_view lines_type = "txt";

// `asked` if there is a reader for it; if it is empty, the type that the name implies.
std::string file_type_of(const Catalog& catalog, const std::string& path, const std::string& asked,
                         const std::optional<std::string>& as);

struct Document {
  std::string path; // resolved
  std::string type;
  Json options; // the caller's reading options
};

struct ReadRequest {
  Document document;
  std::vector<AliasedValue> aliased;
  os::Descriptor tape;
};

// Empty if the holder has gone.
struct DocumentFacts {
  std::vector<std::string> masked_fields{};
  uint64_t masked_spans = 0;
  std::vector<Json> warnings{};
  std::vector<AliasedValue> aliased{}; // if there are any, the file must be read again with them
};

// The first few, as a result shows them.
std::vector<Json> as_warnings(const std::vector<Finding>& findings);

extern const Job<ReadRequest, DocumentFacts> read_document_job;

} // namespace assay::filters
