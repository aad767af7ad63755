#include "json/survey.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace assay::json {
namespace {

class PartSurvey : public Listener {
public:
  explicit PartSurvey(size_t column_limit) : column_limit_(column_limit) {}

  void open(const char* bracket, bool is_object) {
    if (depth_++ == 0) {
      if (is_object) {
        record = bracket;
        matcher_.start_record();
      } else {
        strays.add(bracket);
      }
    }
  }
  void close(const char* /*bracket*/, bool /*is_object*/) { --depth_; }
  void string(Quoted value) { word(ASSAY_EVENT_STRING, value.begin, value.end); }
  void word(uint32_t /*kind*/, const char* begin, const char* /*end*/) {
    if (depth_ == 0) [[unlikely]] {
      strays.add(begin);
    }
  }

  [[gnu::always_inline]] void key(Quoted key) {
    if (depth_ != 1) {
      return;
    }
    const uint32_t column =
        matcher_.match(key, [&](std::string_view name) { return find_or_add(name, key.begin); });
    if (column != Columns::none) {
      if (last_seen_[column] > record) {
        repeats.add(key.begin);
      }
      last_seen_[column] = key.begin;
    }
  }

  Columns columns; // at most one past the limit
  std::vector<const char*> first_seen;
  const char* record = nullptr;
  Places strays;
  Places repeats;

private:
  uint32_t find_or_add(std::string_view name, const char* at) {
    const uint32_t known = columns.find(name);
    if (known != Columns::none || columns.size() > column_limit_) {
      return known;
    }
    first_seen.push_back(at);
    last_seen_.push_back(record);
    return columns.add(name);
  }

  size_t column_limit_;
  size_t depth_ = 0;
  KeyMatcher matcher_;
  std::vector<const char*> last_seen_;
};

class RowMeasure : public Listener {
public:
  explicit RowMeasure(size_t width) : width_(width) {}

  void open(const char* bracket, bool is_object) {
    if (depth_ == 0) {
      row_ = bracket;
      values_ = is_object ? width_ + 1 : 0;
    }
    values_ += depth_++ == 1 ? 1 : 0;
  }
  void close(const char* /*bracket*/, bool /*is_object*/) {
    if (--depth_ == 0 && values_ != width_) {
      misfits.add(row_);
    }
  }
  void string(Quoted value) { word(ASSAY_EVENT_STRING, value.begin, value.end); }
  void word(uint32_t /*kind*/, const char* begin, const char* /*end*/) {
    values_ += depth_ == 1 ? 1 : 0;
    if (depth_ == 0) {
      misfits.add(begin);
    }
  }

  Places misfits;

private:
  size_t width_;
  size_t depth_ = 0;
  size_t values_ = 0;
  const char* row_ = nullptr;
};

Columns in_order_of_place(const std::unordered_map<std::string, const char*>& first_seen) {
  std::map<const char*, std::string_view> by_place;
  for (const auto& [name, at] : first_seen) {
    by_place.emplace(at, name);
  }
  Columns columns;
  for (const auto& [at, name] : by_place) {
    columns.add(name);
  }
  return columns;
}

} // namespace

Survey::Survey(const sdk::Call& call, const JsonTable& table)
    : parts(table.shape == JsonTable::Shape::lines ? split_lines(call, stride)
                                                   : split_items(call, table.text, stride)) {
  if (table.shape == JsonTable::Shape::rows) {
    measure_rows(call, table);
    return;
  }
  const size_t column_limit = call.count_setting("max_columns");
  std::unordered_map<std::string, const char*> first_seen;
  uint64_t faulty_part = parts.size();
  std::mutex mutex;
  call.parallel(parts.size(), [&](uint64_t index, uint32_t /*lane*/) {
    // Past a fault, the cuts between parts may be wrong.
    if (const std::lock_guard lock(mutex); index > faulty_part || too_wide_) {
      return;
    }
    PartSurvey part(column_limit);
    const std::optional<ParseFailure> fault = parse_part(call, table, parts[index], part);
    const std::lock_guard lock(mutex);
    if (fault && index < faulty_part) {
      faulty_part = index;
      fault_ = fault;
    }
    for (size_t column = 0; column < part.columns.size(); ++column) {
      const char* at = part.first_seen[column];
      const char*& known = first_seen.try_emplace(part.columns.names()[column], at).first->second;
      known = std::min(known, at);
    }
    too_wide_ = first_seen.size() > column_limit;
    has_rows_ |= part.record != nullptr;
    strays_.merge(part.strays);
    repeats_.merge(part.repeats);
  });
  if (!too_wide_) {
    columns = in_order_of_place(first_seen);
  }
}

// Such a table was found by parsing the whole document, so it has no fault of syntax.
void Survey::measure_rows(const sdk::Call& call, const JsonTable& table) {
  has_rows_ = true;
  too_wide_ = table.columns.size() > call.count_setting("max_columns");
  std::mutex mutex;
  call.parallel(parts.size(), [&](uint64_t index, uint32_t /*lane*/) {
    RowMeasure part(table.columns.size());
    parse_part(call, table, parts[index], part);
    const std::lock_guard lock(mutex);
    misfits_.merge(part.misfits);
  });
}

bool Survey::refuse(const sdk::Call& call) {
  if (refused_) {
    return true;
  }
  if (fault_) {
    report_in_run(call, *fault_);
  } else if (too_wide_) {
    call.unchecked({.code = "json.many-columns",
                    .message = fmt::format("the records have over {} different keys",
                                           call.count_setting("max_columns")),
                    .help = "raise plugins.json.max_columns in the policy, or use a filter"});
  } else if (misfits_.count() > 0) {
    call.error({.code = "json.row-length",
                .message = "this row is not an array of one value for each of the named columns",
                .help = "add or remove values, with null for one that is missing",
                .offset = offset_of(call, misfits_.first()),
                .count = misfits_.count()});
  } else if (!has_rows_ && strays_.count() > 0) {
    call.error({.code = "json.no-table",
                .message = "no record is an object, so there are no columns",
                .help = "a table is an array of objects, or an object on each line; "
                        "use a filter for other shapes"});
  } else {
    return false;
  }
  refused_ = true;
  return true;
}

void Survey::warn(const sdk::Call& call) const {
  if (!has_rows_) {
    call.warning({.code = "json.no-records",
                  .message = "the table has no records, and so no columns",
                  .help = "if it should have some, get the file again"});
  }
  if (strays_.count() > 0) {
    call.warning({.code = "json.not-an-object",
                  .message = "a record that is not an object was left out",
                  .help = "make each record an object, or use a filter to read them all",
                  .offset = offset_of(call, strays_.first()),
                  .count = strays_.count()});
  }
  if (repeats_.count() > 0) {
    call.warning({.code = "json.repeated-key",
                  .message = "this key is already in its record, and the last value was used",
                  .help = "rename or remove one of the two",
                  .offset = offset_of(call, repeats_.first()),
                  .count = repeats_.count()});
  }
}

} // namespace assay::json
