#include "yaml/prepared_input.hpp"

#include <libfyaml.h>

#include <functional>

namespace assay::yaml {
namespace {

using Place = LongBracket::Place;
constexpr std::string_view own_key = "k: ";
constexpr std::string_view own_marker = "\n--- ";
constexpr uint64_t events_between_beats = 1U << 16U;

int depth_change(const fy_event& event) {
  return event.type == FYET_SEQUENCE_START || event.type == FYET_MAPPING_START ? 1
         : event.type == FYET_SEQUENCE_END || event.type == FYET_MAPPING_END   ? -1
                                                                               : 0;
}

bool nests_deeper(std::string_view text, FlowIndent indent, uint64_t max_depth) {
  RawEvents events(text, indent);
  uint64_t depth = 0;
  while (const fy_event* event = depth <= max_depth ? events.next() : nullptr) {
    depth += depth_change(*event);
  }
  return depth > max_depth;
}

// libfyaml scans a whole line of brackets before it gives the first. So it gets only the start of a
// text that is too deep already there. Brackets may be mere text, which only a parse can tell.
std::string_view cut_if_too_deep(std::string_view text, FlowIndent indent, uint64_t max_depth) {
  uint64_t open = 0;
  uint64_t most_open = max_depth;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ']' || text[at] == '}') {
      open -= open > 0 ? 1 : 0;
    } else if ((text[at] == '[' || text[at] == '{') && ++open / 2 > most_open) {
      if (nests_deeper(text.substr(0, at), indent, max_depth)) {
        return text.substr(0, at);
      }
      most_open = open * 4;
    }
  }
  return text;
}

// Where a scalar starts, or npos for any other event.
size_t start_of_scalar(const fy_event& event) {
  return event.type == FYET_SCALAR && event.scalar.value != nullptr
             ? fy_token_start_mark(event.scalar.value)->input_pos
             : std::string_view::npos;
}

} // namespace

PreparedInput::PreparedInput(const sdk::Call& call, FlowIndent indent, uint64_t max_depth)
    : original_(cut_if_too_deep(call.bytes(), indent, max_depth)) {
  constexpr int most_tries = 3;
  const auto is_root = [](const LongBracket& bracket) { return bracket.place == Place::root; };
  std::vector<LongBracket> brackets = find_long_brackets(original_);
  for (int tries = 0; tries < most_tries && !std::ranges::all_of(brackets, is_root); ++tries) {
    make_copy(brackets);
    std::vector<LongBracket> sound = confirmed(brackets, call, indent);
    if (sound.size() == brackets.size()) {
      return;
    }
    brackets = std::move(sound);
  }
  std::erase_if(brackets, std::not_fn(is_root));
  own_events_.clear();
  make_copy(brackets);
}

void PreparedInput::make_copy(const std::vector<LongBracket>& brackets) {
  additions_.clear();
  copy_.clear();
  if (brackets.empty()) {
    return;
  }
  copy_.reserve(original_.size() + brackets.size() * own_marker.size());
  size_t copied = 0;
  for (const auto& [place, offset, document_marker] : brackets) {
    copy_ += original_.substr(copied, offset - copied);
    copied = offset;
    if (document_marker != std::string_view::npos) {
      copy_.replace(copy_.size() - (offset - document_marker), 3, 3, ' ');
    }
    const std::string_view addition = place == Place::root ? own_marker : own_key;
    additions_.push_back({copy_.size(), offset, addition.size()});
    copy_ += addition;
  }
  copy_ += original_.substr(copied);
}

// A guess was right if its key parses as the only one of a bare mapping. In a list it is also right
// if the text has a fault before the bracket closes, as the key cannot have caused that.
std::vector<LongBracket> PreparedInput::confirmed(const std::vector<LongBracket>& brackets,
                                                  const sdk::Call& call, FlowIndent indent) {
  struct Open {
    size_t index;
    int64_t depth; // inside the added mapping
    uint64_t key_event;
    bool has_value = false;
  };
  std::vector<Open> open;
  std::vector<bool> is_right(brackets.size());
  own_events_.clear();
  RawEvents events(copy_, indent);
  int64_t depth = 0;
  bool at_first_key = false;
  while (fy_event* event = events.next()) {
    depth += depth_change(*event);
    if (!open.empty() && open.back().has_value) {
      if (event->type == FYET_MAPPING_END) {
        is_right[open.back().index] = true;
        own_events_.insert(own_events_.end(),
                           {open.back().key_event - 1, open.back().key_event, events.count()});
      }
      open.pop_back();
    } else if (!open.empty() && open.back().depth == depth) {
      open.back().has_value = true;
    } else if (const size_t start = at_first_key ? start_of_scalar(*event) : SIZE_MAX;
               start != SIZE_MAX) {
      const auto own = std::ranges::lower_bound(additions_, start, {}, &Addition::begin);
      if (own != additions_.end() && own->begin == start) {
        open.push_back({static_cast<size_t>(own - additions_.begin()), depth, events.count()});
      }
    }
    at_first_key = event->type == FYET_MAPPING_START && event->mapping_start.anchor == nullptr &&
                   event->mapping_start.tag == nullptr;
    if (events.count() % events_between_beats == 0) {
      call.heartbeat();
    }
  }
  for (const Open& cut : open) {
    if (!cut.has_value && brackets[cut.index].place == Place::in_list) {
      is_right[cut.index] = true;
      own_events_.insert(own_events_.end(), {cut.key_event - 1, cut.key_event});
    }
  }
  std::ranges::sort(own_events_);
  std::vector<LongBracket> sound;
  for (size_t index = 0; index < brackets.size(); ++index) {
    if (is_right[index] || brackets[index].place == Place::root) {
      sound.push_back(brackets[index]);
    }
  }
  return sound;
}

size_t PreparedInput::without_additions(size_t offset) const {
  const auto after = std::ranges::upper_bound(additions_, offset, {}, &Addition::begin);
  if (after == additions_.begin()) {
    return offset;
  }
  const auto& [begin, original, size] = *std::prev(after);
  return original + std::max(offset - begin, size) - size;
}

} // namespace assay::yaml
