#include "diff/line_diff.hpp"

#include "base/digest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <unordered_map>

namespace assay {
namespace {

constexpr size_t context_lines = 3;
// The shortest edit script takes time in the square of this.
constexpr size_t largest_exact = 4000;

struct Line {
  uint32_t text; // equal for equal lines
  uint32_t number;
};
using Lines = std::span<const Line>;

class LineNumbering {
public:
  explicit LineNumbering(size_t most) : slots_(std::bit_ceil(2 * most + 1)) {}

  std::vector<Line> number(const std::vector<std::string_view>& lines) {
    std::vector<Line> numbered;
    numbered.reserve(lines.size());
    uint32_t next = 0;
    for (size_t begin = 0; begin < lines.size(); begin += group_size) {
      const auto group =
          std::span(lines).subspan(begin, std::min(group_size, lines.size() - begin));
      // Most lines of a second version follow the line that they followed in the first.
      size_t index = 0;
      for (; index < group.size() && next < texts_.size() && texts_[next] == group[index];
           ++index) {
        numbered.push_back({next++, static_cast<uint32_t>(numbered.size())});
      }
      // A large table misses the cache on every line, so several slots are fetched at once.
      std::array<uint64_t, group_size> hashes{};
      for (size_t ahead = index; ahead < group.size(); ++ahead) {
        hashes[ahead] = quick_hash(group[ahead]);
        __builtin_prefetch(&slots_[hashes[ahead] & (slots_.size() - 1)]);
      }
      for (; index < group.size(); ++index) {
        next = number_of(group[index], hashes[index]);
        numbered.push_back({next++, static_cast<uint32_t>(numbered.size())});
      }
    }
    return numbered;
  }
  size_t distinct() const { return texts_.size(); }

private:
  static constexpr size_t group_size = 16;

  uint32_t number_of(std::string_view line, uint64_t hash) {
    const auto mark = static_cast<uint16_t>(hash >> 48U);
    size_t slot = hash & (slots_.size() - 1);
    while (slots_[slot] != 0 &&
           (marks_[slots_[slot] - 1] != mark || texts_[slots_[slot] - 1] != line)) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    if (slots_[slot] == 0) {
      texts_.push_back(line);
      marks_.push_back(mark);
      slots_[slot] = texts_.size();
    }
    return slots_[slot] - 1;
  }

  std::vector<uint32_t> slots_;
  std::vector<uint16_t> marks_; // part of each text's hash, which spares most comparisons
  std::vector<std::string_view> texts_;
};

// The table of the longest common subsequence of every two suffixes, at one bit a cell (Hyyrö's
// bit-parallel method). Bits count from the last line of the right side.
class CommonSuffixes {
public:
  CommonSuffixes(Lines left, Lines right)
      : last_(right.size() - 1), width_(last_ / 64 + 1),
        rows_((left.size() + 1) * width_, ~uint64_t{0}) {
    std::unordered_map<uint32_t, std::array<uint64_t, largest_exact / 2 / 64 + 1>> places;
    for (size_t bit = 0; bit <= last_; ++bit) {
      places[right[last_ - bit].text][bit / 64] |= uint64_t{1} << (bit % 64);
    }
    for (size_t row = left.size(); row-- > 0;) {
      const auto& matches = places[left[row].text];
      bool carry = false;
      for (size_t word = 0; word < width_; ++word) {
        const uint64_t below = rows_[(row + 1) * width_ + word];
        const uint64_t sum = below + (below & matches[word]) + (carry ? 1 : 0);
        carry = carry ? sum <= below : sum < below;
        rows_[row * width_ + word] = sum | (below & ~matches[word]);
      }
    }
  }

  // Whether the sides, from these lines on, would have less in common without the right one.
  bool needs_right_line(size_t left, size_t right) const {
    const size_t bit = last_ - right;
    return (rows_[left * width_ + bit / 64] >> (bit % 64) & 1U) == 0;
  }

private:
  size_t last_;
  size_t width_;
  std::vector<uint64_t> rows_;
};

// Finds the lines that both sides keep.
class Matcher {
public:
  Matcher(const std::vector<std::string_view>& left, const std::vector<std::string_view>& right,
          const std::function<void()>& heartbeat)
      : left_kept(left.size()), right_kept(right.size()), heartbeat_(heartbeat) {
    LineNumbering numbering(left.size() + right.size());
    std::vector<Line> ours = numbering.number(left);
    std::vector<Line> theirs = numbering.number(right);
    uses_.resize(numbering.distinct());
    for (const Line& line : ours) {
      ++uses_[line.text].left;
    }
    for (const Line& line : theirs) {
      ++uses_[line.text].right;
    }
    std::erase_if(ours, [&](const Line& line) { return uses_[line.text].right == 0; });
    std::erase_if(theirs, [&](const Line& line) { return uses_[line.text].left == 0; });
    match_around_anchors(ours, theirs);
  }

  std::vector<bool> left_kept;
  std::vector<bool> right_kept;

private:
  struct Uses {
    uint32_t left = 0;
    uint32_t right = 0;
    uint32_t right_index = 0;
  };
  using Anchor = std::pair<size_t, size_t>;

  void keep(const Line& left, const Line& right) {
    left_kept[left.number] = true;
    right_kept[right.number] = true;
  }

