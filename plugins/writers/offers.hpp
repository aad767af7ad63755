#pragma once

#include <assay/plugin.hpp>

namespace assay::writers {

sdk::Offer csv_offer();
sdk::Offer tsv_offer();
sdk::Offer json_offer();
sdk::Offer json_lines_offer();
sdk::Offer markdown_offer();
sdk::Offer html_offer();
sdk::Offer xlsx_offer();

} // namespace assay::writers
