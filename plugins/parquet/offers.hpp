#pragma once

#include <assay/plugin.hpp>

namespace assay::parquet {

sdk::Offer validator_offer();
sdk::Offer source_offer();
sdk::Offer writer_offer();

} // namespace assay::parquet
