#include "contracts/holdings.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "loader/findings.hpp"
#include "tables/cache.hpp"
#include "tables/dates.hpp"
#include "tables/typing.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

// What the columns of the tables that a query has read hold.
class Holdings {
public:
  Holdings(Host& host, Control& control, const sql::Query& query, const sql::SqlText& text,
           const sql::Answer& answer)
      : host_(host), control_(control), query_(query), answer_(answer),
        tells_types_apart_(names(text, "typeof")) {}

  // Of several columns with this name, the most doubtful counts.
  Holding of(const std::string& name) {
    const auto [known, is_new] = known_.try_emplace(name);
    for (size_t index = 0; is_new && index < answer_.reading.items().size(); ++index) {
      const std::string& table = answer_.reading.items()[index]["table"].text();
      Holding held =
          query_.sources.front().is_database ? in_database(table, name) : in_file(table, name);
      if (held.kind == known->second.kind && held.shape != known->second.shape) {
        held.shape.clear();
      }
      if (held.kind >= known->second.kind) {
        known->second = std::move(held);
      }
    }
    return known->second;
  }

  // Whether some row has this value and no day for it. A small number is taken for a day BC.
  bool lacks_day(const std::string& value, const std::string& day) const {
    constexpr int first_day_of_year_0 = 1721059;
    const std::string condition = fmt::format("coalesce({}, 0) < {}", day, first_day_of_year_0);
    return std::ranges::any_of(answer_.reading.items(), [&](const Json& receipt) {
      return !sample(receipt["table"].text(), value, condition).empty();
    });
  }

private:
  static constexpr uint64_t sample_size = 200;

  // Some of the values in rows that meet the condition, other than markers such as n/a. None if the
  // table cannot give this value.
  std::vector<std::string> sample(const std::string& table, const std::string& value,
                                  const std::string& condition) const {
    sql::Query probe = query_;
    probe.sql = fmt::format("SELECT DISTINCT {0} FROM {1} WHERE {2} AND trim({0}) <> '' LIMIT {3}",
                            value, sql::quote_name(table), condition, sample_size);
    std::vector<std::string> found;
    try {
      sql::run_query(host_, control_, probe, [&](const sql::Answer&, sql::Row row) {
        if (row[0].is_number() || !tables::is_missing_marker(row[0].text)) {
          found.emplace_back(row[0].is_number() ? "0" : row[0].text);
        }
      });
    } catch (const Error& error) {
      const std::string_view reason = error.what();
      if (reason.find("no such ") == reason.npos && reason.find("misuse of ") == reason.npos) {
        throw;
      }
    }
    return found;
  }

  Holding of_text(const std::string& table, const std::string& column) const {
    const auto texts = [&](std::string_view test, const std::string& pattern) {
      return sample(table, column,
                    fmt::format("typeof({0}) = 'text' AND {0} {1} {2}", column, test,
                                sql::quote_text(pattern)));
    };
    const std::string iso_day = "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*";
    const std::vector<std::string> others = texts("NOT GLOB", iso_day);
    if (!texts("GLOB", iso_day).empty()) {
      return {others.empty() || tells_types_apart_ ? Holding::dates : Holding::figures_as_text};
    }
    const auto are_most = [&](const auto& test) {
      return 2 * static_cast<size_t>(std::ranges::count_if(others, test)) >= others.size();
    };
    if (others.empty()) {
      return {};
    }
    if (are_most(is_numeral)) {
      const std::string shape = shape_of(*std::ranges::find_if(others, is_numeral));
      return {Holding::numerals, texts("NOT GLOB", shape).empty() ? shape : ""};
    }
    if (are_most([](const std::string& text) {
          return tables::WrittenDate::read(text) ||
                 tables::loose_moment_in(text) == tables::LooseMoment::sorts_wrong;
        })) {
      return {Holding::figures_as_text};
    }
    return {std::ranges::all_of(others, starts_with_year) ? Holding::periods : Holding::text};
  }

