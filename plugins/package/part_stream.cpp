// How a part's bytes get from the archive to the scanner, or to the reference if that refuses.
#include "package/package.hpp"
#include "xml_core/converter.hpp"
#include "xml_core/reference.hpp"

#include <algorithm>
#include <utility>

namespace assay::package {
namespace {

// Fits the processor's cache.
constexpr size_t piece_size = size_t{256} << 10U;
constexpr size_t headroom = 1024;
constexpr size_t longest_token = size_t{16} << 20U;
constexpr size_t largest_converted = size_t{64} << 20U;

// Joins what the scanner left of each piece to the next.
template <typename Scan> class Joiner {
public:
  Joiner(xml::Scanner& scanner, const Scan& scan) : scanner_(scanner), scan_(scan) {}

  // `piece` has headroom before it and padding after it.
  void add(std::span<char> piece, bool is_last) {
    if (rest_.size() <= headroom) {
      char* begin = piece.data() - rest_.size();
      rest_.copy(begin, rest_.size());
      const std::string_view bytes(begin, piece.data() + piece.size());
      rest_ = bytes.substr(scan_(scanner_, bytes));
      tried_ = 0;
      return;
    }
    rest_.append(piece.data(), piece.size());
    // Trying a long token again only when it has doubled keeps the time linear.
    if (const size_t size = rest_.size(); is_last || size >= tried_ * 2) {
      rest_.append(xml::padding, '\0');
      const size_t taken = scan_(scanner_, {rest_.data(), size});
      rest_.resize(size);
      rest_.erase(0, taken);
      tried_ = rest_.size();
    }
  }

  bool is_stuck() const { return scanner_.refused() || tried_ > longest_token; }
  bool accepts() const { return scanner_.accepts(rest_); }

private:
  xml::Scanner& scanner_;
  const Scan& scan_;
  std::string rest_;
  size_t tried_ = 0;
};

} // namespace

// Two lanes take turns: while one scans its piece, the other unpacks the next.
Package::Outcome Package::stream(const Part& part, xml::Scanner& scanner,
                                 const Scan& scan_piece) const {
  archive::MemberReader reader(*archive_, part);
  Joiner joiner(scanner, scan_piece);
  std::mutex unpacking;
  std::mutex scanning;
  bool stopped = false;
  const auto take_turns = [&](uint64_t /*index*/, uint32_t /*lane*/) {
    const size_t room = std::min<uint64_t>(piece_size, part.size);
    std::vector<char> buffer(headroom + room + xml::padding);
    for (;;) {
      std::unique_lock unpack_lock(unpacking);
      if (reader.done()) {
        return;
      }
      const std::span<char> piece(&buffer[headroom], reader.read({&buffer[headroom], room}));
      const bool is_last = reader.done();
      // Taking the second lock before the first is given up keeps the pieces in order.
      const std::lock_guard scan_lock(scanning);
      unpack_lock.unlock();
      // It stays set if the handler throws.
      if (std::exchange(stopped, true)) {
        return;
      }
      joiner.add(piece, is_last);
      stopped = joiner.is_stuck();
    }
  };
  call_.parallel(part.size > 4 * piece_size ? 2 : 1, take_turns);
  if (reader.failed()) {
    return Outcome::failed;
  }
  return !stopped && joiner.accepts() ? Outcome::accepted : Outcome::refused;
}

std::optional<std::string> Package::judge(const Part& part) const {
  // Bytes that were damaged in the archive are not the XML's fault.
  if (!archive_->verify(part)) {
    return std::nullopt;
  }
  archive::MemberReader reader(*archive_, part);
  const std::span<char> buffer = archive::scratch_buffer();
  const xml::Verdict verdict = xml::judge(
      [&] { return std::string_view(buffer.data(), reader.read(buffer)); }, part.size, {});
  if (!verdict.fault) {
    return verdict.encoding;
  }
  call_.report(verdict.fault->severity, {.code = verdict.fault->code,
                                         .message = verdict.fault->message,
                                         .help = repair_help,
                                         .line = verdict.fault->line,
                                         .column = verdict.fault->column,
                                         .member = part.name});
  return std::nullopt;
}

bool Package::scan(const Part& part, const Scan& scan_piece) const {
  xml::Scanner scanner;
  const Outcome outcome = stream(part, scanner, scan_piece);
  if (outcome != Outcome::refused) {
    return outcome == Outcome::accepted;
  }
  const auto encoding = judge(part);
  if (!encoding) {
    return false;
  }
  // If no event has been given yet, the cause may be only another encoding, such as UTF-16.
  if (scanner.root_tag().empty() && part.size <= largest_converted) {
    std::string text = xml::Converter(*encoding, archive_->read(part).value_or("")).rest();
    const size_t size = text.size();
    const std::string_view bytes(text.append(xml::padding, '\0').data(), size);
    xml::Scanner vouched(xml::Scanner::Prolog::vouched);
    const bool has_doctype = bytes.find("<!DOCTYPE") != bytes.npos;
    if (!has_doctype && vouched.accepts(bytes.substr(scan_piece(vouched, bytes)))) {
      return true;
    }
  }
  call_.unchecked({.code = codes_.unreadable,
                   .message = "the part is well-formed XML of a kind that workbooks do not have, "
                              "such as with a DOCTYPE or a text of over 16 MiB",
                   .help = "open the workbook in a spreadsheet program and save a copy",
                   .member = part.name});
  return false;
}

} // namespace assay::package
