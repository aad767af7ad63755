// Comparing tables by their typed values. Columns go by name, and masked ones play no part.
// Both results have `hides_keys` if a cell holds JSON with a masked value, which plays none either.
#pragma once

#include "tables/cache.hpp"

namespace assay {

class Runner;

// {cells row_set}: digests of the rows in their order, and in any order.
Json digest_rows(const Runner& runner, const tables::LoadedTable& table);

// {added removed changed reordered key? changed_columns{name: rows}}, over the shared columns.
Json compare_rows(Host& host, Control& control, const tables::LoadedTable& before,
                  const tables::LoadedTable& after);

} // namespace assay
