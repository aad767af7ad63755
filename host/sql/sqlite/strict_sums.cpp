#include "sql/sqlite/strict_functions.hpp"

#include <assay/values/ascii.hpp>
#include <assay/values/words.hpp>

#include <algorithm>
#include <cmath>

namespace assay::sql {
namespace {

enum class Figure : uint8_t { sum, avg, total };

// SQLite gives each group's sum zeroed memory, aligned to 8 bytes.
struct [[gnu::packed]] Sum {
  static constexpr int64_t parts_in_one = 1'000'000;

  __int128 parts;   // of the integers, and of the reals that are decimals of up to six places
  long double rest; // of the other reals
  int64_t count;
  int64_t reals;

  void add(int64_t number, int sign) {
    parts += static_cast<__int128>(number) * parts_in_one * sign;
    count += sign;
  }
  void add(double number, int sign) {
    // A product of decimals, such as 1.10 * 3, is a few bits off the decimal that it stands for.
    constexpr double slack = 0x1p-51;
    constexpr double largest_exact = 0x1p50;
    const double scaled = number * parts_in_one;
    const double whole = std::rint(scaled);
    if (std::abs(scaled) < largest_exact && std::abs(scaled - whole) <= std::abs(scaled) * slack) {
      parts += static_cast<int64_t>(whole) * sign;
    } else {
      rest += number * sign;
    }
    count += sign;
    reals += sign;
  }
  double divided_by(int64_t divisor) const {
    // One division of two exact doubles gives the nearest double.
    constexpr int64_t exact_limit = int64_t{1} << 53;
    if (rest == 0 && parts < exact_limit && parts > -exact_limit) {
      return static_cast<double>(parts) / (static_cast<double>(divisor) * parts_in_one);
    }
    return static_cast<double>((static_cast<long double>(parts) / parts_in_one + rest) / divisor);
  }
};

struct Definition {
  Connection& connection;
  Misreads& misreads;
  Figure figure;
};

// Returns whether it counts, as the number that SQLite makes of it.
bool takes_text(Definition& defined, std::string_view text) {
  Misreads& misreads = defined.misreads;
  const bool is_figure = std::ranges::any_of(text, values::is_digit);
  const bool is_blank = values::is_missing_marker(text);
  if (is_figure) {
    misreads.stop({"sql.text-as-number",
                   fmt::format("a sum or average met {}, which is no plain number",
                               misreads.describe(text, misreads.calls.summed)),
                   "make a number of it with replace and CAST, leave it out with typeof(x) IN "
                   "('integer', 'real'), or use dialect = \"duckdb\" for times and amounts"});
  } else if (!is_blank || defined.figure == Figure::avg) {
    misreads.warn({is_blank ? "sql.blank-text" : "sql.text-as-number",
                   fmt::format("a sum or average left out {}, as it does NULL",
                               misreads.describe(text, misreads.calls.summed)),
                   "count(x) still counts such cells; test typeof(x) to choose for yourself"});
  }
  return is_figure;
}

template <int Sign> void step(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  auto* sum = static_cast<Sum*>(sqlite3_aggregate_context(context, sizeof(Sum)));
  const int type = sqlite3_value_numeric_type(arguments[0]);
  if (sum == nullptr) {
    sqlite3_result_error_nomem(context);
  } else if (type == SQLITE_INTEGER) {
    sum->add(static_cast<int64_t>(sqlite3_value_int64(arguments[0])), Sign);
  } else if (type == SQLITE_FLOAT) {
    sum->add(sqlite3_value_double(arguments[0]), Sign);
  } else if (type != SQLITE_NULL) {
    auto& defined = *static_cast<Definition*>(sqlite3_user_data(context));
    defined.connection.shield(context, [&] {
      if (takes_text(defined, value_of(arguments[0]).text)) {
        sum->add(sqlite3_value_double(arguments[0]), Sign);
      }
    });
  }
}

void finish(sqlite3_context* context) {
  const Figure figure = static_cast<Definition*>(sqlite3_user_data(context))->figure;
  const auto* stored = static_cast<Sum*>(sqlite3_aggregate_context(context, 0));
  const Sum sum = stored != nullptr ? *stored : Sum{};
  if (sum.count == 0 && figure != Figure::total) {
    sqlite3_result_null(context);
  } else if (figure != Figure::sum || sum.reals > 0) {
    sqlite3_result_double(context, sum.divided_by(figure == Figure::avg ? sum.count : 1));
  } else if (const __int128 whole = sum.parts / Sum::parts_in_one;
             whole == static_cast<int64_t>(whole)) {
    sqlite3_result_int64(context, static_cast<int64_t>(whole));
  } else {
    sqlite3_result_error(context, "integer overflow; use total(x), which adds in floating point",
                         -1);
  }
}

} // namespace

void define_strict_sums(Connection& connection, Misreads& misreads) {
  for (const auto& [name, figure] :
       {std::pair{"sum", Figure::sum}, {"avg", Figure::avg}, {"total", Figure::total}}) {
    connection.require(sqlite3_create_window_function(
        connection.handle(), name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
        new Definition{connection, misreads, figure}, step<1>, finish, finish, step<-1>,
        [](void* defined) { delete static_cast<Definition*>(defined); }));
  }
}

} // namespace assay::sql
