#include "sql/sqlite/functions.hpp"

#include "base/text.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace assay::sql {
namespace {

// Counting text as 0, as sum() does, would give a wrong figure without a word.
std::optional<double> number_of(sqlite3_value* value) {
  const int type = sqlite3_value_numeric_type(value);
  if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
    fail("a median, percentile or deviation met a value that is no number; leave such cells out "
         "with WHERE typeof(x) IN ('integer', 'real')");
  }
  return type == SQLITE_NULL ? std::nullopt : std::optional(sqlite3_value_double(value));
}

// `Whole` is the second argument that means the greatest value. With none it is the median.
template <int Whole, bool Interpolates> class Percentile {
public:
  void aim_at(double position) {
    const double fraction = position / Whole;
    if (fraction < 0 || fraction > 1 || (!numbers_.empty() && fraction != fraction_)) {
      fail("the second argument of this percentile must be one number from 0 to {}", Whole);
    }
    fraction_ = fraction;
  }
  void add(double number) { numbers_.push_back(number); }

  std::optional<double> result() {
    if (numbers_.empty()) {
      return std::nullopt;
    }
    const auto size = static_cast<double>(numbers_.size());
    double place =
        Interpolates ? fraction_ * (size - 1) : std::max(std::ceil(fraction_ * size) - 1, 0.0);
    // The product may be rounded up, as 0.07 * 100 is.
    place -= !Interpolates && place > 0 && place / size >= fraction_ ? 1 : 0;
    const auto lower = numbers_.begin() + static_cast<ptrdiff_t>(place);
    std::nth_element(numbers_.begin(), lower, numbers_.end());
    const double beyond = place - std::floor(place);
    const double upper = beyond > 0 ? *std::min_element(lower + 1, numbers_.end()) : *lower;
    return upper == *lower ? upper : std::lerp(*lower, upper, beyond);
  }

private:
  std::vector<double> numbers_;
  double fraction_ = 0.5;
};

