// Saving a statement's result as a file, through a writer plugin. Host side.
#pragma once

#include "sql/query.hpp"

namespace assay::exporting {

struct Destination {
  std::string path; // as the Gate resolved it; its extension picks the writer
  bool overwrite = false;
  bool is_exact = false; // see ASSAY_WRITE_EXACT
};

struct Export {
  sql::Answer answer;
  std::string path;
  std::string format;
  uint64_t bytes = 0;
  bool has_overwritten = false;
  std::vector<tables::Warning> warnings{}; // about the writing

  Json to_json(const Host& host) const;
};

// The file appears whole or not at all. Throws Error.
Export export_query(Host& host, Control& control, const sql::Query& query,
                    const Destination& destination);

// The names made unique, even with letter case ignored, by _2, _3...
std::vector<std::string> unique_names(std::vector<std::string> names);

} // namespace assay::exporting
