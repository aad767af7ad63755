#include "baseline/drift.hpp"

#include "base/text.hpp"
#include "baseline/baseline.hpp"
#include "diff/change_list.hpp"
#include "masks/pseudonymizer.hpp"
#include "tables/key_names.hpp"
#include "workers/host.hpp"

#include <assay/values/ascii.hpp>
#include <assay/values/dates.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace assay::baseline {
namespace {

// Standard errors that chance alone seldom gives.
constexpr double beyond_chance = 3;
// Fewer rows than this are no large gain, and fewer values do not show a column's range.
constexpr double few = 10;
constexpr double days_in_year = 365;
constexpr size_t described_at_most = 8;

// One version of a column.
struct Sample {
  const Json& column;
  double rows;

  const Json& operator[](std::string_view key) const { return column[key]; }
  double values() const { return rows - column["nulls"].real() - column["odd"].real(); }
};

struct Share {
  double part;
  double whole;

  double value() const { return part / whole; }
};

// How many standard errors lie between two shares.
double errors_apart(Share before, Share after) {
  const double pooled = (before.part + after.part) / (before.whole + after.whole);
  const double variance = pooled * (1 - pooled) * (1 / before.whole + 1 / after.whole);
  return variance > 0 ? std::abs(before.value() - after.value()) / std::sqrt(variance) : 0;
}

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

std::string spelled(const Json& point) {
  return point.is_number() ? fmt::format("{:.7g}", point.real()) : point.text();
}

// A number, or a date as its day.
double position(const Json& point) {
  if (point.is_number()) {
    return point.real();
  }
  const auto date = values::WrittenDate::read(point.text());
  return date ? date->day({}).value_or(values::Day::from_serial(0)).serial() : 0;
}

// Whole numbers come to have decimals, and empty columns values, in ordinary updates.
bool is_retyping(const std::string& from, const std::string& to) {
  const auto widened = [](const std::string& type) {
    constexpr std::string_view whole = "integer";
    return type.starts_with(whole) ? "real" + type.substr(whole.size()) : type;
  };
  return from != "empty" && to != "empty" && widened(from) != widened(to);
}

constexpr const char* digits = "0123456789";

// Such as 2026-10, 2026Q4 or 2026-W41.
bool is_period(std::string_view label) {
  constexpr size_t longest = 8;
  return (label.starts_with("19") || label.starts_with("20")) &&
         label.find_first_not_of(digits) == 4 && label.size() <= longest &&
         values::is_digit(label.back()) &&
         label.find_first_not_of("0123456789-/ HMQW") == label.npos;
}

bool holds_periods(Sample sample) {
  const Json::Object& categories = sample["categories"].members();
  return !categories.empty() && std::ranges::all_of(categories, [](const Json::Member& category) {
    return is_period(category.key);
  });
}

// As run-42 follows run-41.
bool counts_on(std::string from, std::string to) {
  const bool is_later = from.size() == to.size() ? from < to : from.size() < to.size();
  std::erase_if(from, values::is_digit);
  std::erase_if(to, values::is_digit);
  return is_later && from == to;
}

// Whether a column tells which drop its rows are of, so that each drop has other values.
bool marks_the_drop(const std::string& name, Sample before, Sample after) {
  if (holds_periods(before) && holds_periods(after)) {
    return true;
  }
  if (before["distinct"].count() != 1 || after["distinct"].count() != 1) {
    return false;
  }
  if (before["min"].is_number() && after["min"].real() > 0) {
    return std::ranges::any_of(split(ascii_lower(name), '_'), [](const std::string& word) {
      return contains({"batch", "run", "period", "quarter", "month", "week", "day"}, word);
    });
  }
  const Json::Object& from = before["categories"].members();
  const Json::Object& to = after["categories"].members();
  return !from.empty() && !to.empty() && counts_on(from.front().key, to.front().key);
}

// A column of few values may have just one by chance. One of another type is reported as that.
bool has_collapsed(Sample before, Sample after) {
  constexpr uint64_t varied = 5;
  return before["distinct"].count() >= varied && after["distinct"].count() == 1 &&
         after.values() >= few && before["min"].type() == after["min"].type();
}

class DriftCheck {
public:
  DriftCheck(const Host& host, bool has_statistics, bool names_tables)
      : host_(host), ignored_(host.policy()["drift.ignore"].strings()),
        has_statistics_(has_statistics), names_tables_(names_tables) {
    std::ranges::transform(ignored_, ignored_.begin(), folded);
  }

