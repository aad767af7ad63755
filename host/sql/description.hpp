// What a source's tables look like.
#pragma once

#include "sources/source.hpp"

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::sql {

struct Wanted {
  Json table{}; // null for all
  bool row_counts = false;
  bool types = false; // of a file's columns, for which they must all be read
};

// [{name kind row_count columns[{name type masked not_null default primary_key}] foreign_keys
// reading? error?}]. A table that cannot be read has `error`, and no other suffers for it. Throws
// Error if the source cannot be read, or lacks the table.
Json describe_tables(Host& host, Control& control, const Source& source, const Wanted& wanted);

} // namespace assay::sql
