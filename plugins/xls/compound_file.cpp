#include "xls/compound_file.hpp"

#include <assay/values/ascii.hpp>

namespace assay::xls {
namespace {

namespace header {
constexpr size_t size = 512;
constexpr size_t sector_shift = 30;
constexpr size_t link_sector_count = 44;
constexpr size_t first_directory_sector = 48;
constexpr size_t first_small_link_sector = 60;
constexpr size_t first_list_sector = 68;
constexpr size_t link_sector_list = 76;
} // namespace header

namespace entry {
constexpr size_t size = 128;
constexpr size_t name_size = 64;
constexpr size_t type = 66;
constexpr size_t left = 68;
constexpr size_t right = 72;
constexpr size_t child = 76;
constexpr size_t first_sector = 116;
constexpr size_t stream_size = 120;
constexpr char stream_type = 2;
} // namespace entry

constexpr uint32_t last_sector = 0xFFFFFFFA; // those above it end a chain
constexpr size_t link_size = sizeof(uint32_t);
// Shorter streams are kept in small sectors, within the root's own stream.
constexpr size_t shortest_large_stream = 4096;
constexpr size_t small_sector_size = 64;

uint32_t u32(std::string_view bytes, size_t offset) { return number_at<uint32_t>(bytes, offset); }

bool has_name(std::string_view listed, std::string_view name) {
  if (number_at<uint16_t>(listed, entry::name_size) != 2 * (name.size() + 1)) {
    return false;
  }
  for (size_t index = 0; index < name.size(); ++index) {
    if (values::to_lower(listed[2 * index]) != values::to_lower(name[index]) ||
        listed[2 * index + 1] != 0) {
      return false;
    }
  }
  return true;
}

} // namespace

CompoundFile::CompoundFile(const sdk::Call& call) : call_(call) {
  const std::string_view bytes = call.bytes();
  if (bytes.size() < header::size) {
    throw Damage{"xls.truncated", "the file ends within its header", bytes.size()};
  }
  const auto shift = number_at<uint16_t>(bytes, header::sector_shift);
  if (shift != 9 && shift != 12) {
    throw Damage{"xls.container", "the size of the sectors is not 512 or 4096",
                 header::sector_shift};
  }
  const size_t size = size_t{1} << shift;
  sectors_ = {bytes.substr(std::min(size, bytes.size())), size};
  sectors_.links = read_links();
  directory_ = chain(sectors_, u32(bytes, header::first_directory_sector), to_its_end);
  if (directory_.size() < entry::size) {
    throw Damage{"xls.container", "the directory is empty", header::first_directory_sector};
  }
}

// The header lists the first sectors of links. Each further list ends with the place of the next.
std::string CompoundFile::read_links() const {
  const std::string_view bytes = call_.bytes();
  const uint64_t count = u32(bytes, header::link_sector_count);
  if (count * sectors_.size > bytes.size()) {
    throw Damage{"xls.truncated", "the file is shorter than its header says", bytes.size()};
  }
  std::string links;
  std::string_view list = bytes.substr(0, header::size).substr(header::link_sector_list);
  uint32_t next_list = u32(bytes, header::first_list_sector);
  for (uint64_t index = 0; index < count; ++index) {
    if (list.empty()) {
      list = sector(sectors_, next_list, sectors_.size);
      next_list = u32(list, list.size() - link_size);
      list.remove_suffix(link_size);
    }
    links += sector(sectors_, u32(list, 0), sectors_.size);
    list.remove_prefix(link_size);
  }
  return links;
}

std::string_view CompoundFile::sector(const Sectors& sectors, uint32_t index, size_t needed) const {
  const uint64_t begin = uint64_t{index} * sectors.size;
  if (begin + needed > sectors.bytes.size()) {
    throw Damage{"xls.truncated", "the file ends before a sector that it refers to",
                 call_.bytes().size()};
  }
  return sectors.bytes.substr(begin, needed);
}

std::string CompoundFile::chain(const Sectors& sectors, uint32_t first, uint64_t size) const {
  constexpr size_t sectors_per_heartbeat = 8192;
  std::string bytes;
  bytes.reserve(size == to_its_end ? 0 : std::min<uint64_t>(size, sectors.bytes.size()));
  std::vector<bool> is_used(sectors.links.size() / link_size);
  uint64_t place = 0; // of the last sector that was sound
  for (uint32_t index = first; bytes.size() < size; index = u32(sectors.links, index * link_size)) {
    if (index > last_sector && size == to_its_end) {
      break;
    }
    if (index >= is_used.size() || is_used[index]) {
      throw Damage{"xls.container", "a chain of sectors breaks off or runs in a circle", place};
    }
    is_used[index] = true;
    bytes += sector(sectors, index, std::min<uint64_t>(sectors.size, size - bytes.size()));
    place = &sectors == &sectors_ ? (index + uint64_t{1}) * sectors.size : 0;
    if (index % sectors_per_heartbeat == 0) {
      call_.heartbeat();
    }
  }
  return bytes;
}

std::string CompoundFile::contents(std::string_view listed) const {
  const uint32_t first = u32(listed, entry::first_sector);
  const uint32_t size = u32(listed, entry::stream_size);
  if (size >= shortest_large_stream) {
    return chain(sectors_, first, size);
  }
  const std::string small =
      chain(sectors_, u32(directory_, entry::first_sector), u32(directory_, entry::stream_size));
  return chain({small, small_sector_size,
                chain(sectors_, u32(call_.bytes(), header::first_small_link_sector), to_its_end)},
               first, size);
}

// A folder's entries are a tree of siblings. Those in other folders belong to embedded documents.
std::optional<std::string> CompoundFile::stream(std::string_view name) const {
  std::vector<bool> is_seen(directory_.size() / entry::size);
  for (std::vector<uint32_t> open{u32(directory_, entry::child)}; !open.empty();) {
    const uint32_t index = open.back();
    open.pop_back();
    if (index >= is_seen.size() || is_seen[index]) {
      continue;
    }
    is_seen[index] = true;
    const std::string_view listed =
        std::string_view(directory_).substr(index * entry::size, entry::size);
    if (listed[entry::type] == entry::stream_type && has_name(listed, name)) {
      return contents(listed);
    }
    open.insert(open.end(), {u32(listed, entry::left), u32(listed, entry::right)});
  }
  return std::nullopt;
}

} // namespace assay::xls
