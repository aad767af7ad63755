#pragma once

#include "common/utf8.hpp"
#include "xml_core/reference.hpp"

#include <xercesc/sax/InputSource.hpp>
#include <xercesc/util/BinInputStream.hpp>

#include <algorithm>

namespace assay::xml {

// The document's bytes. After the root, Xerces-C takes a NUL or half a character for the end of the
// file, and it may skip UTF-8 for a code past U+10FFFF, so those are watched for here.
class Feed {
public:
  explicit Feed(const NextPiece& next_piece) : next_piece_(next_piece) {}

  size_t read(char* out, size_t room) {
    size_t size = 0;
    while (size < room && !ended_) {
      ended_ = piece_.empty() && (piece_ = next_piece_()).empty();
      const size_t copied = piece_.copy(out + size, room - size);
      piece_.remove_prefix(copied);
      size += copied;
    }
    watch({out, size});
    return size;
  }

  uint64_t position() const { return position_; }
  bool has_utf8_mark() const { return common::bom_size(start_) > 0; }
  // The encoding, if the first bytes show it to be one with units of 2 or 4 bytes.
  std::optional<std::string> wide_encoding() const {
    if (unit_ == 1) {
      return std::nullopt;
    }
    const bool big_endian = start_[0] == 0 || start_[0] == '\xFE';
    return std::string(unit_ == 2 ? "UTF-16" : "UTF-32") + (big_endian ? "BE" : "LE");
  }
  bool has_nul() const { return has_nul_; }
  bool passes_unicode_as_utf8() const { return unit_ == 1 && passes_unicode_; }
  bool ends_inside_character() const {
    return position_ % unit_ != 0 || (unit_ == 1 && static_cast<unsigned char>(last_) >= 0x80);
  }

private:
  void watch(std::string_view bytes) {
    if (position_ == 0) {
      start_ = bytes.substr(0, 4);
      const auto zeros = std::count(start_.begin(), start_.end(), '\0');
      const bool marked = start_.find('\xFE') != std::string::npos;
      unit_ = zeros + (marked ? 1 : 0) > 2 ? 4 : zeros > 0 || marked ? 2 : 1;
    }
    for (const char byte : bytes) {
      zeros_ = byte == 0 ? zeros_ + 1 : 0;
      ++position_;
      has_nul_ |= zeros_ >= unit_ && position_ % unit_ == 0;
      const auto value = static_cast<unsigned char>(byte);
      passes_unicode_ |= value > 0xF4 || (last_ == '\xF4' && value >= 0x90);
      last_ = byte;
    }
  }

  const NextPiece& next_piece_;
  std::string_view piece_;
  std::string start_;
  uint64_t position_ = 0;
  uint64_t unit_ = 1;
  uint64_t zeros_ = 0;
  char last_ = 0;
  bool has_nul_ = false;
  bool passes_unicode_ = false;
  bool ended_ = false;
};

class Source final : public xercesc::InputSource {
public:
  explicit Source(Feed& feed) : InputSource(u"input"), feed_(feed) {}
  xercesc::BinInputStream* makeStream() const override { return new Stream(feed_); }

private:
  struct Stream final : xercesc::BinInputStream {
    explicit Stream(Feed& bytes) : feed(bytes) {}
    XMLFilePos curPos() const override { return feed.position(); }
    XMLSize_t readBytes(XMLByte* out, XMLSize_t room) override {
      return feed.read(reinterpret_cast<char*>(out), room);
    }
    const XMLCh* getContentType() const override { return nullptr; }

    Feed& feed;
  };

  Feed& feed_;
};

} // namespace assay::xml
