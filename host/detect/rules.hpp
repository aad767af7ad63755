#pragma once

#include "detect/detector.hpp"
#include "detect/lexicon.hpp"

namespace re2 {
class RE2;
}

namespace assay::detect {

// What a policy makes of the detectors.
struct Rules {
  struct Pattern {
    Kind kind;
    std::shared_ptr<const re2::RE2> expression;
  };

  Kinds kinds{list::any_kind};
  Lexicon lexicon;
  std::vector<Pattern> patterns;

  // As `Detector::find_spans`.
  std::vector<Span> find_spans(std::string_view text, Kinds lookalikes) const;
};

Rules read_rules(const Settings& settings);

} // namespace assay::detect
