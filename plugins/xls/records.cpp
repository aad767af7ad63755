#include "xls/records.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::xls {
namespace {

constexpr size_t record_header_size = 4;

std::string name_of(uint16_t code_page) {
  switch (code_page) {
  case Decoder::utf16:
    return "UTF-16LE";
  case 367:
  case 32769:
    return "CP1252";
  case 10000:
  case 32768:
    return "MACINTOSH";
  default:
    return fmt::format("CP{}", code_page);
  }
}

} // namespace

Decoder::Decoder(uint16_t code_page) : is_utf16_(code_page == utf16) {
  iconv_t state = iconv_open("UTF-8", name_of(code_page).c_str());
  if (reinterpret_cast<intptr_t>(state) == -1) {
    throw Damage{"xls.unsupported",
                 fmt::format("the texts are in the unknown code page {}", code_page)};
  }
  state_.reset(state);
}

void Decoder::append(std::string& out, std::string bytes) const {
  constexpr std::string_view replacement = "\uFFFD";
  constexpr size_t most_per_byte = 4;
  const size_t begin = out.size();
  size_t room = bytes.size() * most_per_byte;
  out.resize(begin + room);
  char* target = out.data() + begin;
  char* next = bytes.data();
  size_t left = bytes.size();
  while (iconv(state_.get(), &next, &left, &target, &room) == static_cast<size_t>(-1) && left > 0 &&
         room >= replacement.size()) {
    const size_t bad = std::min<size_t>(is_utf16_ ? 2 : 1, left);
    next += bad;
    left -= bad;
    target += replacement.copy(target, replacement.size());
    room -= replacement.size();
  }
  iconv(state_.get(), nullptr, nullptr, &target, &room);
  out.resize(out.size() - room);
}

Records::Records(const sdk::Call& call, std::string_view stream, size_t offset)
    : call_(call), stream_(stream), next_(offset) {
  step();
  if (id_ != Id::begin) {
    fail("should begin a sheet or the workbook, and does not");
  }
  version = take<uint16_t>();
  type = take<uint16_t>();
}

void Records::step() {
  constexpr unsigned heartbeat_shift = 22;
  if (offset_ >> heartbeat_shift != next_ >> heartbeat_shift) {
    call_.heartbeat();
  }
  offset_ = next_;
  if (offset_ + record_header_size <= stream_.size()) {
    id_ = number_at<Id>(stream_, offset_);
    next_ += number_at<uint16_t>(stream_, offset_ + 2);
  }
  next_ += record_header_size;
  if (next_ > stream_.size()) {
    throw Damage{"xls.truncated",
                 fmt::format("the records break off at byte {} of the workbook's stream", offset_)};
  }
  body_ = stream_.substr(0, next_).substr(offset_ + record_header_size);
}

bool Records::next() {
  for (size_t depth = 0;;) {
    step();
    if (id_ == Id::begin) {
      ++depth;
    } else if (depth == 0) {
      // A stretch of zeros would pass for empty records, and hide the cells that it has replaced.
      if (id_ == Id{} && body_.empty()) {
        fail("is only zeros");
      }
      return id_ != Id::end;
    } else if (id_ == Id::end) {
      --depth;
    }
  }
}

bool Records::has_more() {
  while (body_.empty() && next_ + record_header_size <= stream_.size() &&
         number_at<Id>(stream_, next_) == Id::continuation) {
    step();
  }
  return !body_.empty();
}

std::string_view Records::take_bytes(size_t size) {
  if (size > body_.size()) {
    fail("is too short for its kind");
  }
  const std::string_view bytes = body_.substr(0, size);
  body_.remove_prefix(size);
  return bytes;
}

void Records::skip(size_t size) {
  while (size > 0) {
    has_more();
    size -= take_bytes(std::clamp<size_t>(body_.size(), 1, size)).size();
  }
}

void Records::take_text(size_t length, const Decoder& decoder, std::string& out) {
  if (!decoder.is_utf16()) {
    return decoder.append(out, std::string(take_bytes(length)));
  }
  // Some writers leave out the flags of an empty text.
  if (length == 0 && body_.empty()) {
    return;
  }
  constexpr unsigned is_wide = 1;
  constexpr unsigned has_pronunciation = 4;
  constexpr unsigned has_runs = 8;
  constexpr size_t run_size = 4;
  unsigned flags = take<uint8_t>();
  size_t extras = (flags & has_runs) != 0 ? take<uint16_t>() * run_size : 0;
  extras += (flags & has_pronunciation) != 0 ? take<uint32_t>() : 0;
  std::string units;
  while (units.size() < 2 * length) {
    // Each record of a text has its own flags, as the high bytes are left out where all are 0.
    if (body_.empty() && has_more()) {
      flags = take<uint8_t>();
      continue;
    }
    const size_t width = (flags & is_wide) != 0 ? 2 : 1;
    const size_t count = std::clamp<size_t>(body_.size() / width, 1, length - units.size() / 2);
    for (const char byte : take_bytes(count * width)) {
      units.append(1, byte).append(2 - width, '\0');
    }
  }
  decoder.append(out, std::move(units));
  skip(extras);
}

void Records::fail(std::string_view fault) const {
  throw Damage{"xls.record",
               fmt::format("the record at byte {} of the workbook's stream {}", offset_, fault)};
}

} // namespace assay::xls
