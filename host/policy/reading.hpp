// Reading options: how to read a file where its bytes do not settle it.
#pragma once

#include "base/field.hpp"
#include "base/glob.hpp"
#include "policy/policy.hpp"

namespace assay {

// Each that is not given is left to the reader. As JSON, for users and plugins, each has its name.
struct ReadingOptions {
  // `arguments` may hold other members too.
  static ReadingOptions from(const Json& arguments);
  Json to_json() const;
  // Takes those that `later` gives.
  void update(const ReadingOptions& later);

  std::optional<std::string> as{}; // a format, or one of its extensions
  std::optional<std::string> encoding{};
  std::optional<std::string> delimiter{};
  std::optional<std::string> quote{};
  std::optional<uint64_t> header_row{};
  std::optional<uint64_t> data_row{};
  std::optional<std::string> range{};
  std::optional<std::string> comment{};
  std::optional<std::string> totals{};
  std::optional<std::string> decimal_mark{};
  std::optional<std::string> date_order{};
  std::optional<std::string> text_columns{};
  std::optional<std::string> null_values{};
  // No user's option: a contract has readers keep padding, and rows with no values.
  bool as_written = false;
  // Nor this: a source also lists tables that lie within others, as Excel's named tables do.
  bool with_views = false;
};

// Each is at once a flag, a tool argument and a key of `read` in a [[files]] rule.
// There, `as` is the rule's own key `format`.
const std::vector<Field>& reading_options();

// The reading options among a caller's arguments.
Json reading_arguments(const Json& arguments);

// The options for each file: the policy's matching rules in order, then the caller's.
class ReadingRules {
public:
  // `arguments` may hold other members too.
  ReadingRules(const Policy& policy, const Json& arguments);

  ReadingOptions options_for(std::string_view path) const;
  // The same as a plugin takes them.
  Json for_file(std::string_view path) const { return options_for(path).to_json(); }

private:
  std::vector<std::pair<Glob, ReadingOptions>> rules_;
  Packing packing_;
  ReadingOptions given_;
};

} // namespace assay
