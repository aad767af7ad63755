#include "sqlite/header.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <bit>
#include <bitset>

namespace assay::sqlite {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "SQLite format 3\0"sv;
constexpr size_t page_size_offset = 16;
constexpr size_t change_counter_offset = 24;
constexpr size_t page_count_offset = 28;
constexpr size_t count_valid_for_offset = 92;
constexpr size_t writer_version_offset = 96;
constexpr uint64_t smallest_page = 512;
constexpr uint64_t largest_page = 65536;

uint64_t big_endian(std::string_view header, size_t offset, size_t width) {
  uint64_t value = 0;
  for (const char byte : header.substr(offset, width)) {
    value = value << 8U | static_cast<unsigned char>(byte);
  }
  return value;
}

uint64_t page_size(std::string_view header) {
  const uint64_t stated = big_endian(header, page_size_offset, 2);
  return stated == 1 ? largest_page : stated;
}

// Encryption extensions keep whole pages. A kilobyte of their output holds about 251 byte values.
bool looks_encrypted(std::string_view bytes) {
  std::bitset<256> seen;
  for (const char byte : bytes.substr(0, 1024)) {
    seen.set(static_cast<unsigned char>(byte));
  }
  return bytes.size() % smallest_page == 0 && seen.count() > 230;
}

} // namespace

bool require_header(const sdk::Call& call) {
  const std::string_view bytes = call.bytes();
  if (bytes.empty()) {
    call.unchecked({.code = "sqlite.empty",
                    .message = "the file is empty: a database never written to, or one whose "
                               "contents were lost",
                    .help = "if it should hold data, restore it from a backup"});
  } else if (looks_encrypted(bytes) && !bytes.starts_with(magic)) {
    call.unchecked({.code = "sqlite.encrypted",
                    .message = "the file is whole pages of random-looking bytes, as an encrypted "
                               "database is",
                    .help = "export a copy without encryption from the program that made it"});
  } else if (!magic.starts_with(bytes.substr(0, magic.size()))) {
    call.error({.code = "sqlite.not-sqlite",
                .message = "the file does not start like a SQLite 3 database",
                .help = "check that the extension is right; if it is, restore the file"});
  } else if (bytes.size() < header_size) {
    call.error({.code = "sqlite.truncated",
                .message = "the file ends inside its header",
                .help = restore_help,
                .page = 1});
  } else {
    return true;
  }
  return false;
}

bool require_all_pages(const sdk::Call& call, std::string_view header, uint64_t file_size,
                       bool has_log) {
  const uint64_t size = page_size(header);
  if (size < smallest_page || !std::has_single_bit(size)) {
    call.error({.code = "sqlite.header",
                .message = "the header gives an impossible page size",
                .help = restore_help,
                .page = 1});
    return false;
  }
  const uint64_t stated = big_endian(header, page_count_offset, 4);
  const bool trusted =
      !has_log && stated > 0 &&
      big_endian(header, change_counter_offset, 4) == big_endian(header, count_valid_for_offset, 4);
  // SQLite itself fills a partial last page with zeros and says nothing.
  const uint64_t expected = size * (trusted ? stated : (file_size + size - 1) / size);
  if (file_size < expected) {
    call.error({.code = "sqlite.truncated",
                .message = fmt::format("the file has {} bytes, and its pages need {}", file_size,
                                       expected),
                .help = restore_help,
                .page = file_size / size + 1});
    return false;
  }
  if (file_size % size != 0) {
    call.warning({.code = "sqlite.trailing-bytes",
                  .message = fmt::format("{} bytes follow the last page", file_size - expected),
                  .help = "SQLite ignores them; compare the file with its source"});
  }
  return true;
}

std::optional<std::string> newer_writer(std::string_view header) {
  const uint64_t version = big_endian(header, writer_version_offset, 4);
  if (version <= static_cast<uint64_t>(sqlite3_libversion_number())) {
    return std::nullopt;
  }
  return fmt::format("{}.{}.{}", version / 1'000'000, version / 1000 % 1000, version % 1000);
}

} // namespace assay::sqlite
