#include "loader/findings.hpp"

#include "base/text.hpp"
#include "loader/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace assay {
namespace {

auto rank(const Finding& finding) {
  return std::tie(finding.severity, finding.offset, finding.member, finding.page, finding.line,
                  finding.column, finding.code, finding.message);
}

bool comes_first(const Finding& left, const Finding& right) { return rank(left) < rank(right); }

} // namespace

std::string_view severity_name(Severity severity) {
  constexpr std::array names{"error", "unchecked", "warning"};
  return names.at(static_cast<size_t>(severity));
}

std::string Finding::summary() const {
  std::string place = member.empty() ? "" : member + ": ";
  if (line > 0) {
    place += fmt::format("line {}, column {}: ", line, column);
  } else if (page > 0) {
    place += fmt::format("page {}: ", page);
  }
  return place + message;
}

Json Finding::to_json() const {
  Json json =
      Json::object({{"severity", severity_name(severity)}, {"code", code}, {"message", message}});
  if (!member.empty()) {
    json.set("member", member);
  }
  for (const auto& [name, value] : {std::pair{"page", page}, {"line", line}, {"column", column}}) {
    if (value > 0) {
      json.set(name, value);
    }
  }
  if (offset != ASSAY_NO_OFFSET) {
    json.set("offset", offset);
  }
  if (count > 1) {
    json.set("count", count);
  }
  if (!help.empty()) {
    json.set("help", help);
  }
  return json;
}

Json findings_as_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push(finding.to_json());
  }
  return list;
}

void Findings::add(Finding finding) {
  const std::lock_guard lock(mutex_);
  const auto tally = std::find_if(tallies_.begin(), tallies_.end(), [&](const Tally& known) {
    return known.first.severity == finding.severity && known.first.code == finding.code;
  });
  if (tally == tallies_.end()) {
    tallies_.push_back({finding, finding.count});
  } else {
    tally->count += finding.count;
    if (comes_first(finding, tally->first)) {
      tally->first = finding;
    }
  }

  // A heap with the last finding on top.
  if (kept_.size() < limit_ || (!kept_.empty() && comes_first(finding, kept_.front()))) {
    kept_.push_back(std::move(finding));
    std::push_heap(kept_.begin(), kept_.end(), comes_first);
  }
  if (kept_.size() > limit_) {
    std::pop_heap(kept_.begin(), kept_.end(), comes_first);
    kept_.pop_back();
  }
}

uint64_t Findings::total(Severity severity) const {
  const std::lock_guard lock(mutex_);
  uint64_t sum = 0;
  for (const Tally& tally : tallies_) {
    sum += tally.first.severity == severity ? tally.count : 0;
  }
  return sum;
}

uint64_t Findings::total(std::string_view code) const {
  const std::lock_guard lock(mutex_);
  uint64_t sum = 0;
  for (const Tally& tally : tallies_) {
    sum += tally.first.code == code ? tally.count : 0;
  }
  return sum;
}

std::vector<Finding> Findings::located(const Input& input) const {
  const std::lock_guard lock(mutex_);
  std::vector<Finding> findings = kept_;
  for (const Tally& tally : tallies_) {
    if (kept_.empty() || comes_first(kept_.front(), tally.first)) {
      findings.push_back(tally.first);
    }
  }
  std::sort(findings.begin(), findings.end(),
            [](const Finding& left, const Finding& right) { return left.offset < right.offset; });
  LineCounter counter(input);
  for (Finding& finding : findings) {
    if (finding.offset != ASSAY_NO_OFFSET && finding.line == 0) {
      counter.advance_to(finding.offset);
      finding.line = counter.line();
      finding.column = counter.column();
      finding.position = counter.position();
    }
  }
  std::sort(findings.begin(), findings.end(), comes_first);
  return findings;
}

LineCounter::LineCounter(const Input& input)
    : input_(input), offset_(input.bytes().starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

void LineCounter::advance_to(uint64_t offset) {
  constexpr uint64_t block_size = uint64_t{4} << 20U;
  const std::string_view bytes = input_.bytes();
  const uint64_t target = std::min<uint64_t>(offset, bytes.size());
  while (offset_ < target) {
    const uint64_t end = std::min(target, (offset_ / block_size + 1) * block_size);
    uint64_t position = position_;
    for (uint64_t index = offset_; index < end; ++index) {
      const char byte = bytes[index];
      position += is_continuation(byte) ? 0 : 1;
      if (byte == '\n' || (byte == '\r' && bytes.substr(index + 1, 1) != "\n")) {
        ++line_;
        line_position_ = position;
      }
    }
    position_ = position;
    offset_ = end;
    if (end % block_size == 0) {
      input_.release(end - block_size, end);
    }
  }
}

} // namespace assay
