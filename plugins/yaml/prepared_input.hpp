// libfyaml holds every token of a list or mapping in brackets that might prove to be a key: up to
// 200 times its size. So it is given a text in which the long ones cannot be keys: a root follows a
// document marker on its line, and any other is the value of a key that the parser then leaves out.
#pragma once

#include "yaml/long_brackets.hpp"
#include "yaml/raw_events.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay::yaml {

class PreparedInput {
public:
  PreparedInput(const sdk::Call& call, FlowIndent indent, uint64_t max_depth);

  std::string_view text() const { return additions_.empty() ? original_ : copy_; }
  size_t original_offset(size_t offset) const {
    return additions_.empty() ? offset : without_additions(offset);
  }
  // Whether an event, as `RawEvents` counts them, comes from an added key.
  bool is_own_event(uint64_t number) const {
    return !own_events_.empty() && std::ranges::binary_search(own_events_, number);
  }

private:
  struct Addition {
    size_t begin; // in the copy
    size_t original;
    size_t size;
  };

  void make_copy(const std::vector<LongBracket>& brackets);
  std::vector<LongBracket> confirmed(const std::vector<LongBracket>& brackets,
                                     const sdk::Call& call, FlowIndent indent);
  size_t without_additions(size_t offset) const;

  std::string_view original_;
  std::string copy_;
  std::vector<Addition> additions_; // one for each bracket
  std::vector<uint64_t> own_events_;
};

} // namespace assay::yaml
