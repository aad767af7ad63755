#include "archive/streams.hpp"

#include "archive/inflater.hpp"
#include "archive/layout.hpp"
#include "archive/settings.hpp"

#include <fmt/core.h>

#include <utility>

namespace assay::archive {
namespace {

using State = StreamDecoder::State;

// So that progress shows even where much input gives little output.
constexpr size_t input_piece = size_t{1} << 20U;

class Unpacker {
public:
  Unpacker(const sdk::Call& call, const StreamFormat& format, StreamDecoder& decoder,
           const sdk::Write& write)
      : call_(call), format_(format), decoder_(decoder), write_(write) {}

  bool run() {
    if (rest().empty()) {
      return fault(format_.empty, "the file is empty");
    }
    while (!rest().empty()) {
      if (!decoder_.begin(rest())) {
        return report_other_bytes();
      }
      if (!unpack_stream()) {
        return false;
      }
      done_ += decoder_.padding(rest());
    }
    call_.fact("uncompressed_bytes", expanded_);
    return true;
  }

private:
  std::string_view rest() const { return call_.bytes().substr(done_); }

  bool fault(std::string_view code, std::string_view message,
             std::string_view help = restore_help) const {
    call_.error({.code = code, .message = message, .help = help});
    return false;
  }

  bool report_other_bytes() const {
    if (done_ == 0) {
      return fault(format_.other_content,
                   fmt::format("the file does not start like {} data", format_.name),
                   "if it has been unpacked already, drop the extension");
    }
    return fault(format_.trailing_bytes,
                 fmt::format("{} bytes that are not {} data follow the last whole stream",
                             rest().size(), format_.name));
  }

  bool unpack_stream() {
    const std::span<char> buffer = scratch_buffer();
    State state = State::running;
    while (state == State::running) {
      std::string_view packed = rest().substr(0, input_piece);
      const size_t offered = packed.size();
      std::span<char> room = buffer;
      state = decoder_.decode(packed, room);
      const size_t filled = buffer.size() - room.size();
      const size_t begin = std::exchange(done_, done_ + offered - packed.size());
      call_.progress(begin, done_);
      if ((expanded_ += filled) > limit_) {
        call_.unchecked({.code = format_.expansion_limit,
                         .message = fmt::format("the file unpacks to more than {} bytes", limit_),
                         .help = expansion_help});
        return false;
      }
      write_({buffer.data(), filled});
      if (state == State::running && offered == 0 && filled == 0) {
        return fault(format_.truncated, "the file ends before its data does");
      }
    }
    if (state == State::unsupported) {
      call_.unchecked(
          {.code = format_.unsupported,
           .message = "the file needs a dictionary, a method or more memory than Assay has",
           .help = "unpack it with the program that made it"});
    } else if (state == State::damaged) {
      fault(format_.damaged,
            fmt::format("the packed data is damaged, or fails its checksum, near byte {}", done_));
    }
    return state == State::finished;
  }

  const sdk::Call& call_;
  const StreamFormat& format_;
  StreamDecoder& decoder_;
  const sdk::Write& write_;
  uint64_t limit_ = expansion_limit(call_);
  size_t done_ = 0;
  uint64_t expanded_ = 0;
};

} // namespace

bool unpack_streams(const sdk::Call& call, const StreamFormat& format, StreamDecoder& decoder,
                    const sdk::Write& write) {
  return Unpacker(call, format, decoder, write).run();
}

} // namespace assay::archive
