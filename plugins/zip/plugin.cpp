#include "archive/archive.hpp"

#include <assay/validator.hpp>

#include <algorithm>

namespace assay {
namespace {

// Below this many unpacked bytes, starting a thread costs more than it saves.
constexpr uint64_t smallest_parallel = uint64_t{2} << 20U;

void verify_members(const sdk::Call& call, const archive::Archive& archive) {
  std::vector<const archive::Member*> order;
  for (const archive::Member& member : archive.members()) {
    order.push_back(&member);
  }
  if (archive.expanded_size() < smallest_parallel) {
    for (const archive::Member* member : order) {
      archive.verify(*member);
    }
    return;
  }
  // Large members first, so that the lanes finish together. The rest keep the order on disk.
  std::stable_partition(order.begin(), order.end(), [&](const archive::Member* member) {
    return member->size > archive.expanded_size() / (uint64_t{16} * call.lanes());
  });
  call.parallel(order.size(), [&](uint64_t index, uint32_t) { archive.verify(*order[index]); });
}

void validate(const sdk::Call& call) {
  const auto archive = archive::Archive::open(call);
  if (!archive) {
    return;
  }
  call.fact("entries", archive->members().size());
  call.fact("uncompressed_bytes", archive->expanded_size());
  for (const archive::Member& member : archive->members()) {
    if (member.repeated) {
      call.warning({.code = "zip.duplicate-name",
                    .message = "an earlier member has the same name",
                    .help = "programs differ in which one they use; pack the archive again with "
                            "only one",
                    .member = member.name});
    }
  }
  verify_members(call, *archive);
}

} // namespace
} // namespace assay

ASSAY_MANIFEST(R"(
name = "zip"
description = "Checks ZIP archives and the formats built on them"
codes = ["zip.crc", "zip.data", "zip.directory", "zip.duplicate-name", "zip.empty", "zip.encrypted",
         "zip.entry-limit", "zip.expansion-limit", "zip.header", "zip.not-zip", "zip.overlap",
         "zip.size", "zip.split", "zip.trailing-bytes", "zip.truncated", "zip.unsupported-method"]

[formats.zip]
extensions = [".zip", ".jar", ".war", ".whl", ".docx", ".docm", ".pptx", ".pptm", ".odt",
              ".odp", ".epub", ".nupkg", ".vsix", ".xpi", ".kmz", ".npz"]
signatures = ["504b0304", "504b0506"]
accepts = ["ole"]
offers = ["validator"]
proves = "Every member unpacks to its declared size and CRC-32; what the members hold is not judged."
advice = "Download or restore the archive again; members that no finding names may still unpack."
)" ASSAY_ARCHIVE_SETTINGS);

ASSAY_OFFERS(assay::sdk::validator<assay::validate>("zip"))
