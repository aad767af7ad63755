#pragma once

#include "detect/rules.hpp"

namespace assay::detect {

// As `Detector::judge`.
std::vector<Judgement> judge_columns(const Rules& rules, std::span<const ColumnSample> columns,
                                     std::string_view table);

} // namespace assay::detect
