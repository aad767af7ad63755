// Offsets are those of PKWARE's APPNOTE.TXT, section 4.3.
#include "archive/layout.hpp"

#include "archive/little_endian.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::archive {
namespace {

constexpr std::string_view local_signature = "PK\3\4";
constexpr std::string_view entry_signature = "PK\1\2";
constexpr std::string_view end_signature = "PK\5\6";
constexpr std::string_view end64_signature = "PK\6\6";
constexpr std::string_view locator_signature = "PK\6\7";
constexpr std::string_view descriptor_signature = "PK\7\10";
constexpr uint64_t local_size = 30;
constexpr uint64_t entry_size = 46;
constexpr uint64_t end_size = 22;
constexpr uint64_t end64_size = 56;
constexpr uint64_t locator_size = 20;
constexpr uint64_t longest_comment = 0xFFFF;
constexpr uint64_t see_zip64 = 0xFFFFFFFF;
constexpr uint64_t has_descriptor = 8;

bool has_at(std::string_view bytes, uint64_t offset, std::string_view signature) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(signature);
}

struct EndRecord {
  uint64_t stub = 0; // bytes in front that the archive's offsets do not count
  uint64_t directory_offset = 0;
  uint64_t directory_size = 0;
  uint64_t end = 0;
  bool split = false;
};

std::optional<EndRecord> end_record_at(std::string_view bytes, uint64_t at) {
  EndRecord record{.directory_offset = little_endian(bytes, at + 16, 4),
                   .directory_size = little_endian(bytes, at + 12, 4),
                   .end = at + end_size + little_endian(bytes, at + 20, 2),
                   .split = little_endian(bytes, at + 4, 2) != 0};
  uint64_t directory_end = at;
  if (at >= locator_size + end64_size && has_at(bytes, at - locator_size, locator_signature)) {
    const uint64_t stated = little_endian(bytes, at - locator_size + 8, 8);
    directory_end =
        has_at(bytes, stated, end64_signature) ? stated : at - locator_size - end64_size;
    record.split = little_endian(bytes, directory_end + 16, 4) != 0;
    record.directory_size = little_endian(bytes, directory_end + 40, 8);
    record.directory_offset = little_endian(bytes, directory_end + 48, 8);
  }
  if (record.end > bytes.size() || directory_end > at) {
    return std::nullopt;
  }
  if (record.split) {
    return record.end == bytes.size() ? std::optional(record) : std::nullopt;
  }
  if (record.directory_size > directory_end ||
      record.directory_offset > directory_end - record.directory_size) {
    return std::nullopt;
  }
  const uint64_t slack = directory_end - record.directory_size - record.directory_offset;
  for (const uint64_t stub : {slack, uint64_t{0}}) {
    if (record.directory_size == 0 ||
        has_at(bytes, stub + record.directory_offset, entry_signature)) {
      record.stub = stub;
      return record;
    }
  }
  return std::nullopt;
}

std::optional<EndRecord> find_end_record(std::string_view bytes) {
  const uint64_t lowest = bytes.size() - std::min(bytes.size(), end_size + longest_comment);
  for (uint64_t end = bytes.size(); end >= lowest + end_size; --end) {
    if (has_at(bytes, end - end_size, end_signature)) {
      if (const auto record = end_record_at(bytes, end - end_size)) {
        return record;
      }
    }
  }
  return std::nullopt;
}

void report_no_directory(const sdk::Call& call) {
  if (call.bytes().empty()) {
    call.error({.code = "zip.empty", .message = "the file is empty", .help = restore_help});
  } else if (call.bytes().starts_with(local_signature)) {
    call.error({.code = "zip.truncated",
                .message = "the directory that ends a ZIP archive is missing or damaged, as when "
                           "a file is cut short",
                .help = restore_help});
  } else {
    call.error({.code = "zip.not-zip",
                .message = "the file neither starts nor ends like a ZIP archive",
                .help = "check that the extension is right, and that the download was complete"});
  }
}

struct Entry {
  std::string_view name;
  uint64_t method;
  uint64_t crc;
  uint64_t packed_size;
  uint64_t size;
  uint64_t offset;
};

void apply_zip64(Entry& entry, std::string_view extra) {
  uint64_t at = 0;
  while (at < extra.size() && little_endian(extra, at, 2) != 1) {
    at += 4 + little_endian(extra, at + 2, 2);
  }
  at += 4;
  for (uint64_t* field : {&entry.size, &entry.packed_size, &entry.offset}) {
    if (*field == see_zip64 && at + 8 <= extra.size()) {
      *field = little_endian(extra, at, 8);
      at += 8;
    }
  }
}

