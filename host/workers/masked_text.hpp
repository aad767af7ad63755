// A file's own text, for excerpts, diffs and repairs.
#pragma once

#include "workers/documents.hpp"

namespace assay {

// Which of an input's bytes may be shown.
class MaskedText {
public:
  // Nothing if damage, reading options or the lack of a reader hide which bytes are masked. `input`
  // must already be UTF-8. If `wanted` has ranges, only bytes within them may be shown later.
  static std::optional<MaskedText> of(const JobContext& context, const Offering* format,
                                      const Input& input, const Json& reading,
                                      const std::vector<assay_range>& wanted = {});

  // Bytes [begin, end), with a placeholder for each masked value that they touch.
  std::string show(uint64_t begin, uint64_t end) const;
  bool touches_masked(uint64_t begin, uint64_t end) const;

private:
  std::vector<assay_range>::const_iterator first_ending_after(uint64_t offset) const;

  std::string_view bytes_;
  std::vector<assay_range> hidden_; // rising, and apart
};

} // namespace assay
