#include "archive/archive.hpp"
#include "archive/layout.hpp"

#include <fmt/core.h>
#include <zip.h>

namespace assay::archive {

MemberReader::MemberReader(const Archive& archive, const Member& member)
    : archive_(archive), member_(member) {
  if (!member.fault.empty()) {
    damaged("zip.header", member.fault);
  } else if (member.encrypted) {
    give_up(ASSAY_SEVERITY_UNCHECKED, {.code = "zip.encrypted",
                                       .message = "the member is encrypted",
                                       .help = "test it with its password, as with 7zz t"});
  } else if (member.method == ZIP_CM_STORE || (member.packed.empty() && member.size == 0)) {
    // Its packed bytes are its contents.
  } else if (member.method == ZIP_CM_DEFLATE) {
    inflater_.emplace(archive.call_, member.packed);
  } else {
    const std::lock_guard lock(archive.library_mutex_);
    library_file_ = zip_fopen_index(archive.library_, &member - archive.members_.data(), 0);
    if (library_file_ == nullptr) {
      give_up(ASSAY_SEVERITY_UNCHECKED,
              {.code = "zip.unsupported-method",
               .message = fmt::format("the member is packed with method {}, which Assay cannot "
                                      "unpack",
                                      member.method),
               .help = "test it with 7zz t, or pack it again with deflate"});
    }
  }
}

MemberReader::~MemberReader() {
  if (library_file_ != nullptr) {
    const std::lock_guard lock(archive_.library_mutex_);
    zip_fclose(library_file_);
  }
}

size_t MemberReader::read(std::span<char> buffer) {
  if (done_) {
    return 0;
  }
  const size_t wanted = std::min<uint64_t>(buffer.size(), member_.size - produced_);
  const size_t filled = unpack(buffer.first(wanted));
  crc_ = extend_crc(crc_, {buffer.data(), filled});
  produced_ += filled;
  if (filled < wanted || produced_ == member_.size) {
    check_end();
  }
  return filled;
}

size_t MemberReader::unpack(std::span<char> buffer) {
  if (inflater_) {
    return inflater_->read(buffer);
  }
  if (library_file_ == nullptr) {
    const size_t filled = member_.packed.copy(buffer.data(), buffer.size(), produced_);
    if (filled > 0) {
      const uint64_t begin = member_.packed.data() - archive_.call_.bytes().data() + produced_;
      archive_.call_.progress(begin, begin + filled);
    }
    return filled;
  }
  archive_.call_.heartbeat();
  const std::lock_guard lock(archive_.library_mutex_);
  const zip_int64_t filled = zip_fread(library_file_, buffer.data(), buffer.size());
  // check_end compares the CRC itself, for every method alike.
  library_failed_ =
      filled < 0 && zip_error_code_zip(zip_file_get_error(library_file_)) != ZIP_ER_CRC;
  return std::max<zip_int64_t>(filled, 0);
}

void MemberReader::check_end() {
  done_ = true;
  char extra = 0;
  if (unpack({&extra, 1}) > 0) {
    damaged("zip.size",
            fmt::format("the member unpacks to more than the {} bytes declared", member_.size));
  } else if (library_failed_ || (inflater_ && inflater_->state() != Inflater::State::finished)) {
    damaged("zip.data", "the member's packed data is damaged");
  } else if (produced_ != member_.size) {
    damaged("zip.size", fmt::format("the member unpacks to {} bytes, not the {} declared",
                                    produced_, member_.size));
  } else if (crc_ != member_.crc) {
    damaged("zip.crc", "the member's contents do not match its stored CRC-32");
  }
}

void MemberReader::give_up(uint32_t severity, sdk::Finding finding) {
  done_ = failed_ = true;
  finding.member = member_.name;
  archive_.call_.report(severity, finding);
}

void MemberReader::damaged(std::string_view code, std::string_view message) {
  give_up(ASSAY_SEVERITY_ERROR, {.code = code, .message = message, .help = restore_help});
}

} // namespace assay::archive
