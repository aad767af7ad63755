#pragma once

#include "loader/plugin_call.hpp"

#include <assay/repair.h>

#include <functional>

namespace assay {

// Runs a repair strategy. `write` gets the repaired text in pieces: the host takes every byte
// outside the edits straight from the input, so no plugin can change one. `note` gets each edit
// just before its replacement is written. False if the input is beyond repair: the findings say
// why.
bool apply_edits(const Catalog& catalog, const Offering& strategy, PluginCall& call,
                 const std::function<void(std::string_view)>& write,
                 const std::function<void(const assay_edit&)>& note);

} // namespace assay
