// Masks change what the owner's checks show, and never their verdict. They do change how a file is
// read, and refuse some readings, so the verdict comes from workers that have no masks.
#pragma once

#include "check/file_result.hpp"

namespace assay {

class Host;

// `host` itself if it masks nothing, or serves a client, who may not learn from masked values.
Host& unmasked_host(Host& host);

// The verdict of `judged`, in the words of `masked` if that came to the same one, and else in none
// that could quote the file.
FileResult fit_to_show(FileResult judged, FileResult masked);

} // namespace assay