  // The longest series of lines that occur once on each side and in the same order.
  std::vector<Anchor> anchors(Lines left, Lines right) {
    for (size_t index = 0; index < right.size(); ++index) {
      uses_[right[index].text].right_index = index;
    }
    const auto partner = [&](size_t index) { return uses_[left[index].text].right_index; };
    std::vector<size_t> ends;
    std::vector<size_t> before(left.size());
    for (size_t index = 0; index < left.size(); ++index) {
      if (const Uses& uses = uses_[left[index].text]; uses.left == 1 && uses.right == 1) {
        const auto is_earlier = [&](size_t end) { return partner(end) < partner(index); };
        const size_t length = ends.empty() || is_earlier(ends.back())
                                  ? ends.size()
                                  : std::ranges::partition_point(ends, is_earlier) - ends.begin();
        before[index] = length > 0 ? ends[length - 1] : 0;
        ends.resize(std::max(ends.size(), length + 1));
        ends[length] = index;
      }
    }
    std::vector<Anchor> series(ends.size());
    size_t index = ends.empty() ? 0 : ends.back();
    for (auto anchor = series.rbegin(); anchor != series.rend(); ++anchor, index = before[index]) {
      *anchor = {index, partner(index)};
    }
    return series;
  }

  void match_around_anchors(Lines left, Lines right) {
    Anchor done{0, 0};
    if (left.size() + right.size() > largest_exact) {
      for (const auto& [ours, theirs] : anchors(left, right)) {
        match(left.subspan(done.first, ours - done.first),
              right.subspan(done.second, theirs - done.second));
        keep(left[ours], right[theirs]);
        done = {ours + 1, theirs + 1};
      }
    }
    match(left.subspan(done.first), right.subspan(done.second));
  }

  // A long stretch with no anchor goes a window at a time: still right, if not always shortest.
  void match(Lines left, Lines right) {
    while (!left.empty() && !right.empty()) {
      Anchor done{1, 1};
      if (left.front().text == right.front().text) {
        keep(left.front(), right.front());
      } else {
        heartbeat_();
        done = match_window(left.first(std::min(left.size(), largest_exact / 2)),
                            right.first(std::min(right.size(), largest_exact / 2)));
      }
      left = left.subspan(done.first);
      right = right.subspan(done.second);
    }
  }

  // Returns how many lines of each side are settled: those up to the last match.
  Anchor match_window(Lines left, Lines right) {
    const CommonSuffixes common(left, right);
    Anchor settled{left.size(), right.size()};
    for (size_t ours = 0, theirs = 0; ours < left.size() && theirs < right.size();) {
      if (left[ours].text == right[theirs].text) {
        keep(left[ours], right[theirs]);
        settled = {++ours, ++theirs};
      } else if (common.needs_right_line(ours, theirs)) {
        ++ours;
      } else {
        ++theirs;
      }
    }
    return settled;
  }

  const std::function<void()>& heartbeat_;
  std::vector<Uses> uses_;
};

// Lines [left, left_end) give way to [right, right_end).
struct Change {
  size_t left, left_end, right, right_end;
};

std::vector<Change> changes_of(const Matcher& matcher) {
  const auto next_kept = [](const std::vector<bool>& kept, size_t from) {
    while (from < kept.size() && !kept[from]) {
      ++from;
    }
    return from;
  };
  std::vector<Change> changes;
  for (size_t left = 0, right = 0; left <= matcher.left_kept.size();) {
    const Change change{left, next_kept(matcher.left_kept, left), right,
                        next_kept(matcher.right_kept, right)};
    if (change.left_end > left || change.right_end > right) {
      changes.push_back(change);
    }
    left = change.left_end + 1;
    right = change.right_end + 1;
  }
  return changes;
}

std::string range_text(size_t begin, size_t end) {
  return end == begin + 1 ? std::to_string(end)
                          : fmt::format("{},{}", end == begin ? begin : begin + 1, end - begin);
}

void add_lines(std::string& text, char sign, const std::vector<std::string_view>& lines,
               size_t begin, size_t end) {
  for (; begin < end; ++begin) {
    (text += sign) += lines[begin];
    if (!text.ends_with('\n')) {
      text += "\n\\ No newline at end of file\n";
    }
  }
}

} // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string unified_hunks(const std::vector<std::string_view>& left,
                          const std::vector<std::string_view>& right,
                          const std::function<void()>& heartbeat) {
  const std::vector<Change> changes = changes_of(Matcher(left, right, heartbeat));
  std::string text;
  for (size_t first = 0, last = 0; first < changes.size(); first = ++last) {
    while (last + 1 < changes.size() &&
           changes[last + 1].left - changes[last].left_end <= 2 * context_lines) {
      ++last;
    }
    const size_t before = std::min(context_lines, changes[first].left);
    const size_t after = std::min(context_lines, left.size() - changes[last].left_end);
    size_t done = changes[first].left - before;
    text += fmt::format("@@ -{} +{} @@\n", range_text(done, changes[last].left_end + after),
                        range_text(changes[first].right - before, changes[last].right_end + after));
    for (const Change& change : std::span(&changes[first], last - first + 1)) {
      add_lines(text, ' ', left, done, change.left);
      add_lines(text, '-', left, change.left, change.left_end);
      add_lines(text, '+', right, change.right, change.right_end);
      done = change.left_end;
    }
    add_lines(text, ' ', left, done, done + after);
  }
  return text;
}

} // namespace assay
