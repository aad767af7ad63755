// The file as one table of untyped cells.
#pragma once

#include "csv/survey.hpp"

#include <assay/source.hpp>

namespace assay::csv {

class Source {
public:
  explicit Source(const sdk::Call& call);

  static std::vector<std::string> tables() { return {""}; }
  std::vector<std::string> columns(uint32_t table);
  void scan(uint32_t table, std::span<const uint32_t> columns, const assay_batch_sink& sink);

private:
  bool has_sound_header();
  const Survey& surveyed();
  std::optional<Survey> sound_head(uint64_t row_limit) const;
  bool report_damage();
  size_t used_width();

  const sdk::Call& call_;
  Layout layout_;
  std::optional<Survey> survey_;
  std::optional<size_t> used_width_;
  std::optional<bool> sound_header_;
};

} // namespace assay::csv
