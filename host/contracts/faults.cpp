#include "contracts/faults.hpp"

#include "base/text.hpp"
#include "masks/stand_ins.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using Places = TableFile::Places;

struct Shown {
  const Demand* demand;
  const Fault* fault;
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

void Faults::add(const Demand& demand, Fault fault, std::string_view value) {
  constexpr size_t longest_value = 80;
  const std::lock_guard lock(mutex_);
  auto& [count, kept] = tallies_[&demand];
  ++count;
  if (kept.size() == limit_) {
    if (kept.front().place < fault.place) {
      return;
    }
    std::ranges::pop_heap(kept, {}, &Fault::place);
    kept.pop_back();
  }
  fault.value = cut_to_bytes(without_spans(mask_, value), longest_value);
  kept.push_back(std::move(fault));
  std::ranges::push_heap(kept, {}, &Fault::place);
}

void Faults::add_failing_rows(std::span<const uint64_t> places) {
  const std::lock_guard lock(mutex_);
  failing_rows_.insert(failing_rows_.end(), places.begin(), places.end());
}

uint64_t Faults::count_failing_rows() {
  std::ranges::sort(failing_rows_);
  return std::unique(failing_rows_.begin(), failing_rows_.end()) - failing_rows_.begin();
}

std::vector<Placed> Faults::placed(const TableFile& file, Places places, const std::string& table) {
  std::vector<Shown> all;
  for (auto& [demand, tally] : tallies_) {
    std::ranges::sort_heap(tally.kept, {}, &Fault::place);
    const size_t share = std::clamp<size_t>(limit_ / tallies_.size(), 1, tally.kept.size());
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

  std::vector<Placed> findings;
  for (const auto& [demand, fault, count] : all) {
    auto& [finding, more] = findings.emplace_back(
        Placed{{.code = demand->code,
                .message = fmt::format("`{}` {}", demand->field, demand->message),
                .help = demand->help,
                .member = places == Places::offsets ? "" : table,
                .count = count}});
    more.set("field", demand->field);
    if (places == Places::offsets) {
      finding.offset = fault->place + fault->shift;
      std::tie(finding.line, finding.column) = lines.at(finding.offset);
    } else if (places == Places::rows) {
      finding.line = fault->place;
    } else {
      finding.message = fmt::format("{}: {}", row_at(fault->place), finding.message);
      more.set("rowid", rowid_at(fault->place));
    }
    if (fault->first) {
      finding.message += fmt::format(", and {} has the same", row_at(*fault->first));
    }
    if (places != Places::offsets && !fault->value.empty()) {
      more.set("value", fault->value);
    }
  }
  return findings;
}

} // namespace assay::contracts
