#include "masks/key_sampler.hpp"

#include "base/text.hpp"
#include "masks/plan.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay {
namespace {

constexpr uint64_t most_events = 20000;
constexpr size_t most_paths = 1000;
// With fewer values than this, each is judged by itself.
constexpr size_t fewest_to_clear = 5;

} // namespace

KeySampler::KeySampler(const Mask& mask, std::string_view name) : mask_(mask), paths_(mask, {}) {
  paths_.restart(name);
}

bool KeySampler::add(std::span<const assay_event> events) {
  for (const assay_event& event : events) {
    if (++events_ > most_events) {
      return false;
    }
    if (hidden_depth_ > 0) {
      hidden_depth_ += opens(event) ? 1 : 0;
      hidden_depth_ -= closes(event) ? 1 : 0;
    } else if (closes(event)) {
      paths_.leave();
    } else if (KeyPath& path = paths_.path_of(event);
               path.hides(event) && (opens(event) || path.rule == Mask::Rule::hide)) {
      hidden_.try_emplace(path.path, KeyMask{path.path, true, path.suggested, 0,
                                             std::string(path.has_default_name ? named_by_default
                                                                               : named_by_owner)});
      hidden_depth_ = opens(event) ? 1 : 0;
      paths_.pass(event);
    } else if (opens(event)) {
      paths_.enter(event, path);
    } else {
      take(path, event);
      paths_.pass(event);
    }
  }
  return true;
}

void KeySampler::take(const KeyPath& path, const assay_event& event) {
  const std::string_view text = event.kind == ASSAY_EVENT_TRUE    ? "true"
                                : event.kind == ASSAY_EVENT_FALSE ? "false"
                                : event.kind == ASSAY_EVENT_NULL  ? ""
                                                                  : sdk::view(event.text);
  if (path.rule != Mask::Rule::detect || mask_.detector() == nullptr || trim(text).empty()) {
    return;
  }
  const size_t last_dot = path.path.rfind('.');
  auto& siblings = values_[path.path.substr(0, last_dot == std::string::npos ? 0 : last_dot)];
  if (!siblings.contains(path.path) && ++path_count_ > most_paths) {
    return;
  }
  if (std::vector<std::string>& values = siblings[path.path]; values.size() < detect::sample_size) {
    values.emplace_back(cut_to_bytes(text, longest_sampled));
  }
}

std::vector<KeyMask> KeySampler::plan(std::string_view file_name) const {
  std::vector<KeyMask> keys;
  for (const auto& [path, key] : hidden_) {
    keys.push_back(key);
  }
  for (const auto& [parent, siblings] : values_) {
    std::vector<detect::ColumnSample> samples;
    for (const auto& [path, values] : siblings) {
      samples.push_back({path, values});
    }
    const auto judgements = mask_.detector()->judge(samples, file_name);
    for (size_t index = 0; index < samples.size(); ++index) {
      const detect::Judgement& found = judgements[index];
      if (found.kind || samples[index].values.size() >= fewest_to_clear) {
        keys.push_back({samples[index].name, found.kind.has_value(), found.kind, found.share,
                        found.reason, found.lookalikes});
      }
    }
  }
  std::ranges::stable_sort(keys, {}, &KeyMask::path);
  return keys;
}

} // namespace assay
