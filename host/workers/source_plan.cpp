#include "workers/source_plan.hpp"

#include "base/text.hpp"
#include "masks/names.hpp"
#include "masks/plan.hpp"
#include "workers/opening.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <unordered_map>

namespace assay {
namespace {

// Thrown to stop a scan.
struct EnoughRows {};

void take_samples(SourceCall& source, uint32_t table, std::vector<detect::ColumnSample>& samples) {
  std::vector<uint32_t> all(samples.size());
  std::iota(all.begin(), all.end(), 0);
  uint64_t rows = 0;
  const auto take = [&](const assay_batch& batch) {
    const uint64_t wanted = std::min(batch.rows, most_sampled_rows - rows);
    bool are_full = true;
    for (size_t slot = 0; slot < samples.size(); ++slot) {
      const std::vector<std::string>& sample = samples[slot].values;
      for (uint64_t row = 0; row < wanted && sample.size() < detect::sample_size; ++row) {
        add_to_sample(samples[slot], text_at(batch, slot, row));
      }
      are_full = are_full && sample.size() == detect::sample_size;
    }
    if ((rows += wanted) == most_sampled_rows || are_full) {
      throw EnoughRows{};
    }
  };
  source.reading().set("row_limit", most_sampled_rows);
  try {
    source.peek(table, all, take, true);
  } catch (const EnoughRows&) {
    // That is how a scan is stopped.
  }
  source.reading().erase("row_limit");
}

// A column's cells are masked apart from their rows, so every row's label is read first.
void read_pairs(SourceCall& source, const Mask& mask, uint32_t table,
                std::vector<ColumnMask>& plan) {
  std::vector<uint32_t> columns;
  for (uint32_t index = 0; index < plan.size(); ++index) {
    if (plan[index].label_column) {
      columns.insert(columns.end(), {index, *plan[index].label_column});
    }
  }
  if (columns.empty()) {
    return;
  }
  const std::vector<uint32_t> pairs = columns;
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  const auto slot_of = [&](uint32_t index) {
    return static_cast<size_t>(std::ranges::lower_bound(columns, index) - columns.begin());
  };
  std::mutex mutex;
  const auto take = [&](const assay_batch& batch) {
    std::unordered_map<std::string_view, bool> may_hide;
    for (size_t pair = 0; pair < pairs.size(); pair += 2) {
      const size_t value_slot = slot_of(pairs[pair]);
      const size_t label_slot = slot_of(pairs[pair + 1]);
      for (uint64_t row = 0; row < batch.rows; ++row) {
        const std::string_view label = text_at(batch, label_slot, row);
        const auto [known, is_new] = may_hide.try_emplace(label);
        known->second = is_new ? label.size() <= longest_label && mask.hides(label) : known->second;
        if (known->second) {
          const std::lock_guard lock(mutex);
          hide_if_labelled(mask, label, text_at(batch, value_slot, row), plan[pairs[pair]]);
        }
      }
    }
  };
  source.peek(table, columns, take, false);
}

} // namespace

bool is_grid(const Offering& format) {
  return format.offers("source") &&
         (!format.offers("reader") || format.details["untyped"].is_true());
}

std::vector<ColumnMask> plan_source(SourceCall& source, const Mask& mask, uint32_t table,
                                    const std::string& name, Pairs pairs) {
  std::vector<detect::ColumnSample> samples;
  for (std::string& header : source.columns(table)) {
    samples.push_back({std::move(header), {}});
  }
  if (mask.empty() || samples.empty()) {
    return plan_table(mask, samples, "");
  }
  if (mask.detector() != nullptr) {
    take_samples(source, table, samples);
  }
  std::vector<ColumnMask> plan =
      plan_table(mask, samples,
                 name.empty() ? stem_of(source.context().catalog(), source.input().name()) : name);
  if (pairs == Pairs::read) {
    read_pairs(source, mask, table, plan);
  }
  return plan;
}

std::optional<std::vector<ColumnMask>> plan_if_readable(const JobContext& context,
                                                        const Offering& format, const Input& input,
                                                        Json reading, uint32_t table, Pairs pairs) {
  try {
    SourceCall source(context, format, input, std::move(reading));
    const std::vector<std::string> names = source.tables();
    if (table >= names.size()) {
      return std::nullopt;
    }
    return plan_source(source, context.mask().for_file(input.name()), table, names[table], pairs);
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::failed) {
      throw;
    }
    return std::nullopt;
  }
}

} // namespace assay
