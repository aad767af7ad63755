#include "csv/dialect.hpp"

#include <algorithm>
#include <tuple>

namespace assay::csv {
namespace {

constexpr size_t npos = std::string_view::npos;
// In rising order of how often they occur in values, which settles a tie.
constexpr std::string_view delimiters = "\t;|,";

size_t errors(const Sample& sample) { return sample.ragged + sample.faulty; }

bool has_quoted_cell(const Sample::Place& place) { return place.has_quoted_cell; }

bool has_text_after_quote(const Sample::Place& place) {
  return place.fault == QuoteError::text_after_quote;
}

// 3,50 or 1,234.5 or -7 %, but not 1,2,3.
bool is_one_number(std::string_view cell) {
  const size_t first = cell.find(',');
  if (first == npos) {
    return true;
  }
  constexpr std::string_view digits = "0123456789";
  if (first == 0 || digits.find(cell[first - 1]) == npos ||
      cell.find_first_not_of("0123456789+-.,%()$' eE€£\u00A0") != npos) {
    return false;
  }
  const bool several = cell.rfind(',') != first;
  for (size_t comma = first; comma != npos; comma = cell.find(',', comma + 1)) {
    const size_t group =
        std::min(cell.find_first_not_of(digits, comma + 1), cell.size()) - comma - 1;
    if (group == 0 || (several && group != 3)) {
      return false;
    }
  }
  return true;
}

// How many cells of the last row hold another separator, other than as part of a number.
size_t unsplit_cells(const Sample& sample) {
  const auto& cells = sample.rows.back().cells;
  return std::count_if(cells.begin(), cells.end(), [](std::string_view cell) {
    return cell.find_first_of("\t;|") != npos || !is_one_number(cell);
  });
}

class Detector {
public:
  Detector(std::string_view bytes, Line begin, const Options& options)
      : bytes_(bytes), begin_(begin), options_(options) {}

  Detection detect() const {
    if (options_.delimiter) {
      return {with_best_quoting(*options_.delimiter)};
    }
    Detection best{with_best_quoting(options_.usual_delimiter)};
    const std::string_view head = sampled(best.sample);
    std::optional<char> splits_only_data;
    for (const char delimiter : delimiters) {
      if (delimiter == options_.usual_delimiter || delimiter == options_.quote ||
          head.find(delimiter) == npos) {
        continue;
      }
      Sample other = with_best_quoting(delimiter);
      if (!is_table(other)) {
        splits_only_data = has_even_data(other) ? delimiter : splits_only_data;
      } else if (!is_table(best.sample) || misfit(other) < misfit(best.sample)) {
        const auto rival = rival_of(other, best.sample);
        best = {std::move(other), rival};
      } else if (!best.rival_delimiter) {
        best.rival_delimiter = rival_of(best.sample, other);
      }
    }
    if (!is_table(best.sample)) {
      best.rival_delimiter = splits_only_data;
    }
    if (auto numbers = as_column_of_numbers(best.sample)) {
      return {std::move(*numbers), ','};
    }
    return best;
  }

private:
  Sample read(Dialect dialect) const {
    dialect.comment = options_.comment.value_or("");
    return {bytes_, begin_, dialect, options_};
  }

  std::string_view sampled(const Sample& sample) const {
    return bytes_.substr(0, std::max(sample.end(), begin_.offset)).substr(begin_.offset);
  }

  Sample with_best_escapes(char delimiter, char quote) const {
    Sample doubled = read({delimiter, quote});
    if (doubled.faulty > 0 && sampled(doubled).find(std::string{'\\', quote}) != npos) {
      Sample escaped = read({delimiter, quote, true});
      if (errors(escaped) == 0) {
        return escaped;
      }
    }
    return doubled;
  }

  // Double quotes, unless the rows leave no doubt about another way.
  Sample with_best_quoting(char delimiter) const {
    Sample usual = with_best_escapes(delimiter, options_.quote.value_or('"'));
    if (options_.quote) {
      return usual;
    }
    const bool uses_quotes = std::any_of(usual.places.begin(), usual.places.end(), has_quoted_cell);
    // Tab-separated values are often written with no quoting at all, as in: "Hi" she said.
    if (delimiter == '\t' && !uses_quotes &&
        std::any_of(usual.places.begin(), usual.places.end(), has_text_after_quote)) {
      Sample bare = read({delimiter, no_quote});
      if (errors(bare) == 0 && bare.width > 1) {
        return bare;
      }
    }
    if (!uses_quotes && delimiter != '\'' && sampled(usual).find('\'') != npos) {
      Sample single = with_best_escapes(delimiter, '\'');
      const auto quoted = static_cast<size_t>(
          std::count_if(single.places.begin(), single.places.end(), has_quoted_cell));
      const bool throughout = quoted == single.rows.size() && quoted == usual.rows.size();
      if (errors(single) == 0 && single.stray_quotes == 0 && quoted > 0 &&
          (errors(usual) > 0 || single.maker.has_met_escapes || (throughout && quoted > 1))) {
        return single;
      }
    }
    return usual;
  }

  // A separator in the header alone may be part of one column's name.
  bool is_table(const Sample& sample) const {
    if (sample.width < 2) {
      return false;
    }
    const auto data = std::span(sample.rows).subspan(sample.header + 1);
    return data.size() < 2 || sample.dialect.delimiter == options_.usual_delimiter ||
           std::any_of(data.begin(), data.end(), [](auto& row) { return row.cells.size() > 1; });
  }

  static bool has_even_data(const Sample& sample) {
    if (sample.data_rows() == 0) {
      return false;
    }
    const auto data = std::span(sample.rows).subspan(sample.header + 1);
    return std::all_of(data.begin(), data.end(), [&](const auto& row) {
      return row.cells.size() > 1 && row.cells.size() == data.front().cells.size();
    });
  }

  // The rows that a reading leaves unexplained come first.
  using Misfit = std::tuple<size_t, size_t, size_t, size_t, size_t>;
  static Misfit misfit(const Sample& sample) {
    return {errors(sample) + sample.stray_quotes + sample.header, errors(sample),
            unsplit_cells(sample), max_columns + 2 - sample.width,
            delimiters.find(sample.dialect.delimiter)};
  }

  std::optional<char> rival_of(const Sample& winner, const Sample& loser) const {
    const bool as_good = is_table(loser) && errors(loser) == 0 &&
                         std::get<0>(misfit(loser)) == std::get<0>(misfit(winner));
    return as_good ? std::optional(loser.dialect.delimiter) : std::nullopt;
  }

  // Under a header of one field, the commas of 3,50 and 1,200 belong to the numbers.
  std::optional<Sample> as_column_of_numbers(const Sample& split) const {
    if (split.dialect.delimiter != ',' || split.width != 1 || split.ragged == 0) {
      return std::nullopt;
    }
    Sample whole = read({no_delimiter, split.dialect.quote});
    const auto data = std::span(whole.rows).subspan(whole.header + 1);
    if (whole.faulty == 0 && std::all_of(data.begin(), data.end(),
                                         [](auto& row) { return is_one_number(row.cells[0]); })) {
      return whole;
    }
    return std::nullopt;
  }

  std::string_view bytes_;
  Line begin_;
  const Options& options_;
};

} // namespace

Detection detect_dialect(std::string_view bytes, Line begin, const Options& options) {
  return Detector(bytes, begin, options).detect();
}

} // namespace assay::csv
