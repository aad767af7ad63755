#include "archive/archive.hpp"

#include "archive/layout.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>

namespace assay::archive {
namespace {

using namespace std::string_view_literals;

// Office wraps a document with a password in an OLE container, as a stream of this name.
bool is_encrypted_office_file(std::string_view bytes) {
  return bytes.starts_with("\xD0\xCF\x11\xE0") &&
         bytes.find("E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0"sv) != bytes.npos;
}

zip_t* open_library(std::string_view bytes) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip_t* library = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
  const bool out_of_memory = zip_error_code_zip(&error) == ZIP_ER_MEMORY;
  zip_error_fini(&error);
  if (library == nullptr) {
    zip_source_free(source);
    if (out_of_memory) {
      throw std::bad_alloc();
    }
  }
  return library;
}

bool list_members(zip_t* library, const Layout& layout, std::vector<Member>& members) {
  if (library == nullptr ||
      static_cast<uint64_t>(zip_get_num_entries(library, 0)) != layout.members.size()) {
    return false;
  }
  members.reserve(layout.members.size());
  for (const Placement& placement : layout.members) {
    zip_stat_t entry;
    if (zip_stat_index(library, members.size(), 0, &entry) != 0) {
      return false;
    }
    const auto first = static_cast<uint64_t>(zip_name_locate(library, entry.name, 0));
    members.push_back({entry.name, entry.size, placement.packed, entry.crc, entry.comp_method,
                       entry.encryption_method != ZIP_EM_NONE, first < entry.index,
                       placement.fault});
  }
  return true;
}

// The index of a member that shares bytes with another or with the directory.
std::optional<size_t> find_overlap(const Layout& layout) {
  std::vector<const Placement*> order;
  for (const Placement& placement : layout.members) {
    if (placement.fault.empty()) {
      order.push_back(&placement);
    }
  }
  std::stable_sort(order.begin(), order.end(), [](const Placement* left, const Placement* right) {
    return left->begin < right->begin;
  });
  uint64_t taken = 0;
  for (const Placement* placement : order) {
    if (placement->begin < taken || placement->end > layout.directory_begin) {
      return placement - layout.members.data();
    }
    taken = placement->end;
  }
  return std::nullopt;
}

} // namespace

std::unique_ptr<Archive> Archive::open(const sdk::Call& call) {
  if (is_encrypted_office_file(call.bytes())) {
    call.unchecked({.code = "zip.encrypted",
                    .message = "the document is encrypted",
                    .help = "save a copy without a password, and use that"});
    return nullptr;
  }
  const auto layout = read_layout(call);
  if (!layout) {
    return nullptr;
  }
  std::unique_ptr<Archive> archive(new Archive(call));
  archive->library_ = open_library(layout->archive);
  if (!list_members(archive->library_, *layout, archive->members_)) {
    report_bad_directory(call);
    return nullptr;
  }
  if (const auto overlap = find_overlap(*layout)) {
    call.error({.code = "zip.overlap",
                .message = "the member shares its bytes with another part of the archive",
                .help = "do not unpack the file: it is damaged, or built to fill the disk",
                .member = archive->members_[*overlap].name});
    return nullptr;
  }
  uint64_t& total = archive->expanded_size_;
  for (const Member& member : archive->members_) {
    total += member.fault.empty() ? std::min(member.size, UINT64_MAX - total) : 0;
  }
  if (const uint64_t limit = expansion_limit(call); total > limit) {
    call.unchecked({.code = "zip.expansion-limit",
                    .message = fmt::format("the archive unpacks to {} bytes, past the limit of {}",
                                           total, limit),
                    .help = expansion_help});
    return nullptr;
  }
  return archive;
}

Archive::~Archive() { zip_discard(library_); }

const Member* Archive::find(std::string_view name) const {
  const std::string terminated(name);
  const std::lock_guard lock(library_mutex_);
  for (const zip_flags_t flags : {0U, ZIP_FL_NOCASE}) {
    if (const auto index = zip_name_locate(library_, terminated.c_str(), flags); index >= 0) {
      return &members_[index];
    }
  }
  return nullptr;
}

bool Archive::unpack(const Member& member,
                     const std::function<void(std::string_view)>& write) const {
  MemberReader reader(*this, member);
  const std::span<char> buffer = scratch_buffer();
  while (!reader.done()) {
    write({buffer.data(), reader.read(buffer)});
  }
  return !reader.failed();
}

std::optional<std::string> Archive::read(const Member& member) const {
  std::string bytes;
  const bool is_whole = unpack(member, [&](std::string_view piece) { bytes += piece; });
  return is_whole ? std::optional(std::move(bytes)) : std::nullopt;
}

bool Archive::verify(const Member& member) const {
  return unpack(member, [](std::string_view) {});
}

} // namespace assay::archive