  Holding in_database(const std::string& table, const std::string& name) const {
    const std::string column = sql::quote_name(name);
    const auto has = [&](std::string_view types) {
      return !sample(table, column, fmt::format("typeof({}) IN ({})", column, types)).empty();
    };
    if (!has("'integer', 'real'")) {
      return of_text(table, column);
    }
    return {!tells_types_apart_ && has("'text'") ? Holding::figures_as_text : Holding::numbers};
  }

  Holding in_file(const std::string& table, const std::string& name) const {
    auto& cache = host_.state<tables::TableCache>();
    const tables::TableFile file{query_.sources.front().path, query_.arguments};
    const auto outlines = cache.outline(file, control_);
    const auto outline = std::ranges::find(outlines, table, &tables::TableOutline::name);
    for (uint32_t index = 0; outline != outlines.end() && index < outline->columns.size();
         ++index) {
      if (ascii_lower(outline->columns[index].name) == name) {
        return holding_of(table, name,
                          cache.load({.file = file,
                                      .table = static_cast<uint32_t>(outline - outlines.begin()),
                                      .columns = std::vector{index},
                                      .unmasked = true,
                                      .version = outline->version},
                                     control_));
      }
    }
    return {};
  }

  Holding holding_of(const std::string& table, const std::string& name,
                     const tables::LoadedTable& column) const {
    for (const Json& warning : column.receipt["warnings"].items()) {
      if (contains({"table.number-as-text", "table.date-as-text", "table.doubtful-date-order"},
                   warning["code"].text())) {
        return {Holding::figures_as_text};
      }
    }
    const std::string& type = column.columns.items().at(0)["type"].text();
    if (type == "text") {
      return of_text(table, sql::quote_name(name));
    }
    return {type.starts_with("date")                                   ? Holding::dates
            : type == "integer" || type == "real" || type == "boolean" ? Holding::numbers
                                                                       : Holding::unknown};
  }

  Host& host_;
  Control& control_;
  const sql::Query& query_;
  const sql::Answer& answer_;
  bool tells_types_apart_;
  std::map<std::string, Holding> known_;
};

} // namespace

void add_text_uses(Host& host, Control& control, const sql::Query& query, const sql::SqlText& text,
                   const sql::Answer& answer, Json& findings) {
  Holdings holdings(host, control, query, text, answer);
  const HoldingOf holding = [&](const std::string& name) { return holdings.of(name); };
  const auto add = [&](const char* code, const std::string& cause, const char* help) {
    const Finding finding{.severity = Severity::unchecked,
                          .code = code,
                          .message = cause + ", so it may miss rows or return wrong ones",
                          .help = help};
    findings.push(finding.to_json());
  };
  for (const std::string& column : text_used_as_figures(text, holding)) {
    add("contract.text-as-number",
        fmt::format("`{}` holds text, and the query compares or calculates with it as numbers or "
                    "dates",
                    column),
        "mend the cells, which a Table Schema finds; or set decimal_mark or date_order in the "
        "rule's `read`; or CAST the column in the query");
  }
  for (const std::string& pair : mixed_comparisons(text, holding)) {
    add("contract.mixed-comparison",
        fmt::format("the query compares {}, and in SQL every text or date is greater than every "
                    "number",
                    pair),
        "write numbers without quotes, CAST text to a number, or make a date of a serial number "
        "with date('1899-12-30', x || ' days')");
  }
  for (const auto& [value, day] : values_read_as_dates(text)) {
    if (holdings.lacks_day(value, day)) {
      add("contract.not-a-date",
          fmt::format("the query takes `{}` for a date or time, and SQL cannot read it as one in "
                      "every row",
                      value),
          "write dates as 2026-03-25 and times as 09:30, or set date_order in the rule's `read`");
    }
  }
}

} // namespace assay::contracts
