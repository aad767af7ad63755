#include "sql/measure.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cmath>

namespace assay::sql {
namespace {

// Below this, a double holds every integer.
constexpr double exact_limit = 9007199254740992.0;
constexpr size_t most_tokens = 64;

template <typename Operation>
void combine(double* left, const double* right, size_t count, Operation operation) {
  std::transform(left, left + count, right, left, operation);
}

} // namespace

std::optional<size_t> column_named(const VirtualTable& table, const Token& token) {
  const std::vector<std::string>& names = table.column_names();
  const auto found = std::ranges::find(names, token.key, ascii_lower);
  return token.may_be_name() && found != names.end()
             ? std::optional(static_cast<size_t>(found - names.begin()))
             : std::nullopt;
}

const tables::Column* loaded_column(const VirtualTable& table, const Token& token) {
  const auto index = column_named(table, token);
  const bool is_keyword = token.is("null") || token.is("distinct") || token.is("all") ||
                          token.key.starts_with("current_");
  return index && token.is_identifier() && !is_keyword ? table.column(*index) : nullptr;
}

class Measure::Parser {
public:
  // What is known of a part of the expression. The bound only matters for integers.
  struct Range {
    bool is_integer;
    double bound;
  };
  using Parsed = std::optional<Range>;

  Connection& connection;
  const VirtualTable& table;
  const SqlText& text;
  size_t at;
  bool only_presence;
  std::vector<Step>& steps;

  Parsed sum() {
    Parsed left = product();
    while (left && (text[at].is("+") || text[at].is("-"))) {
      const char operation = text[at++].key[0];
      left = joined(operation, *left, product());
    }
    return left;
  }

private:
  Parsed product() {
    Parsed left = operand();
    while (left && (text[at].is("*") || text[at].is("/"))) {
      const char operation = text[at++].key[0];
      left = joined(operation, *left, operand());
    }
    return left;
  }

  Parsed joined(char operation, Range left, Parsed right) {
    if (!right || only_presence) {
      return std::nullopt;
    }
    steps.push_back({operation});
    const Range result{left.is_integer && right->is_integer,
                       operation == '*' ? left.bound * right->bound : left.bound + right->bound};
    return result.is_integer && operation == '/' ? std::nullopt : exact(result);
  }

  static Parsed exact(Range range) {
    return range.is_integer && range.bound >= exact_limit ? std::nullopt : Parsed(range);
  }

  Parsed operand() {
    if (text[at].is("(")) {
      ++at;
      const Parsed inner = sum();
      return text[at++].is(")") ? inner : std::nullopt;
    }
    if (text[at].kind == Token::Kind::number) {
      // SQLite's own reading of the digits.
      Statement literal = connection.prepare("SELECT " + text[at++].value);
      literal.step();
      steps.push_back({'n', nullptr, {literal[0].number()}});
      return exact({literal[0].kind == Value::Kind::integer, std::abs(literal[0].number())});
    }
    at += text[at].is_identifier() && text[at + 1].is(".") ? 2 : 0;
    const tables::Column* source = loaded_column(table, text[at++]);
    return source != nullptr ? column(*source) : std::nullopt;
  }

  Parsed column(const tables::Column& source) {
    const bool is_integer = !source.holds(Value::Kind::real);
    if (!only_presence && (source.holds(Value::Kind::text) || source.holds(Value::Kind::blob) ||
                           (!is_integer && source.holds(Value::Kind::integer)))) {
      return std::nullopt;
    }
    std::vector<double> values(source.entry_count());
    double bound = 0;
    for (uint32_t code = 1; code < values.size() && !only_presence; ++code) {
      values[code] = source.entry(code).number();
      bound = std::max(bound, std::abs(values[code]));
    }
    values[0] = NAN;
    steps.push_back({'c', &source, std::move(values)});
    return exact({is_integer, bound});
  }
};

std::optional<Measure> Measure::parse(Connection& connection, const VirtualTable& table,
                                      const SqlText& text, TokenRange range, bool only_presence) {
  if (range.last - range.first > most_tokens) {
    return std::nullopt;
  }
  Measure measure;
  Parser parser{connection, table, text, range.first, only_presence, measure.steps_};
  const auto whole = parser.sum();
  if (!whole || parser.at != range.last ||
      (whole->is_integer && whole->bound * static_cast<double>(table.row_count()) >= exact_limit)) {
    return std::nullopt;
  }
  measure.is_integer_ = whole->is_integer;
  measure.stack_.resize(measure.steps_.size() * block_rows);
  return measure;
}

std::span<const double> Measure::evaluate(size_t first, size_t count) {
  double* free = stack_.data();
  for (const Step& step : steps_) {
    if (step.operation == 'c') {
      step.column->with_codes([&](auto codes) {
        std::ranges::transform(codes.subspan(first, count), free,
                               [values = step.values.data()](size_t code) { return values[code]; });
      });
      free += block_rows;
      continue;
    }
    if (step.operation == 'n') {
      std::fill_n(free, count, step.values.front());
      free += block_rows;
      continue;
    }
    free -= block_rows;
    double* left = free - block_rows;
    switch (step.operation) {
    case '+':
      combine(left, free, count, std::plus<>());
      break;
    case '-':
      combine(left, free, count, std::minus<>());
      break;
    case '*':
      combine(left, free, count, std::multiplies<>());
      break;
    default:
      combine(left, free, count, [](double top, double bottom) {
        return bottom == 0 ? static_cast<double>(NAN) : top / bottom;
      });
    }
  }
  return {stack_.data(), count};
}

} // namespace assay::sql
