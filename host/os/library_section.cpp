#include "os/library_section.hpp"

#include "os/file.hpp"

#include <elf.h>

#include <cstring>

namespace assay::os {
namespace {

constexpr uint64_t max_section_size = 1U << 20U;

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

} // namespace

std::optional<std::string> library_section(const std::string& path, std::string_view name) {
  const Descriptor file = open_regular(path).descriptor;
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

} // namespace assay::os
