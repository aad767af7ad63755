#include "detect/rules.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "detect/scan.hpp"
#include "detect/settings.hpp"

#include <re2/re2.h>

namespace assay::detect {
namespace {

Kind checked_kind(const std::string& name, const std::string& origin) {
  if (const auto kind = kind_named(name)) {
    return *kind;
  }
  fail("{}: there is no kind `{}`; the kinds are {}", origin, name,
       join({kind_names.begin(), kind_names.end()}, ", "));
}

Lists checked_list(const std::string& name, const std::string& origin) {
  std::vector<std::string> names;
  for (const NamedList& named : compiled::named_lists) {
    if (names.emplace_back(named.name) == name) {
      return named.list;
    }
  }
  fail("{}: there is no word list `{}`; the lists are {}", origin, name, join(names, ", "));
}

Rules::Pattern checked_pattern(const Json& entry) {
  const std::string origin = entry["origin"].text();
  auto expression = std::make_shared<const RE2>(entry["pattern"].text(), RE2::Quiet);
  if (!expression->ok()) {
    fail("{}: the pattern is not valid: {}; write it in RE2's syntax", origin, expression->error());
  }
  if (RE2::PartialMatch("", *expression)) {
    fail("{}: the pattern matches an empty text; make it match at least one character", origin);
  }
  return {checked_kind(entry["kind"].text(), origin), std::move(expression)};
}

// If the pattern has a group, only what the first one matches is hidden.
void add_matches(const Rules::Pattern& pattern, std::string_view text, std::vector<Span>& spans) {
  const int groups = pattern.expression->NumberOfCapturingGroups() > 0 ? 2 : 1;
  std::array<re2::StringPiece, 2> match;
  for (size_t at = 0;
       at < text.size() && pattern.expression->Match({text.data(), text.size()}, at, text.size(),
                                                     RE2::UNANCHORED, match.data(), groups);) {
    const re2::StringPiece hidden = match.at(static_cast<size_t>(groups - 1));
    if (!hidden.empty()) {
      const auto begin = static_cast<size_t>(hidden.data() - text.data());
      spans.push_back({pattern.kind, begin, begin + hidden.size()});
    }
    at = std::max(at + 1, static_cast<size_t>(match[0].end() - text.data()));
  }
}

// Spans that overlap become one, which is a secret if either was.
std::vector<Span> merged(std::vector<Span> spans) {
  std::ranges::stable_sort(spans, {}, &Span::begin);
  std::vector<Span> result;
  for (const Span& span : spans) {
    if (result.empty() || span.begin >= result.back().end) {
      result.push_back(span);
      continue;
    }
    result.back().end = std::max(result.back().end, span.end);
    result.back().kind = span.kind == Kind::secret ? span.kind : result.back().kind;
  }
  return result;
}

// So that a text keeps its lines, and a limit on a span's length cuts no character.
std::vector<Span> cut_at_lines(const std::vector<Span>& spans, std::string_view text) {
  std::vector<Span> result;
  for (const Span& span : spans) {
    size_t last = span.end;
    while (last > span.begin && last < text.size() && span.end - last < 3 &&
           is_continuation(text[last])) {
      --last;
    }
    for (size_t begin = span.begin; begin < last;) {
      const size_t end = std::min(text.substr(0, last).find_first_of("\r\n", begin), last);
      if (end > begin) {
        result.push_back({span.kind, begin, end});
      }
      begin = end + 1;
    }
  }
  return result;
}

} // namespace

std::vector<Span> Rules::find_spans(std::string_view text, Kinds lookalikes) const {
  std::vector<Span> spans = scan_text(lexicon, text, kinds, lookalikes);
  for (const Pattern& pattern : patterns) {
    add_matches(pattern, text, spans);
  }
  if (spans.empty()) {
    return spans;
  }
  return cut_at_lines(merged(std::move(spans)), text);
}

Rules read_rules(const Settings& settings) {
  Rules rules;
  rules.kinds = {};
  for (const std::string& name : settings.kinds) {
    rules.kinds.add(checked_kind(name, settings.origin));
  }
  for (const Json& entry : settings.words.items()) {
    const Lists list = checked_list(entry["list"].text(), entry["origin"].text());
    for (const std::string& word : entry["add"].strings()) {
      rules.lexicon.add(hash_of(word), list);
      if (const Words phrase(rules.lexicon, word); phrase.size() > 1) {
        rules.lexicon.add(hash_of(phrase.spelling(phrase.size() - 1)), list::phrase_end);
      }
    }
  }
  for (const Json& entry : settings.patterns.items()) {
    if (Rules::Pattern pattern = checked_pattern(entry); rules.kinds.has(pattern.kind)) {
      rules.patterns.push_back(std::move(pattern));
    }
  }
  return rules;
}

} // namespace assay::detect
