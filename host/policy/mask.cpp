#include "policy/mask.hpp"

#include "base/glob.hpp"
#include "base/text.hpp"
#include "detect/settings.hpp"
#include "policy/gate.hpp"
#include "policy/narrowing.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

namespace assay {
namespace {

enum class Shape { separator, lower, upper, digit, caseless };

Shape shape_of(int32_t point) {
  switch (utf8proc_category(point)) {
  case UTF8PROC_CATEGORY_LL:
    return Shape::lower;
  case UTF8PROC_CATEGORY_LU:
  case UTF8PROC_CATEGORY_LT:
    return Shape::upper;
  case UTF8PROC_CATEGORY_ND:
    return Shape::digit;
  case UTF8PROC_CATEGORY_LO:
  case UTF8PROC_CATEGORY_LM:
  case UTF8PROC_CATEGORY_MC:
  case UTF8PROC_CATEGORY_MN:
    return Shape::caseless;
  default:
    return Shape::separator;
  }
}

// A name's letters and digits in lower case, and the offsets at which a word may start or end.
struct Words {
  explicit Words(std::string_view name) {
    const std::string text = is_ascii(name) ? std::string(name) : composed(name);
    Shape before = Shape::separator;
    size_t last_start = 0;
    for (size_t offset = 0; offset < text.size();) {
      int32_t point = 0;
      const auto size = static_cast<size_t>(
          utf8proc_iterate(reinterpret_cast<const uint8_t*>(&text[offset]), -1, &point));
      const Shape shape = shape_of(point);
      if (before == Shape::upper && shape == Shape::lower) {
        breaks[last_start] = true; // the last capital of "HTMLEmail" starts a word
      } else if (shape != before || shape == Shape::caseless) {
        breaks.back() = true;
      }
      if (shape != Shape::separator) {
        last_start = letters.size();
        const std::string_view character = std::string_view(text).substr(offset, size);
        letters += size == 1 ? ascii_lower(character) : folded(character);
        breaks.resize(letters.size() + 1);
      }
      before = shape;
      offset += size;
    }
    breaks.back() = true;
  }

  bool has(std::string_view field) const {
    for (size_t at = letters.find(field); at != std::string::npos;
         at = letters.find(field, at + 1)) {
      const size_t end = at + field.size();
      // "emails" holds the same data as "email".
      if (breaks[at] && (breaks[end] || (letters[end] == 's' && breaks[end + 1]))) {
        return true;
      }
    }
    return false;
  }

  std::string letters;
  std::vector<bool> breaks{true};
};

std::vector<std::string> letters_of(const Json& names) {
  std::vector<std::string> all;
  for (const Json& name : names.items()) {
    if (std::string letters = Words(name.text()).letters; !letters.empty()) {
      all.push_back(std::move(letters));
    }
  }
  return all;
}

constexpr std::string_view every_name = "*";

// An entry of `hide` or `show` is a whole name, with or without what stands above it.
bool is_listed(const std::vector<std::string>& entries, std::string_view name,
               std::string_view parent) {
  if (entries.empty()) {
    return false;
  }
  const std::string path = folded(fmt::format(".{}.{}", parent, trim(name)));
  return std::ranges::any_of(entries, [&](const std::string& entry) {
    return entry == every_name || path.ends_with('.' + entry);
  });
}

// The owner who masks `email` at the command line means addresses under any other name too.
std::vector<std::string> kinds_for_owner(const Policy& policy, const detect::Detector& detector) {
  std::vector<std::string> kinds;
  for (const std::string& name : policy["mask.fields"].strings()) {
    const auto kind = detector.suggested_by(name);
    if (kind == detect::Kind::email || kind == detect::Kind::phone) {
      kinds.emplace_back(detect::name_of(*kind));
    }
  }
  return kinds;
}

} // namespace

struct Mask::Settings {
  struct FileRule {
    Glob pattern;
    std::vector<std::string> hide;
    std::vector<std::string> show;
    std::vector<std::string> known;
  };

