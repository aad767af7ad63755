#pragma once

namespace assay::test {

// conda-forge has neither Chromium nor QEMU's emulator of single programs.
#ifdef ASSAY_CONDA
constexpr bool has_debian_tools = false;
#else
constexpr bool has_debian_tools = true;
#endif

} // namespace assay::test
