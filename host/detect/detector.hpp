#pragma once

#include "detect/kind.hpp"

#include <memory>
#include <span>
#include <vector>

namespace assay::detect {

// The bytes [begin, end) of a text, which start and end on whole characters.
struct Span {
  Kind kind;
  size_t begin;
  size_t end;

  bool operator==(const Span&) const = default;
};

// A table's column, or all the values at one path of a document.
struct ColumnSample {
  // The header, or the path's keys joined by dots. Empty if there is none.
  std::string name;
  // Filled cells as text, numbers and dates too. Up to `sample_size`, from all over the column.
  std::vector<std::string> values;
};
constexpr size_t sample_size = 200;

struct Judgement {
  // Set if the column as a whole is of this kind. Any other may still hold spans.
  std::optional<Kind> kind;
  // How many of the sample's values look like the kind, from 0 to 1.
  double share = 0;
  // In plain words, and never with a value. Also given where values overruled a name.
  std::string reason;
  // What an open column's values only look like, as SKUs may look like phone numbers. Pass it to
  // `find_spans` with each of its cells; it does not apply to one that holds a sentence.
  Kinds lookalikes;
};

struct Rules;
struct Settings;

// Finds personal data by what it is. Cheap to make and to copy, and safe to share among threads.
// All of it takes linear time, and accepts any bytes.
class Detector {
public:
  // Every kind, with the bundled words.
  Detector();
  // Fails on an unknown kind or list, or a
  // bad pattern. Who gets masked output is for the caller to decide.
  explicit Detector(const Settings& settings);

  // In order, and never overlapping. No span holds a line break.
  std::vector<Span> find_spans(std::string_view text, Kinds lookalikes = {}) const;

  // One judgement for each column. Give all of a table's columns, as they tell on each other.
  // `table` is the name of the table or file, if there is one.
  std::vector<Judgement> judge(std::span<const ColumnSample> columns,
                               std::string_view table = {}) const;

  // The kind of one value beside its key, dotted path or label, where there is no sample. Quick for
  // a key that suggests nothing. If there is none, the value may still hold spans.
  std::optional<Kind> judge_value(std::string_view key, std::string_view value) const;

  // The kind that a name suggests before any value is seen.
  std::optional<Kind> suggested_by(std::string_view name) const;
  // As `Judgement::lookalikes`, from a key alone.
  Kinds lookalikes_under(std::string_view key) const;

private:
  std::shared_ptr<const Rules> rules_;
};

} // namespace assay::detect
