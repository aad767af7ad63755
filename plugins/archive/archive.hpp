// Reads a ZIP archive from a call's bytes. Faults are reported to the call as `zip.*` findings.
// The plugin links plugin_archive and ends its manifest with ASSAY_ARCHIVE_SETTINGS.
#pragma once

#include "archive/inflater.hpp"
#include "archive/settings.hpp"

#include <functional>
#include <mutex>
#include <vector>

struct zip;
struct zip_file;

namespace assay::archive {

struct Member {
  std::string_view name; // UTF-8
  uint64_t size;         // unpacked, as declared; a reader never yields more
  std::string_view packed;
  uint32_t crc;
  uint16_t method;
  bool encrypted;
  bool repeated;          // an earlier member has this name
  std::string_view fault; // why it cannot be read, if the directory already shows that
};

// Any thread may use an open archive.
class Archive {
public:
  // Reports a finding and returns null if the directory is damaged, members overlap, a limit is
  // passed, or the file is an encrypted Office document.
  static std::unique_ptr<Archive> open(const sdk::Call& call);
  ~Archive();

  // In the directory's order.
  const std::vector<Member>& members() const { return members_; }
  // The first member of this name, else one that differs only in ASCII case, else null.
  const Member* find(std::string_view name) const;
  uint64_t expanded_size() const { return expanded_size_; }

  // A whole member, or nothing after a finding. Look at its `size` first.
  std::optional<std::string> read(const Member& member) const;
  // Hands a member over in pieces. False after a finding.
  bool unpack(const Member& member, const std::function<void(std::string_view)>& write) const;
  // Reads a member to its end and drops the bytes. False after a finding.
  bool verify(const Member& member) const;

private:
  friend class MemberReader;

  explicit Archive(const sdk::Call& call) : call_(call) {}

  sdk::Call call_;
  zip* library_ = nullptr;
  mutable std::mutex library_mutex_;
  std::vector<Member> members_;
  uint64_t expanded_size_ = 0;
};

// Streams one member. Readers of one archive may run on different threads.
class MemberReader {
public:
  // `member` is one of the archive's own, not a copy.
  MemberReader(const Archive& archive, const Member& member);
  MemberReader(const MemberReader&) = delete;
  MemberReader& operator=(const MemberReader&) = delete;
  ~MemberReader();

  // Fills `buffer` unless the member ends or fails first, and returns the size filled. The read
  // that reaches the declared size also checks size and CRC.
  size_t read(std::span<char> buffer);

  // No bytes are left, or a finding was reported.
  bool done() const { return done_; }
  // A finding was reported, and the bytes read so far cannot be trusted.
  bool failed() const { return failed_; }

private:
  size_t unpack(std::span<char> buffer);
  void check_end();
  void give_up(uint32_t severity, sdk::Finding finding);
  void damaged(std::string_view code, std::string_view message);

  const Archive& archive_;
  const Member& member_;
  std::optional<Inflater> inflater_;
  zip_file* library_file_ = nullptr;
  uint64_t produced_ = 0;
  uint32_t crc_ = 0;
  bool library_failed_ = false;
  bool done_ = false;
  bool failed_ = false;
};

} // namespace assay::archive