  // `after` is null if the table is gone.
  void compare_tables(const Json& before, const Json& after) {
    table_ = before["name"].text();
    column_.clear();
    if (after.is_null() || after.has("error")) {
      add("table", true,
          after.is_null() ? "the table is gone"
                          : "the table cannot be read: " + after["error"].text());
      return;
    }
    const double old_rows = before["rows"].real();
    const double new_rows = after["rows"].real();
    compare_rows(before["rows"].count(), after["rows"].count());
    compare_layouts(before, after);
    std::map<std::string_view, const Json*> columns;
    for (const Json& column : after["columns"].items()) {
      columns.emplace(column["name"].text(), &column);
    }
    for (const Json& column : before["columns"].items()) {
      column_ = column["name"].text();
      if (const auto found = columns.find(column_); found != columns.end() && old_rows > 0 &&
                                                    new_rows > 0 &&
                                                    !contains(ignored_, folded(column_))) {
        compare_columns({column, old_rows}, {*found->second, new_rows});
      }
    }
  }

  Json::Array take() { return std::move(measures_); }

private:
  double limit(const std::string& key) const { return host_.policy()["drift." + key].real(); }

  void add(const char* measure, bool drifted, const std::string& message, Json before = {},
           Json after = {}) {
    Json& added = measures_.emplace_back(Json::object({{"table", table_}}));
    if (!column_.empty()) {
      added.set("column", column_);
    }
    added.set("measure", measure);
    added.set("drifted", drifted);
    added.set("message", names_tables_ ? fmt::format("in {}, {}", table_, message) : message);
    if (!before.is_null()) {
      added.set("before", std::move(before));
      added.set("after", std::move(after));
    }
  }

  void compare_rows(uint64_t before, uint64_t after) {
    if (before == after) {
      return;
    }
    const double move = std::abs(static_cast<double>(after) - static_cast<double>(before));
    const double share = before == 0 ? 0 : move / static_cast<double>(before);
    const bool drifted = after < before ? share >= limit("rows_lost") && (move > 1 || after == 0)
                                        : share >= limit("rows_gained") && move >= few;
    add("rows", drifted,
        fmt::format("rows went from {} to {}", with_commas(before), with_commas(after)), before,
        after);
  }

  void compare_layouts(const Json& before, const Json& after) {
    ChangeList account;
    account.add_table(before, after);
    for (const Json& changes : account.tables().items()) {
      for (const std::string& name : changes["columns_lost"].strings()) {
        column_ = name;
        add("column", true, fmt::format("column {} is gone", name));
      }
      for (const Json& column : changes["columns_retyped"].items()) {
        column_ = column["name"].text();
        add("type", is_retyping(column["from"].text(), column["to"].text()),
            fmt::format("{} is {} instead of {}", column_, column["to"].text(),
                        column["from"].text()));
      }
    }
  }

  void compare_columns(Sample before, Sample after) {
    compare_shares("nulls", "empty", before, after);
    if (!has_statistics_ || before.column.has("masked") || after.column.has("masked")) {
      return;
    }
    compare_shares("odd", "odd", before, after);
    if (has_collapsed(before, after)) {
      add_distinct(true, before, after);
      return;
    }
    // New rows bring new keys.
    if (tables::is_named_like_a_key(column_) || marks_the_drop(column_, before, after) ||
        (before["counter"].is_true() && after["counter"].is_true())) {
      return;
    }
    if (before.column.has("min") && before["min"].type() == after["min"].type()) {
      compare_ranges(before, after);
    }
    if (before.column.has("mean") && after.column.has("mean")) {
      compare_means(before, after);
    }
    constexpr double rows_of_a_category = 4;
    if (before.column.has("categories") && after.column.has("distinct") &&
        !after.column.has("min") &&
        before.values() >= rows_of_a_category * before["distinct"].real()) {
      compare_categories(before, after);
    }
  }

  void compare_shares(const char* key, const char* adjective, Sample before, Sample after) {
    const Share from{before[key].real(), before.rows};
    const Share to{after[key].real(), after.rows};
    if (const double move = std::abs(to.value() - from.value()); move > 0) {
      add(key,
          move >= limit("nulls") &&
              (errors_apart(from, to) >= beyond_chance || to.part == to.whole),
          fmt::format("{} cells in {} went from {} to {}", adjective, column_,
                      percent(from.value()), percent(to.value())),
          from.value(), to.value());
    }
  }

  void compare_ranges(Sample before, Sample after) {
    Json from = Json::array({before["min"], before["max"]});
    Json to = Json::array({after["min"], after["max"]});
    if (from == to) {
      return;
    }
    const double least = position(before["min"]);
    const double greatest = position(before["max"]);
    const double size = std::max(
        greatest - least,
        before["min"].is_string() ? days_in_year : std::max(std::abs(least), std::abs(greatest)));
    const double beyond =
        std::max(least - position(after["min"]), position(after["max"]) - greatest);
    add("range", before.values() >= few && size > 0 && beyond > limit("range") * size,
        fmt::format("{} runs from {} to {}, and ran from {} to {}", column_, spelled(after["min"]),
                    spelled(after["max"]), spelled(before["min"]), spelled(before["max"])),
        std::move(from), std::move(to));
  }

