// Runs the bundled plugins in this process.
#pragma once

#include "loader/plugin_call.hpp"

namespace assay::fuzz {

void require(bool holds, std::string_view property);

// A number that the input picks, for sizes and widths.
uint64_t choice_of(std::string_view bytes);

// What the host's own parser makes of a text, if it takes it.
std::optional<Json> parsed(std::string_view text);

struct Verdict {
  bool operator==(const Verdict&) const = default;

  bool is_valid;
  bool is_invalid; // neither, if it is unchecked
  Json facts;
  Json findings;
};

class Bench final : public PluginEnvironment {
public:
  // `settings` replace the defaults of the format's plugin.
  explicit Bench(std::string_view format, Json settings = Json::object());

  const Catalog& catalog() const override;
  const Json& settings(std::string_view /*plugin*/) const override { return settings_; }
  size_t max_findings() const override { return 100; }
  bool may_read(const std::string& /*path*/) const override { return false; }
  bool advance(uint64_t /*bytes*/) const override { return true; }

  const Offering& format() const { return format_; }

  Verdict validate(std::string_view bytes) const;
  // Holds an interface to the rules of `assay plugins check`: spans lie within the input, a split
  // reading equals the whole one, and so on. Returns a hash of what it delivered, or 0 for damage.
  uint64_t exercise(std::string_view interface_name, std::string_view bytes) const;
  // Nothing if the input is beyond repair.
  std::optional<std::string> repair(std::string_view strategy, std::string_view bytes) const;

private:
  const Offering& format_;
  Json settings_;
};

} // namespace assay::fuzz