  std::optional<detect::Detector> detector;
  std::vector<std::string> fields;
  std::vector<std::string> added_fields;
  std::vector<std::string> default_fields;
  std::vector<std::string> allowed;
  std::vector<std::string> skipped;
  std::vector<FileRule> rules;
  Packing packing;
  std::string token_key;
  std::string locked_by;
};

Mask::Mask(const Policy& policy, std::string token_key)
    : makes_tokens_(policy["mask.mode"].text() == "token") {
  auto settings = std::make_shared<Settings>();
  detect::Settings wanted{policy["mask.detect"].strings(), policy.entry("mask.detect").origin,
                          policy["mask.words"], policy["mask.patterns"]};
  // Made for every audience, so that a fault in its words or patterns is always told.
  detect::Detector detector(wanted);
  if (policy.audience() == Audience::owner && policy.is_default("mask.detect")) {
    wanted.kinds = kinds_for_owner(policy, detector);
    detector = wanted.kinds.empty() ? detector : detect::Detector(wanted);
  }
  if (!wanted.kinds.empty()) {
    settings->detector = detector;
  }
  settings->fields = letters_of(policy["mask.fields"]);
  if (const auto added = std::ranges::find(policy.entries(), added_fields_key, &Policy::Entry::key);
      added != policy.entries().end()) {
    settings->added_fields = letters_of(added->value);
  }
  settings->default_fields = letters_of(policy["mask.default_fields"]);
  settings->allowed = letters_of(policy["mask.allow"]);
  settings->skipped = letters_of(policy["mask.skip"]);
  bool rule_hides = false;
  for (const Json& rule : policy["files"].items()) {
    if (rule.has("mask")) {
      settings->rules.push_back({Glob::anywhere(rule["match"].text()),
                                 rule["mask"]["hide"].strings(), rule["mask"]["show"].strings(),
                                 rule["mask"]["known"].strings()});
      rule_hides = rule_hides || !settings->rules.back().hide.empty();
    }
  }
  settings->packing = policy.packing();
  settings->token_key = std::move(token_key);
  settings->locked_by = policy.entry("mask.fields").locked_by;
  if (settings->detector || !settings->fields.empty() || rule_hides) {
    settings_ = std::move(settings);
  }
}

Mask Mask::for_files(const std::vector<std::string_view>& paths) const {
  Mask mask = *this;
  if (!settings_ || is_for_file_) {
    return mask;
  }
  mask.is_for_file_ = true;
  const auto fold = [](const std::string& name) { return folded(trim(name)); };
  for (const Settings::FileRule& rule : settings_->rules) {
    const auto matches = [&](std::string_view path) {
      return settings_->packing.matches(rule.pattern, without_backup_suffix(path));
    };
    if (std::ranges::any_of(paths, matches)) {
      std::ranges::transform(rule.hide, std::back_inserter(mask.hidden_), fold);
    }
    if (std::ranges::all_of(paths, matches)) {
      std::ranges::transform(rule.show, std::back_inserter(mask.shown_), fold);
      std::ranges::transform(rule.known, std::back_inserter(mask.known_), fold);
    }
  }
  const bool has_general_masks = settings_->detector || !settings_->fields.empty();
  if (mask.hidden_.empty() && settings_->added_fields.empty() &&
      (!has_general_masks || contains(mask.shown_, every_name))) {
    mask.settings_.reset();
  }
  return mask;
}

Mask Mask::without_tokens() const {
  Mask mask = *this;
  mask.makes_tokens_ = false;
  return mask;
}

const std::string& Mask::token_key() const {
  static const std::string none;
  return settings_ ? settings_->token_key : none;
}

const detect::Detector* Mask::detector() const {
  return settings_ && settings_->detector ? &*settings_->detector : nullptr;
}

std::optional<detect::Kind> Mask::default_kind(std::string_view name) const {
  constexpr size_t longest_name = 64;
  if (detector() == nullptr || name.size() > longest_name ||
      !contains(settings_->default_fields, Words(name).letters)) {
    return std::nullopt;
  }
  return detector()->suggested_by(name);
}

Mask::Rule Mask::rule_for(std::string_view name, std::string_view parent) const {
  if (!settings_) {
    return Rule::show;
  }
  const auto is_added = [&](const std::string& field) { return Words(name).has(field); };
  if (is_listed(hidden_, name, parent) || std::ranges::any_of(settings_->added_fields, is_added)) {
    return Rule::hide;
  }
  if (is_listed(shown_, name, parent)) {
    return Rule::show;
  }
  if (settings_->fields.empty() && settings_->allowed.empty() && settings_->skipped.empty()) {
    return Rule::detect;
  }
  const Words words(name);
  const auto is_in_name = [&](const std::string& field) { return words.has(field); };
  if (contains(settings_->allowed, words.letters)) {
    return Rule::show;
  }
  if (std::ranges::any_of(settings_->fields, is_in_name)) {
    return Rule::hide;
  }
  return std::ranges::any_of(settings_->skipped, is_in_name) ? Rule::show : Rule::detect;
}

bool Mask::acknowledges(std::string_view name, std::string_view parent) const {
  return rule_for(name, parent) != Rule::detect || is_listed(known_, name, parent);
}

bool Mask::hides(std::string_view name) const {
  const Rule rule = rule_for(name);
  return rule == Rule::hide ||
         (rule == Rule::detect && detector() != nullptr && detector()->suggested_by(name));
}

std::string Mask::explain(std::string_view name) const {
  return fmt::format("`{}` is masked as personal data; {}", name,
                     !settings_ || settings_->locked_by.empty()
                         ? "the owner can lift the mask with mask.allow in the policy, or --no-mask"
                         : "only a change to " + settings_->locked_by + " can lift the mask");
}

} // namespace assay
