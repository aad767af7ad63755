#include "archive/archive.hpp"

#include <assay/container.hpp>

#include <algorithm>

namespace assay {
namespace {

// Below this many unpacked bytes, starting a thread costs more than it saves.
constexpr uint64_t smallest_parallel = uint64_t{2} << 20U;

void offer_members(const sdk::Call& call, const archive::Archive& archive,
                   const sdk::OfferMember& offer) {
  const auto offer_one = [&](const archive::Member& member) {
    offer(member.name, [&](const sdk::Write& write) { return archive.unpack(member, write); });
  };
  std::vector<const archive::Member*> order;
  for (const archive::Member& member : archive.members()) {
    order.push_back(&member);
  }
  if (archive.expanded_size() < smallest_parallel) {
    for (const archive::Member* member : order) {
      offer_one(*member);
    }
    return;
  }
  // Large members first, so that the lanes finish together. The rest keep the order on disk.
  std::stable_partition(order.begin(), order.end(), [&](const archive::Member* member) {
    return member->size > archive.expanded_size() / (uint64_t{16} * call.lanes());
  });
  call.parallel(order.size(), [&](uint64_t index, uint32_t) { offer_one(*order[index]); });
}

void visit(const sdk::Call& call, const sdk::OfferMember& offer) {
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
  offer_members(call, *archive, offer);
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
archive_extensions = [".zip"]
signatures = ["504b0304", "504b0506"]
accepts = ["ole"]
offers = ["validator", "container"]
proves = "Every member unpacks to its declared size and CRC-32; in a .zip, data files are judged too."
advice = "Download or restore the archive again; members that no finding names may still unpack."
)" ASSAY_ARCHIVE_SETTINGS);

ASSAY_OFFERS(assay::sdk::validator<assay::sdk::unpack_all<assay::visit>>("zip"),
             assay::sdk::container<assay::visit>("zip"))
