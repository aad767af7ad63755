// Formats that Assay recognises but cannot judge, so that one under a wrong name is noticed.
// No signature here can be the start of an ordinary text file.
#include <assay/plugin.hpp>

ASSAY_MANIFEST(R"(
name = "signatures"
description = "Recognises common binary formats that have no validator"
codes = []

[formats]
png.signatures = ["89504e470d0a1a0a"]
jpeg.signatures = ["ffd8ff"]
pdf.signatures = ["255044462d312e", "255044462d322e"]
tiff.signatures = ["49492a00", "4d4d002a"]
ole.signatures = ["d0cf11e0a1b11ae1"]
elf.signatures = ["7f454c46"]
7z.signatures = ["377abcaf271c"]
rar.signatures = ["526172211a07"]
)");

ASSAY_OFFERS()
