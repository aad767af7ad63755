// The layout is that of RFC 1952: one or more members, each a header, a deflate stream and a
// trailer.
#include "archive/inflater.hpp"
#include "archive/little_endian.hpp"
#include "archive/settings.hpp"

#include <assay/container.hpp>
#include <fmt/core.h>

namespace assay {
namespace {

using archive::Inflater;
using archive::little_endian;

constexpr std::string_view magic = "\x1F\x8B";
constexpr uint64_t deflate_method = 8;
constexpr size_t fixed_header_size = 10;
constexpr size_t trailer_size = 8;
constexpr uint64_t has_header_crc = 2;
constexpr uint64_t has_extra = 4;
constexpr uint64_t has_name = 8;
constexpr uint64_t has_comment = 16;
constexpr uint64_t reserved_flags = 0xE0;
constexpr std::string_view restore_help = "download the file again, or restore it from a backup";

// bgzip writes many small members, each with the extra field `BC`, and then an empty one.
bool is_bgzf_block(std::string_view member) {
  constexpr size_t first_field = fixed_header_size + 2;
  return member.size() > first_field && (little_endian(member, 3, 1) & has_extra) != 0 &&
         member.substr(first_field).starts_with("BC\2");
}

class Unpacker {
public:
  Unpacker(const sdk::Call& call, const sdk::Write& write) : call_(call), write_(write) {}

  bool run() {
    if (rest_.empty()) {
      return fault("gzip.empty", "the file is empty");
    }
    if (!at_member()) {
      call_.error({.code = "gzip.not-gzip",
                   .message = "the file does not start like gzip data",
                   .help = "if a browser unpacked it while downloading, drop the extension"});
      return false;
    }
    bool awaits_end_block = false;
    while (at_member()) {
      ++members_;
      const bool is_block = is_bgzf_block(rest_);
      const uint64_t expanded_before = expanded_;
      if (!skip_header() || !unpack_data()) {
        return false;
      }
      awaits_end_block = is_block && expanded_ > expanded_before;
    }
    if (awaits_end_block) {
      return fault("gzip.truncated", "the file lacks the empty block with which bgzip ends one");
    }
    call_.fact("members", members_);
    call_.fact("uncompressed_bytes", expanded_);
    return check_tail();
  }

private:
  bool at_member() const { return !rest_.empty() && magic.starts_with(rest_.substr(0, 2)); }

  bool fault(std::string_view code, std::string_view what) const {
    call_.error({.code = code,
                 .message = members_ > 1 ? fmt::format("{} (member {})", what, members_)
                                         : std::string(what),
                 .help = restore_help});
    return false;
  }

  bool truncated() const { return fault("gzip.truncated", "the file ends before its data does"); }

  bool skip_header() {
    if (rest_.size() < fixed_header_size) {
      return truncated();
    }
    const uint64_t flags = little_endian(rest_, 3, 1);
    if (little_endian(rest_, 2, 1) != deflate_method || (flags & reserved_flags) != 0) {
      return fault("gzip.header", "the header has a method or flag that gzip does not define");
    }
    size_t size = fixed_header_size;
    size += (flags & has_extra) != 0 ? 2 + little_endian(rest_, size, 2) : 0;
    for (const uint64_t text_flag : {has_name, has_comment}) {
      if ((flags & text_flag) != 0) {
        size = std::min(rest_.find('\0', size), rest_.size()) + 1;
      }
    }
    const size_t crc_size = (flags & has_header_crc) != 0 ? 2 : 0;
    if (size + crc_size > rest_.size()) {
      return truncated();
    }
    if (crc_size > 0 && little_endian(rest_, size, 2) !=
                            (archive::extend_crc(0, rest_.substr(0, size)) & 0xFFFFU)) {
      return fault("gzip.header", "the header does not match its checksum");
    }
    rest_.remove_prefix(size + crc_size);
    return true;
  }

  bool unpack_data() {
    Inflater inflater(call_, rest_);
    const std::span<char> buffer = archive::scratch_buffer();
    const uint64_t expanded_before = expanded_;
    uint32_t crc = 0;
    while (inflater.state() == Inflater::State::running) {
      const size_t filled = inflater.read(buffer);
      crc = archive::extend_crc(crc, {buffer.data(), filled});
      expanded_ += filled;
      if (expanded_ > limit_) {
        call_.unchecked({.code = "gzip.expansion-limit",
                         .message = fmt::format("the file unpacks to more than {} bytes", limit_),
                         .help = archive::expansion_help});
        return false;
      }
      write_({buffer.data(), filled});
    }
    if (inflater.state() == Inflater::State::damaged) {
      return fault("gzip.data", "the packed data is damaged");
    }
    rest_.remove_prefix(inflater.consumed());
    if (inflater.state() == Inflater::State::cut_short || rest_.size() < trailer_size) {
      return truncated();
    }
    if (little_endian(rest_, 0, 4) != crc) {
      return fault("gzip.crc", "the contents do not match the stored CRC-32");
    }
    if (little_endian(rest_, 4, 4) != static_cast<uint32_t>(expanded_ - expanded_before)) {
      return fault("gzip.size", "the contents do not have the stored length");
    }
    rest_.remove_prefix(trailer_size);
    return true;
  }

  // Tapes and tar pad with zeros. Anything else may be a member whose first bytes are damaged.
  bool check_tail() const {
    if (rest_.empty()) {
      return true;
    }
    const bool padding = rest_.find_first_not_of('\0') == std::string_view::npos;
    call_.report(
        padding ? ASSAY_SEVERITY_WARNING : ASSAY_SEVERITY_ERROR,
        {.code = padding ? "gzip.padding" : "gzip.trailing-bytes",
         .message = fmt::format("{} {} follow the last whole member", rest_.size(),
                                padding ? "zero bytes" : "bytes that are not gzip data"),
         .help = "gzip leaves them out when it unpacks; compare the file with its source"});
    return padding;
  }

  const sdk::Call& call_;
  const sdk::Write& write_;
  std::string_view rest_ = call_.bytes();
  uint64_t limit_ = archive::expansion_limit(call_);
  uint64_t members_ = 0;
  uint64_t expanded_ = 0;
};

void visit(const sdk::Call& call, const sdk::OfferMember& offer) {
  offer("", [&](const sdk::Write& write) { return Unpacker(call, write).run(); });
}

} // namespace
} // namespace assay

ASSAY_MANIFEST(R"(
name = "gzip"
description = "Checks and unpacks gzip files"
codes = ["gzip.crc", "gzip.data", "gzip.empty", "gzip.expansion-limit", "gzip.header",
         "gzip.not-gzip", "gzip.padding", "gzip.size", "gzip.trailing-bytes", "gzip.truncated"]

[formats.gzip]
extensions = [".gz", ".tgz", ".svgz"]
layer_extensions = [".gz"]
signatures = ["1f8b08"]
offers = ["validator", "container"]
proves = "Every member unpacks to its stored length and CRC-32."
advice = "Download or restore the file again; gzip -dc still gives the data before the damage."
)" ASSAY_EXPANSION_SETTINGS);

ASSAY_OFFERS(assay::sdk::validator<assay::sdk::unpack_all<assay::visit>>("gzip"),
             assay::sdk::container<assay::visit>("gzip"))
