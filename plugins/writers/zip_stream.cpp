#include "writers/zip_stream.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

namespace assay::writers {
namespace {

template <typename... Numbers> std::string little_endian(Numbers... numbers) {
  std::string bytes;
  (bytes.append(sdk::bytes_of(numbers)), ...);
  return bytes;
}

// What a member's two headers share: version 2.0, sizes after the data, deflate, and 1 January
// 1980.
std::string member_facts() {
  return little_endian<uint16_t, uint16_t, uint16_t, uint16_t, uint16_t>(20, 8, 8, 0, 0x21);
}

} // namespace

ZipStream::ZipStream(sdk::Output& output)
    : output_(output), stream_(std::make_unique<isal_zstream>()), workspace_(ISAL_DEF_LVL1_DEFAULT),
      buffer_(size_t{256} << 10U, '\0') {}

ZipStream::~ZipStream() = default;

void ZipStream::begin_member(std::string_view name) {
  name_ = name;
  header_at_ = output_.size();
  output_.put("PK\3\4" + member_facts() + std::string(12, '\0') +
              little_endian<uint16_t, uint16_t>(name.size(), 0) + name_);
  data_at_ = output_.size();
  size_ = 0;
  crc_ = 0;
  isal_deflate_init(stream_.get());
  stream_->level = 1;
  stream_->level_buf = workspace_.data();
  stream_->level_buf_size = workspace_.size();
}

void ZipStream::pack(std::string_view bytes, bool is_last) {
  stream_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
  stream_->avail_in = bytes.size();
  stream_->end_of_stream = is_last ? 1 : 0;
  size_ += bytes.size();
  crc_ = crc32_gzip_refl(crc_, stream_->next_in, bytes.size());
  while (stream_->avail_in > 0 || (is_last && stream_->internal_state.state != ZSTATE_END)) {
    stream_->next_out = reinterpret_cast<uint8_t*>(buffer_.data());
    stream_->avail_out = buffer_.size();
    if (isal_deflate(stream_.get()) != COMP_OK) {
      throw std::runtime_error("its data could not be packed");
    }
    output_.put({buffer_.data(), buffer_.size() - stream_->avail_out});
  }
}

void ZipStream::end_member() {
  pack("", true);
  const std::string sizes =
      little_endian<uint32_t, uint32_t, uint32_t>(crc_, output_.size() - data_at_, size_);
  output_.put("PK\7\x08" + sizes);
  directory_ += "PK\1\2" + little_endian<uint16_t>(20) + member_facts() + sizes +
                little_endian<uint16_t>(name_.size()) + std::string(12, '\0') +
                little_endian<uint32_t>(header_at_) + name_;
  ++members_;
}

void ZipStream::add_member(std::string_view name, std::string_view bytes) {
  begin_member(name);
  append(bytes);
  end_member();
}

void ZipStream::finish() {
  output_.put(directory_ + "PK\5\6" +
              little_endian<uint32_t, uint16_t, uint16_t, uint32_t, uint32_t, uint16_t>(
                  0, members_, members_, directory_.size(), output_.size(), 0));
}

} // namespace assay::writers