  void compare_means(Sample before, Sample after) {
    const double move = std::abs(after["mean"].real() - before["mean"].real());
    if (move == 0) {
      return;
    }
    const double old_spread = before["deviation"].real();
    const double new_spread = after["deviation"].real();
    // A share of a mean near zero is no measure.
    const double size =
        std::max(std::abs(before["mean"].real()), 2 * std::min(old_spread, new_spread));
    const double error =
        std::hypot(old_spread / std::sqrt(before.values()), new_spread / std::sqrt(after.values()));
    add("mean", move >= limit("mean") * size && move >= beyond_chance * error,
        fmt::format("the mean of {} went from {} to {}", column_, spelled(before["mean"]),
                    spelled(after["mean"])),
        before["mean"], after["mean"]);
  }

  // The baseline may have been saved with no masks.
  Json shares_of(Sample sample) const {
    Json shares = Json::object();
    for (const auto& [label, count] : sample["categories"].members()) {
      Json& share = shares.slot(without_spans(host_.mask(), label));
      share = share.real() + count.real() / (sample.rows - sample["nulls"].real());
    }
    return shares;
  }

  void add_distinct(bool drifted, Sample before, Sample after) {
    add("distinct", drifted,
        fmt::format("distinct values of {} went from {} to {}", column_,
                    with_commas(before["distinct"].count()),
                    with_commas(after["distinct"].count())),
        before["distinct"], after["distinct"]);
  }

  void compare_categories(Sample before, Sample after) {
    if (!after.column.has("categories")) {
      add_distinct(after["distinct"].real() >= 2 * before["distinct"].real() + few, before, after);
      return;
    }
    const Json from = shares_of(before);
    const Json to = shares_of(after);
    Json either = from;
    either.update(to);
    const double old_count = before.rows - before["nulls"].real();
    const double new_count = after.rows - after["nulls"].real();
    double gained = 0;
    double lost = 0;
    double chi_square = 0;
    // Of the category to name: whether it is lost, and how far it moved.
    std::pair<bool, double> gravest;
    std::string named;
    for (const auto& [label, share] : either.members()) {
      const double move = to[label].real() - from[label].real();
      const double errors = errors_apart({from[label].real() * old_count, old_count},
                                         {to[label].real() * new_count, new_count});
      (move > 0 ? gained : lost) += std::abs(move);
      chi_square += errors * errors;
      const bool is_lost =
          !to.has(label) && -move >= limit("lost_category") && errors >= beyond_chance;
      if (const std::pair own(is_lost, std::abs(move)); own > gravest) {
        gravest = own;
        named = label;
      }
    }
    if (gravest.second == 0) {
      return;
    }
    const auto categories = static_cast<double>(either.members().size());
    const bool is_sure = chi_square >= categories + beyond_chance * std::sqrt(4 * categories);
    add("categories", gravest.first || (is_sure && std::max(gained, lost) >= limit("categories")),
        fmt::format("the categories of {} moved, \"{}\" from {} to {}", column_, named,
                    percent(from[named].real()), percent(to[named].real())),
        from, to);
  }

  const Host& host_;
  std::vector<std::string> ignored_;
  bool has_statistics_;
  bool names_tables_;
  // What is being compared.
  std::string table_;
  std::string column_;
  Json::Array measures_;
};

} // namespace

Json::Array measure_drift(const Host& host, const Json& before, const Json& after,
                          bool has_statistics) {
  const Json::Array& tables = before["tables"].items();
  DriftCheck gauge(host, has_statistics, tables.size() > 1);
  const Json none;
  for (const auto& [old_index, new_index] : pair_tables(table_names(before), table_names(after))) {
    if (old_index && !tables[*old_index].has("error")) {
      gauge.compare_tables(tables[*old_index],
                           new_index ? after["tables"].items()[*new_index] : none);
    }
  }
  return gauge.take();
}

Json::Array measure_shrinkage(const Json& before, const Json& after) {
  const uint64_t from = before["size"].count();
  const uint64_t to = after["size"].count();
  Json::Array measures;
  if (2 * to < from) {
    measures.push_back(Json::object({{"measure", "size"},
                                     {"drifted", true},
                                     {"message", fmt::format("its size went from {} to {} bytes",
                                                             with_commas(from), with_commas(to))},
                                     {"before", from},
                                     {"after", to}}));
  }
  return measures;
}

std::string describe_drift(const Json::Array& measures) {
  std::vector<std::string> messages;
  for (const Json& measure : measures) {
    if (measure["drifted"].is_true()) {
      messages.push_back(measure["message"].text());
    }
  }
  if (const size_t count = messages.size(); count > described_at_most) {
    messages.resize(described_at_most);
    messages.push_back(fmt::format("and {} more", count - described_at_most));
  }
  return join(messages, "; ");
}

} // namespace assay::baseline
