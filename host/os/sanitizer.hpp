// What differs in a build with sanitizers. Nothing at run time can turn it on.
#pragma once

namespace assay::os {

#ifdef ASSAY_SANITIZED
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

// The descriptor that reports go to, as a sandbox can open no file. Above those that a fork closes.
constexpr int sanitizer_log = 200;

} // namespace assay::os
