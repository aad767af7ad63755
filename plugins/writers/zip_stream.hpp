// Writes a ZIP archive front to back. libzip and libxlsxwriter need a file to seek in, which a
// plugin cannot have.
#pragma once

#include <assay/writer.hpp>

#include <memory>

struct isal_zstream;

namespace assay::writers {

class ZipStream {
public:
  // Without ZIP64, no member and no archive may be larger.
  static constexpr uint64_t largest = UINT32_MAX - (uint64_t{1} << 28U);

  explicit ZipStream(sdk::Output& output);
  ~ZipStream();

  void begin_member(std::string_view name);
  void append(std::string_view bytes) { pack(bytes, false); }
  void end_member();
  // Of the member in hand, before packing.
  uint64_t member_size() const { return size_; }

  void add_member(std::string_view name, std::string_view bytes);
  void finish();

private:
  void pack(std::string_view bytes, bool is_last);

  sdk::Output& output_;
  std::unique_ptr<isal_zstream> stream_;
  std::vector<uint8_t> workspace_;
  std::string buffer_;
  std::string directory_;
  uint16_t members_ = 0;

  std::string name_;
  uint64_t header_at_ = 0;
  uint64_t data_at_ = 0;
  uint64_t size_ = 0;
  uint32_t crc_ = 0;
};

} // namespace assay::writers
