// What it means to tighten a policy. Locks and clients' policies share this one definition.
#pragma once

#include "base/json.hpp"

namespace assay {

// The entry, if there is one, with the `mask.fields` that were added in tightening. No earlier
// `mask.allow` or `mask.show` lifts these.
constexpr std::string_view added_fields_key = "mask.added_fields";

// Whether a lock on `locked` holds `key`: as part of it, or as a way round it.
bool lock_holds(std::string_view locked, std::string_view key);

// The value of a locked key, once a later layer has given it `given`. Throws Error, with only the
// reason, if that could loosen anything. A key that is not known here cannot change at all.
Json narrowed(std::string_view key, const Json& held, const Json& given);

// Makes the present roots the bounds for those of later layers, which then take their place.
void set_as_bounds(Json& roots);

} // namespace assay
