// The file system within a file that holds old Office documents, as [MS-CFB] describes it.
#pragma once

#include "xls/damage.hpp"

#include <vector>

namespace assay::xls {

constexpr std::string_view compound_signature = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

// Throws Damage.
class CompoundFile {
public:
  explicit CompoundFile(const sdk::Call& call);

  // The top-level stream with this ASCII name, in any letter case.
  std::optional<std::string> stream(std::string_view name) const;

private:
  // Equal sectors of some bytes, and the table that links each to the next of its stream.
  struct Sectors {
    std::string_view bytes;
    size_t size = 0;
    std::string links{};
  };
  static constexpr uint64_t to_its_end = UINT64_MAX;

  std::string read_links() const;
  std::string_view sector(const Sectors& sectors, uint32_t index, size_t needed) const;
  std::string chain(const Sectors& sectors, uint32_t first, uint64_t size) const;
  std::string contents(std::string_view listed) const;

  sdk::Call call_;
  Sectors sectors_;
  std::string directory_;
};

} // namespace assay::xls
