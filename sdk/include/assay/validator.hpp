#pragma once

#include <assay/plugin.hpp>
#include <assay/validator.h>

namespace assay::sdk {

template <void (*Validate)(const Call&)> Offer validator(std::string_view format) {
  static constexpr assay_validator table{sizeof table, [](const assay_call* call) {
                                           return guarded(call, [&] { Validate(Call(call)); });
                                         }};
  return {ASSAY_VALIDATOR_ID, format, &table};
}

} // namespace assay::sdk
