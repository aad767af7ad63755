// Reasons to doubt a table that no contract describes.
#pragma once

#include "loader/findings.hpp"
#include "tables/cache.hpp"

namespace assay {

// Warnings that hold no value of the table. `shown` has the names to call its columns by.
std::vector<Finding> examine_table(Host& host, Control& control, const tables::TableRequest& wanted,
                                   const tables::TableOutline& outline,
                                   const tables::TableOutline& shown);

} // namespace assay
