#include "contracts/row_violations.hpp"

#include "base/text.hpp"
#include "masks/pseudonymizer.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using Places = TableFile::Places;

constexpr size_t longest_value = 80;

struct Shown {
  const Demand* demand;
  const RowViolation* fault;
  uint64_t count;

  auto rank() const {
    return std::tie(fault->place, fault->shift, demand->field, demand->code, demand->message);
  }
};

using LineAndColumn = std::pair<uint64_t, uint64_t>;

std::map<uint64_t, LineAndColumn> lines_of(const std::vector<Shown>& all, const Input& input) {
  std::map<uint64_t, LineAndColumn> lines;
  for (const auto& [demand, fault, count] : all) {
    lines[fault->place + fault->shift];
    lines[fault->first.value_or(0)];
  }
  LineCounter counter(input);
  for (auto& [offset, line] : lines) {
    counter.advance_to(offset);
    line = {counter.line(), counter.column()};
  }
  return lines;
}

int64_t rowid_at(uint64_t place) { return static_cast<int64_t>(place ^ TableFile::sign_bit); }

} // namespace

void RowViolations::add(const Demand& demand, RowViolation fault, std::string_view value) {
  const std::lock_guard lock(mutex_);
  Tally& tally = tallies_[&demand];
  std::vector<RowViolation>& kept = tally.kept;
  ++tally.count;
  if (log_ != nullptr || !demand.is_strict()) {
    tally.places.push_back(fault.place);
  }
  if (kept.size() == limit_) {
    if (kept.front().place < fault.place) {
      return;
    }
    std::ranges::pop_heap(kept, {}, &RowViolation::place);
    kept.pop_back();
  }
  fault.value = cut_to_bytes(without_spans(mask_, value), longest_value);
  kept.push_back(std::move(fault));
  std::ranges::push_heap(kept, {}, &RowViolation::place);
}

void RowViolations::add_unplaced(const Demand& demand, uint64_t rows, RowViolation example) {
  const std::lock_guard lock(mutex_);
  Tally& tally = tallies_[&demand];
  tally.count += rows;
  if (tally.kept.size() < limit_) {
    example.place = tally.kept.size();
    example.value = std::string(cut_to_bytes(without_spans(mask_, example.value), longest_value));
    example.row = std::string(cut_to_bytes(without_spans(mask_, example.row), longest_value));
    tally.kept.push_back(std::move(example));
    std::ranges::push_heap(tally.kept, {}, &RowViolation::place);
  }
}

void RowViolations::add_failing_rows(std::span<const uint64_t> places) {
  const std::lock_guard lock(mutex_);
  failing_rows_.insert(failing_rows_.end(), places.begin(), places.end());
}

void RowViolations::add_rows(std::span<const uint64_t> places) {
  if (log_ != nullptr) {
    const std::lock_guard lock(mutex_);
    log_->places.insert(log_->places.end(), places.begin(), places.end());
  }
}

Json RowViolations::settle(const Demand& demand, uint64_t rows) {
  Tally& tally = tallies_[&demand];
  const uint64_t count = tally.count;
  const Bound& bound = demand.allowed;
  const std::string statement = demand.statement();
  const bool passes =
      bound.limits.empty() ? count == 0 : bound.admits(static_cast<double>(count), rows);
  if (!bound.limits.empty()) {
    tally.is_within_bound = passes;
    tally.extent = fmt::format("; {} of {} failed, and the contract asks for {}",
                               with_commas(count), counted(rows, "row"), bound.description());
  }
  const bool rows_are_at_fault = passes || bound.admits(0, rows);
  if (!rows_are_at_fault) {
    shortfalls_.push_back({{.severity = demand.is_warning ? Severity::warning : Severity::error,
                            .code = "contract.measure",
                            .message = statement + tally.extent},
                           Json::object({{"field", demand.field}})});
  } else if (!passes && !demand.is_warning) {
    add_failing_rows(tally.places);
    if (log_ != nullptr) {
      for (const uint64_t place : tally.places) {
        log_->failures.emplace_back(place, log_->reasons.size());
      }
      log_->reasons.push_back(statement);
    }
  }
  if (count == 0 || !rows_are_at_fault) {
    tallies_.erase(&demand);
  }
  // A passed check may be shown without masks, which would hide the values of a list.
  const std::string message =
      demand.code == "table.enum" ? "must be one of the listed values" : demand.message;
  return Json::object({{"code", demand.code},
                       {"field", demand.field},
                       {"message", message},
                       {"rows", rows},
                       {"failing_rows", count},
                       {"passed", passes}});
}

bool RowViolations::fails_rows(const Demand& demand) const {
  const auto tally = tallies_.find(&demand);
  return tally != tallies_.end() && !tally->second.is_within_bound && !demand.is_warning;
}

uint64_t RowViolations::count_failing_rows() {
  std::ranges::sort(failing_rows_);
  return std::unique(failing_rows_.begin(), failing_rows_.end()) - failing_rows_.begin();
}

std::vector<Placed> RowViolations::placed(const TableFile& file, std::optional<Places> places,
                                          const std::string& table) {
  std::vector<Shown> all;
  for (auto& [demand, tally] : tallies_) {
    std::ranges::sort_heap(tally.kept, {}, &RowViolation::place);
    const size_t share = tally.is_within_bound
                             ? 1
                             : std::clamp<size_t>(limit_ / tallies_.size(), 1, tally.kept.size());
    for (size_t index = 0; index < share; ++index) {
      all.push_back({demand, &tally.kept[index], index + 1 < share ? 1 : tally.count - index});
    }
  }
  std::ranges::sort(all, {}, &Shown::rank);
  const auto lines = places == Places::offsets ? lines_of(all, *file.input())
                                               : std::map<uint64_t, LineAndColumn>();
  const auto row_at = [&](uint64_t place) {
    return places == Places::offsets ? fmt::format("line {}", lines.at(place).first)
           : places == Places::rows  ? fmt::format("row {}", place)
                                     : fmt::format("rowid {}", rowid_at(place));
  };

  std::vector<Placed> findings = shortfalls_;
  for (const auto& [demand, fault, count] : all) {
    const Tally& tally = tallies_.at(demand);
    auto& [finding, more] = findings.emplace_back(
        Placed{{.severity = demand->is_warning || tally.is_within_bound ? Severity::warning
                                                                        : Severity::error,
                .code = demand->code,
                .message = demand->statement(),
                .help = demand->help,
                .member = places == Places::offsets ? "" : table,
                .count = count}});
    more.set("field", demand->field);
    if (places == Places::offsets) {
      finding.offset = fault->place + fault->shift;
      std::tie(finding.line, finding.column) = lines.at(finding.offset);
    } else if (places == Places::rows) {
      finding.line = fault->place;
    } else if (!fault->row.empty()) {
      finding.message = fmt::format("{}: {}", fault->row, finding.message);
    } else if (places == Places::rowids) {
      finding.message = fmt::format("{}: {}", row_at(fault->place), finding.message);
      more.set("rowid", rowid_at(fault->place));
    }
    if (fault->first) {
      finding.message += fmt::format(", and {} has the same", row_at(*fault->first));
    } else if (!fault->first_file.empty()) {
      finding.message += fmt::format(", and {} has the same", fault->first_file);
    }
    finding.message += tally.extent;
    if (places != Places::offsets && !fault->value.empty()) {
      more.set("value", fault->value);
    }
  }
  return findings;
}

} // namespace assay::contracts
