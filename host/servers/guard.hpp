// Whether a caller's statement, or a view, may be read on a server, by the server's own account.
#pragma once

#include "tables/outline.hpp"
#include "workers/job.hpp"

namespace assay::servers {

// What a statement reads.
struct Examined {
  std::vector<std::string> tables{};
  // Why it may not be shown what it reads, as a sentence. Empty if nothing in that is masked.
  std::string masked{};
  // It reads text that was found to hold nothing personal, which later rows might.
  bool trusts_a_search = false;
};

// Takes the statement. Refuses a write, a table that is not granted, and whatever hides what it
// reads.
extern const Job<std::string, Examined> examine_job;

// Takes a table's name and kind, and adds its columns. A view gets the masks of the columns that it
// passes on, and is refused if it may make any other use of a masked one. So is a table with heirs.
extern const Job<tables::TableOutline, tables::TableOutline> outline_job;

} // namespace assay::servers
