#include "os/library_file.hpp"

#include "base/paths.hpp"
#include "os/system.hpp"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace assay::os {
namespace {

constexpr uint64_t max_section_size = 16U << 20U;

template <typename Record>
bool read_records(const Descriptor& file, uint64_t offset, Record* records, size_t count) {
  const size_t size = count * sizeof(Record);
  return offset <= INT64_MAX - size &&
         read_at(file, offset, reinterpret_cast<char*>(records), size) == size;
}

std::optional<std::string> contents(const Descriptor& file, const Elf64_Shdr& section) {
  if (section.sh_size > max_section_size) {
    return std::nullopt;
  }
  std::string bytes(section.sh_size, '\0');
  return read_records(file, section.sh_offset, bytes.data(), bytes.size()) ? std::optional(bytes)
                                                                           : std::nullopt;
}

struct stat entry_status(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) {
    fail_on(path);
  }
  return status;
}

} // namespace

std::optional<std::string> library_section(const Descriptor& file, std::string_view name) {
  Elf64_Ehdr header{};
  if (!read_records(file, 0, &header, 1) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shstrndx >= header.e_shnum) {
    return std::nullopt;
  }
  std::vector<Elf64_Shdr> sections(header.e_shnum);
  if (!read_records(file, header.e_shoff, sections.data(), sections.size())) {
    return std::nullopt;
  }
  const std::string names = contents(file, sections[header.e_shstrndx]).value_or("");
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_name < names.size() && name == names.c_str() + section.sh_name) {
      return contents(file, section);
    }
  }
  return std::nullopt;
}

std::vector<std::string> exported_symbols(const Descriptor& file) {
  const std::string table = library_section(file, ".dynsym").value_or("");
  const std::string names = library_section(file, ".dynstr").value_or("");
  std::vector<std::string> exported;
  for (size_t offset = 0; offset + sizeof(Elf64_Sym) <= table.size(); offset += sizeof(Elf64_Sym)) {
    Elf64_Sym symbol{};
    std::memcpy(&symbol, &table[offset], sizeof symbol);
    // Symbols of no type are the linker's own marks.
    if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL &&
        ELF64_ST_TYPE(symbol.st_info) != STT_NOTYPE && symbol.st_name < names.size()) {
      exported.emplace_back(names.c_str() + symbol.st_name);
    }
  }
  return exported;
}

std::optional<std::string> opening_for_others(const std::string& path) {
  struct stat entry = entry_status(path);
  if (!S_ISLNK(entry.st_mode) && (entry.st_mode & S_IWOTH) != 0) {
    return path;
  }
  std::string folder = parent_path(path);
  do {
    const struct stat holder = entry_status(folder);
    // The sticky bit guards what is there, and lets anyone add more.
    const bool is_ours = entry.st_uid == 0 || entry.st_uid == geteuid();
    if ((holder.st_mode & S_IWOTH) != 0 && ((holder.st_mode & S_ISVTX) == 0 || !is_ours)) {
      return folder;
    }
    entry = holder;
    folder = parent_path(folder);
    // Whoever can write further up can replace this program too.
  } while (!path_below(folder, install_prefix()));
  return std::nullopt;
}

std::string path_to(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.number());
}

} // namespace assay::os
