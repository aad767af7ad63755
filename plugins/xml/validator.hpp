#pragma once

#include "xml_core/reference.hpp"
#include "xml_core/scanner.hpp"

namespace assay::xml {

void validate(const sdk::Call& call);

// Scans the input, or its conversion to UTF-8, and returns how many bytes were taken.
template <typename Events>
size_t scan_all(const sdk::Call& call, std::string_view bytes, Scanner& scanner, Events& events) {
  constexpr size_t piece_size = size_t{256} << 10U;
  const bool is_input = bytes.data() == call.bytes().data();
  size_t done = 0;
  for (size_t size = piece_size, end = 0; end < bytes.size() && !scanner.refused();) {
    end = std::min(bytes.size(), done + size);
    const size_t taken = scanner.scan(bytes.substr(done, end - done), events);
    call.progress(done, is_input ? done + taken : done);
    done += taken;
    size = taken == 0 ? size * 2 : piece_size;
  }
  return done;
}

// Has the reference judge an input of which the scanner took only `done` bytes, and reports its
// fault.
Verdict judge_rest(const sdk::Call& call, const Scanner& scanner, size_t done);

} // namespace assay::xml