// Welford's method, which keeps its digits when the mean is large.
template <bool OfSample, bool Root> class Spread {
public:
  void add(double number) {
    const double step = number - mean_;
    mean_ += step / ++count_;
    squares_ += step * (number - mean_);
  }

  std::optional<double> result() const {
    const double freedom = count_ - (OfSample ? 1 : 0);
    if (freedom <= 0) {
      return std::nullopt;
    }
    return Root ? std::sqrt(squares_ / freedom) : squares_ / freedom;
  }

private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

// Defines one of the above as an aggregate. Of no rows it is NULL.
template <typename Figure> void define_figure(Connection& connection, const char* name, int count) {
  const auto step = [](sqlite3_context* context, int given, sqlite3_value** arguments) {
    auto** figure = static_cast<Figure**>(sqlite3_aggregate_context(context, sizeof(Figure*)));
    if (figure == nullptr) {
      return sqlite3_result_error_nomem(context);
    }
    static_cast<Connection*>(sqlite3_user_data(context))->shield(context, [&] {
      *figure = *figure != nullptr ? *figure : new Figure;
      if constexpr (requires(Figure & some) { some.aim_at(0); }) {
        if (given > 1) {
          (*figure)->aim_at(number_of(arguments[1]).value_or(-1));
        }
      }
      if (const auto number = number_of(arguments[0])) {
        (*figure)->add(*number);
      }
    });
  };
  const auto finish = [](sqlite3_context* context) {
    auto** stored = static_cast<Figure**>(sqlite3_aggregate_context(context, 0));
    const std::unique_ptr<Figure> figure(stored != nullptr ? *stored : nullptr);
    if (const auto result = figure ? figure->result() : std::nullopt) {
      sqlite3_result_double(context, *result);
    }
  };
  connection.require(sqlite3_create_function(connection.handle(), name, count,
                                             SQLITE_UTF8 | SQLITE_DETERMINISTIC, &connection,
                                             nullptr, step, finish));
}

struct NamedFigure {
  const char* name;
  int arguments;
  void (*define)(Connection&, const char* name, int arguments);
};

template <typename Figure> constexpr NamedFigure named(const char* name, int arguments = 1) {
  return {name, arguments, define_figure<Figure>};
}

constexpr std::array figures{named<Percentile<1, true>>("median"),
                             named<Percentile<100, true>>("percentile", 2),
                             named<Percentile<1, true>>("percentile_cont", 2),
                             named<Percentile<1, false>>("percentile_disc", 2),
                             named<Spread<true, true>>("stddev"),
                             named<Spread<true, true>>("stdev"),
                             named<Spread<true, true>>("stddev_samp"),
                             named<Spread<false, true>>("stddev_pop"),
                             named<Spread<true, false>>("variance"),
                             named<Spread<true, false>>("var_samp"),
                             named<Spread<false, false>>("var_pop")};

std::string pcre_message(int status) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(status, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

class Matcher {
public:
  explicit Matcher(std::string_view pattern) { compile(pattern); }

  bool matches(std::string_view text) const {
    const auto match = [&](uint32_t options) {
      return pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
                         options, found_.get(), nullptr);
    };
    int status = match(0);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT) {
      status = match(PCRE2_NO_JIT);
    }
    if (status < PCRE2_ERROR_NOMATCH) {
      fail("REGEXP gave up ({}); simplify the pattern", pcre_message(status));
    }
    return status >= 0;
  }

private:
  void compile(std::string_view pattern) {
    int status = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                              PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF |
                                  PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C,
                              &status, &offset, nullptr));
    if (!code_) {
      fail("the REGEXP pattern is wrong at byte {}: {}", offset, pcre_message(status));
    }
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
  }

  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code_{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> found_{
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
};

void regexp(sqlite3_context* context, Arguments arguments) {
  const auto pattern = text_of(arguments[0]);
  const auto text = text_of(arguments[1]);
  if (!pattern || !text) {
    return;
  }
  if (auto* known = static_cast<Matcher*>(sqlite3_get_auxdata(context, 0))) {
    sqlite3_result_int(context, known->matches(*text) ? 1 : 0);
    return;
  }
  auto matcher = std::make_unique<Matcher>(*pattern);
  sqlite3_result_int(context, matcher->matches(*text) ? 1 : 0);
  sqlite3_set_auxdata(context, 0, matcher.release(),
                      [](void* kept) { delete static_cast<Matcher*>(kept); });
}

} // namespace

std::optional<std::string_view> text_of(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  if (text == nullptr) {
    return std::nullopt;
  }
  return std::string_view(text, static_cast<size_t>(sqlite3_value_bytes(value)));
}

sqlite3_value* Builtins::call(std::string_view name, Arguments arguments) {
  auto known = statements_.find({name, arguments.size()});
  if (known == statements_.end()) {
    const std::string select =
        name.starts_with('-')
            ? fmt::format("SELECT ? {} ?", name)
            : fmt::format("SELECT {}({})", name,
                          join(std::vector<std::string>(arguments.size(), "?"), ","));
    Connection& connection = connection_ ? *connection_ : connection_.emplace();
    known =
        statements_.emplace(std::pair(name, arguments.size()), connection.prepare(select)).first;
  }
  Statement& statement = known->second;
  sqlite3_reset(statement.handle());
  for (int place = 0; sqlite3_value * argument : arguments) {
    sqlite3_bind_value(statement.handle(), ++place, argument);
  }
  statement.step();
  return sqlite3_column_value(statement.handle(), 0);
}

void define_analyst_functions(Connection& connection) {
  for (const NamedFigure& figure : figures) {
    figure.define(connection, figure.name, figure.arguments);
  }
  connection.define("regexp", 2, SQLITE_DETERMINISTIC, regexp);
}

} // namespace assay::sql
