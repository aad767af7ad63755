// Columns that are masked by a label above their header, not by their own name.
#pragma once

#include "base/json.hpp"
#include "policy/mask.hpp"

#include <map>
#include <mutex>

namespace assay {

class MaskedLabels {
public:
  // `facts` are a plugin's. They are read at the first question, which must wait until the plugin
  // has named the table's columns or given an event.
  MaskedLabels(const Mask& mask, const Json& facts, uint32_t table = 0)
      : mask_(mask), facts_(facts), table_(table) {}

  // The masked label over the column with this name as written, or null. From any thread.
  const std::string* over(std::string_view name) const;

private:
  void read_facts() const;

  const Mask& mask_;
  const Json& facts_;
  uint32_t table_;
  mutable std::once_flag once_;
  mutable std::map<std::string, std::string, std::less<>> labels_;
};

} // namespace assay
