#include "base/text.hpp"
#include "sql/sqlite/functions.hpp"
#include "sql/sqlite/strict_functions.hpp"

#include <assay/values/ascii.hpp>
#include <assay/values/moment.hpp>
#include <assay/values/words.hpp>

#include <algorithm>
#include <array>

namespace assay::sql {
namespace {

constexpr std::array date_functions{"date",      "time",      "datetime",
                                    "julianday", "unixepoch", "strftime"};
constexpr size_t day_size = std::string_view("2026-03-25").size();

// The commonest calls take a plain ISO date, and need not go to SQLite.
std::optional<values::Moment> plain_moment(std::string_view date) {
  const bool has_time =
      date.size() == std::string_view("2026-03-25 09:30:00").size() && date[16] == ':';
  return has_time                  ? values::iso_datetime(date)
         : date.size() == day_size ? values::iso_date(date)
                                   : std::nullopt;
}

std::optional<std::string> picked_from(std::string_view date, std::string_view format) {
  std::string picked;
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      picked += format[at];
    } else if (const char part = ++at < format.size() ? format[at] : '%'; part == 'Y') {
      picked += date.substr(0, 4);
    } else if (part == 'm' || part == 'd') {
      picked += date.substr(part == 'm' ? 5 : 8, 2);
    } else {
      return std::nullopt;
    }
  }
  return picked.empty() ? std::nullopt : std::optional(picked);
}

class DateFunction {
public:
  DateFunction(std::string_view name, std::shared_ptr<Builtins> builtins, Misreads& misreads)
      : name_(name), place_(name_ == "strftime" ? 1 : 0), builtins_(std::move(builtins)),
        misreads_(&misreads) {}

  void operator()(sqlite3_context* context, Arguments arguments) {
    format_ = place_ == 1 && !arguments.empty() ? value_of(arguments[0]).text
              : name_ == "date"                 ? "%Y-%m-%d"
                                                : "";
    const std::string_view date =
        arguments.size() == place_ + 1 ? value_of(arguments[place_]).text : "";
    const auto plain = plain_moment(date);
    if (plain && name_ == "julianday") {
      constexpr int64_t seconds_before_1970 = 210'866'760'000;
      return set_result(
          context, Value::of(static_cast<double>(plain->seconds + seconds_before_1970) / 86400));
    }
    if (const auto picked = plain ? picked_from(date, format_) : std::nullopt) {
      return set_result(context, Value::of(*picked));
    }
    sqlite3_value* result = builtins_->call(name_, arguments);
    const bool gave_null = sqlite3_value_type(result) == SQLITE_NULL;
    sqlite3_result_value(context, result);
    if (arguments.size() <= place_ || std::ranges::any_of(arguments, [](sqlite3_value* argument) {
          return sqlite3_value_type(argument) == SQLITE_NULL;
        })) {
      return;
    }
    const Arguments moment = arguments.subspan(place_);
    if (gave_null) {
      explain_null(arguments);
    } else {
      check_number(moment);
      check_months(moment);
      check_offset(moment);
    }
  }

private:
  static std::string_view text(sqlite3_value* argument) { return text_of(argument).value_or(""); }

  void name_unread(std::string_view value, const char* reason, const char* help) {
    const Misreads::Calls& calls = misreads_->calls;
    const auto is_tested = [](const auto& date) { return date.second; };
    // A statement that tests the result for NULL is looking for such values.
    if (!calls.is_tested.empty() && std::ranges::all_of(calls.is_tested, is_tested)) {
      return;
    }
    tables::Warning warning{
        "sql.not-a-date",
        fmt::format("{} {} {}", name_, reason, misreads_->describe(value, calls.dated)), help};
    if (std::ranges::none_of(calls.is_tested, is_tested) &&
        std::ranges::any_of(value, values::is_digit)) {
      misreads_->stop(std::move(warning));
    } else {
      misreads_->warn(std::move(warning));
    }
  }

  void explain_null(Arguments arguments) {
    const std::string_view value = text(arguments[place_]);
    const auto stop = [&](std::string_view what, const char* help) {
      misreads_->stop(
          {"sql.not-a-date", fmt::format("{} would give NULL for {}", name_, what), help});
    };
    if (place_ == 1 && value.find('%') != std::string_view::npos) {
      return stop("its arguments in this order", "the format comes first: strftime('%Y-%m', x)");
    }
    if (values::is_missing_marker(value)) {
      return;
    }
    const Arguments moment = arguments.subspan(place_);
    const auto reads = [&](size_t count) {
      return sqlite3_value_type(builtins_->call("julianday", moment.first(count))) != SQLITE_NULL;
    };
    if (reads(moment.size())) {
      return stop("this format", "it knows %Y %m %d %H %M %S %f %j %w %W %s and %J");
    }
    if (moment.size() > 1 && (reads(1) || reads(2)) && !is_number(moment[0])) {
      return stop("this modifier", "it knows such ones as '+7 days', '-1 month', 'start of "
                                   "month', 'weekday 1' and 'localtime'");
    }
    name_unread(value, "would give NULL for", is_number(moment[0]) ? number_advice : text_advice);
  }

