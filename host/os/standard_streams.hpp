#pragma once

namespace assay::os {

// Points any standard stream that is closed at nothing, so that no file opened later takes its
// number and is read or written in its place.
void reserve_standard_streams();

} // namespace assay::os