// Some writers use another code page or separator in the local header.
bool same_name(std::string_view left, std::string_view right) {
  const auto is_ascii = [](std::string_view name) {
    return std::all_of(name.begin(), name.end(), [](char byte) { return (byte & 0x80) == 0; });
  };
  const auto plain = [](char byte) { return byte == '\\' ? '/' : byte; };
  return left == right || (!is_ascii(left) && !is_ascii(right)) ||
         std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](char one, char other) { return plain(one) == plain(other); });
}

// Programs that read an archive from its start trust these copies instead of the directory.
bool copies_agree(std::string_view local, std::string_view after, const Entry& entry) {
  if (little_endian(local, 8, 2) != entry.method ||
      !same_name(local.substr(local_size, little_endian(local, 26, 2)), entry.name)) {
    return false;
  }
  if ((little_endian(local, 6, 2) & has_descriptor) != 0) {
    return !after.starts_with(descriptor_signature) || little_endian(after, 4, 4) == entry.crc;
  }
  const auto agrees = [&](uint64_t at, uint64_t expected) {
    const uint64_t found = little_endian(local, at, 4);
    return found == expected || found == see_zip64 || found == 0;
  };
  return agrees(14, entry.crc) && agrees(18, entry.packed_size) && agrees(22, entry.size);
}

Placement place(std::string_view archive, const Entry& entry) {
  if (!has_at(archive, entry.offset, local_signature)) {
    return {.fault = "the member's header is not where the directory says"};
  }
  const std::string_view local = archive.substr(entry.offset);
  const uint64_t header = local_size + little_endian(local, 26, 2) + little_endian(local, 28, 2);
  if (header > local.size() || entry.packed_size > local.size() - header) {
    return {.fault = "the member runs past the end of the archive"};
  }
  if (!copies_agree(local, local.substr(header + entry.packed_size), entry)) {
    return {.fault = "the member's header and the directory disagree on its name, method, size or "
                     "CRC"};
  }
  return {entry.offset, entry.offset + header + entry.packed_size,
          local.substr(header, entry.packed_size)};
}

bool place_members(const sdk::Call& call, std::string_view directory, Layout& layout) {
  const uint64_t max_entries = call.count_setting("max_entries");
  while (!directory.empty()) {
    const uint64_t name_size = little_endian(directory, 28, 2);
    const uint64_t extra_size = little_endian(directory, 30, 2);
    const uint64_t size = entry_size + name_size + extra_size + little_endian(directory, 32, 2);
    if (!directory.starts_with(entry_signature) || size > directory.size()) {
      report_bad_directory(call);
      return false;
    }
    if (layout.members.size() == max_entries) {
      call.unchecked({.code = "zip.entry-limit",
                      .message = fmt::format("the archive has more than {} members", max_entries),
                      .help = "raise max_entries for this plugin in the policy"});
      return false;
    }
    Entry entry{directory.substr(entry_size, name_size), little_endian(directory, 10, 2),
                little_endian(directory, 16, 4),         little_endian(directory, 20, 4),
                little_endian(directory, 24, 4),         little_endian(directory, 42, 4)};
    apply_zip64(entry, directory.substr(entry_size + name_size, extra_size));
    layout.members.push_back(place(layout.archive, entry));
    directory.remove_prefix(size);
    call.heartbeat();
  }
  return true;
}

} // namespace

void report_bad_directory(const sdk::Call& call) {
  call.error({.code = "zip.directory",
              .message = "the archive's directory of members is damaged",
              .help = restore_help});
}

std::optional<Layout> read_layout(const sdk::Call& call) {
  const std::string_view bytes = call.bytes();
  const auto record = find_end_record(bytes);
  if (record ? record->split : bytes.starts_with(descriptor_signature)) {
    call.unchecked({.code = "zip.split",
                    .message = "the file is one part of a split archive",
                    .help = "join the parts (zip -s 0 FILE --out WHOLE.zip) and check the result"});
    return std::nullopt;
  }
  // A cut-off archive can end in the directory of another that it stores.
  if (!record || (record->stub > 0 && bytes.starts_with(local_signature))) {
    report_no_directory(call);
    return std::nullopt;
  }
  if (const uint64_t trailing = bytes.size() - record->end; trailing > 0) {
    const bool may_be_inner = bytes.substr(0, record->stub).find(local_signature) != bytes.npos;
    call.report(may_be_inner ? ASSAY_SEVERITY_UNCHECKED : ASSAY_SEVERITY_WARNING,
                {.code = "zip.trailing-bytes",
                 .message = fmt::format("{} bytes follow the end of the archive", trailing),
                 .help = "they may be padding or a signature; if none is expected, compare the "
                         "file with its source"});
  }
  Layout layout{bytes.substr(record->stub, record->end - record->stub), record->directory_offset};
  if (!place_members(call, layout.archive.substr(record->directory_offset, record->directory_size),
                     layout)) {
    return std::nullopt;
  }
  return layout;
}

} // namespace assay::archive