  static bool is_number(sqlite3_value* argument) {
    return Contents::of(value_of(argument)).has(sort_of_value::number | sort_of_value::numeral);
  }

  // A bare number counts days since 4714 BC, which few columns do. A part of a day is a time.
  void check_number(Arguments moment) {
    constexpr double first_day_of_year_1000 = 2086302;
    const bool gives_only_time =
        name_ == "time" || (place_ == 1 && format_.find_first_of("YmdjWwFs") == std::string::npos);
    if ((sqlite3_value_type(moment[0]) == SQLITE_TEXT &&
         text(moment[0]).find_first_of("-:", 1) != std::string::npos) ||
        !is_number(moment[0]) ||
        (moment.size() > 1 &&
         contains({"unixepoch", "auto", "julianday"}, ascii_lower(text(moment[1]))))) {
      return;
    }
    const double days = sqlite3_value_double(moment[0]);
    if (days < first_day_of_year_1000 &&
        !(gives_only_time && (days <= 1 || !tables::is_whole(days)))) {
      name_unread(text(moment[0]), "would count days since 4714 BC for", number_advice);
    }
  }

  // SQLite counts on from a day that the new month lacks: 31 January plus a month is 3 March.
  void check_months(Arguments moment) {
    constexpr int shortest_month = 28;
    const auto day_after = [&](size_t count) {
      const std::string_view date = text(builtins_->call("date", moment.first(count)));
      return date.size() == day_size ? (date[8] - '0') * 10 + date[9] - '0' : 0;
    };
    for (size_t index = 1; index < moment.size(); ++index) {
      const std::string step = ascii_lower(text(moment[index]));
      if ((step.find("month") == step.npos && step.find("year") == step.npos) ||
          step.starts_with("start") || step.find('.') != step.npos ||
          (index + 1 < moment.size() &&
           contains({"floor", "ceiling"}, ascii_lower(text(moment[index + 1]))))) {
        continue;
      }
      if (const int day = day_after(index); day > shortest_month && day_after(index + 1) != day) {
        tables::Warning warning{
            "sql.month-overflow",
            fmt::format("{} moves day {} to a month that lacks it, and SQLite runs on into the "
                        "next month",
                        name_, day),
            "put 'start of month' first, or use dialect = \"duckdb\", which stops at the month's "
            "end"};
        // A statement about today must not work on some days and fail on others.
        if (ascii_lower(text(moment[0])) == "now") {
          misreads_->warn(std::move(warning));
        } else {
          misreads_->stop(std::move(warning));
        }
      }
    }
  }

  void check_offset(Arguments moment) {
    const std::string_view value = value_of(moment[0]).text;
    const size_t sign = value.find_first_of("+-", day_size);
    if (moment.size() == 1 && sign != std::string_view::npos && value.substr(sign + 1) != "00:00" &&
        (name_ == "time" || format_.find_first_of("YmdHjWw") != std::string::npos)) {
      misreads_->warn({"table.time-zones",
                       "date, time and strftime give days and hours in UTC, not at the times' own "
                       "offset",
                       "for those as written, pass substr(x, 1, 19)"});
    }
  }

  static constexpr const char* number_advice = "add the modifier 'unixepoch' for seconds since "
                                               "1970, or rebuild it as 2026-03-25 with substr";
  static constexpr const char* text_advice = "write dates as 2026-03-25 and times as 09:30, set "
                                             "date_order for a file, or find such values "
                                             "with date(x) IS NULL";

  std::string_view name_;
  size_t place_; // of the date among the arguments
  std::shared_ptr<Builtins> builtins_;
  Misreads* misreads_;
  std::string_view format_; // of the call in hand
};

} // namespace

bool is_date_function(std::string_view name) {
  return std::ranges::find(date_functions, name) != date_functions.end();
}

void define_strict_dates(Connection& connection, Misreads& misreads) {
  const auto builtins = std::make_shared<Builtins>();
  for (const char* name : date_functions) {
    connection.define(name, -1, SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                      DateFunction(name, builtins, misreads));
  }
}

} // namespace assay::sql
