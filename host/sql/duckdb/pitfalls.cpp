#include "sql/duckdb/pitfalls.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

// Of a comparison, or of the join's condition that this is a side of.
const std::string& test_of(const Use& use) {
  return use.role == "conditions" ? use.holder["comparison"].text() : kind_of(use.holder);
}

bool orders(const Use& use) {
  const bool is_first = use.parent["children"].items().data() == &use.expression;
  const std::string& function = use.parent["name"].text();
  return use.role == "orders" || use.role == "order_bys" ||
         test_of(use).starts_with("COMPARE_LESS") || test_of(use).starts_with("COMPARE_GREATER") ||
         test_of(use) == "COMPARE_BETWEEN" ||
         (use.role == "children" &&
          (contains({"min", "max", "median", "quantile_disc", "greatest", "least"}, function) ||
           (!is_first && contains({"arg_min", "arg_max", "min_by", "max_by"}, function))));
}

bool is_timestamp(const Json& expression) { return type_id(expression).starts_with("TIMESTAMP"); }

// A value that has times of day, and not a date that was widened or a time cut to its day or month.
bool has_times(const Json& expression) {
  return is_timestamp(expression) &&
         !contains({"date_trunc", "datetrunc", "time_bucket"}, expression["name"].text()) &&
         (is_a(expression, "BOUND_REF") || has_times(expression["child"]) ||
          std::ranges::any_of(expression["children"].items(), has_times));
}

// A date, perhaps moved by whole days.
bool is_bare_date(const Json& expression) {
  if (const std::string* text = literal_text(expression)) {
    return text->find(':') == std::string::npos;
  }
  const Json::Array& operands = expression["children"].items();
  return type_id(expression) == "DATE" ||
         (is_a(expression, "BOUND_CAST") && is_bare_date(expression["child"])) ||
         (expression["is_operator"].is_true() && operands.size() == 2 &&
          is_bare_date(operands[0]) &&
          contains({"to_days", "to_weeks", "to_months", "to_years"}, operands[1]["name"].text()));
}

// What a time is compared with, if the test takes in that very instant and not what follows it.
std::vector<const Json*> upper_bounds_of(const Use& time) {
  const std::string& test = test_of(time);
  const bool is_left = &time.holder["left"] == &time.expression;
  if (test == "COMPARE_BETWEEN") {
    return {&time.holder["upper"]};
  }
  std::vector<const Json*> bounds;
  if (test == "COMPARE_IN" || test == "COMPARE_NOT_IN") {
    for (const Json& item : time.holder["children"].items()) {
      bounds.push_back(&item);
    }
  } else if (contains({"COMPARE_EQUAL", "COMPARE_NOTEQUAL",
                       is_left ? "COMPARE_LESSTHANOREQUALTO" : "COMPARE_GREATERTHANOREQUALTO",
                       is_left ? "COMPARE_GREATERTHAN" : "COMPARE_LESSTHAN"},
                      test)) {
    bounds.push_back(&time.holder[is_left ? "right" : "left"]);
  }
  return bounds;
}

bool lacks_zone(const Json& expression) {
  const std::string* text = literal_text(expression);
  constexpr size_t date_size = 10;
  return text != nullptr ? text->find_first_of("+-Zz/", date_size) == std::string::npos
                         : is_a(expression, "BOUND_CAST") &&
                               type_id(expression["child"]) != "TIMESTAMP WITH TIME ZONE";
}

bool takes_day_or_hour_of(const Use& time) {
  if (is_a(time.parent, "BOUND_CAST")) {
    return contains({"DATE", "TIME", "TIMESTAMP"}, type_id(time.parent));
  }
  return is_a(time.parent, "BOUND_FUNCTION")
             ? !time.parent["is_operator"].is_true() && time.parent["name"].text() != "timezone"
             : lacks_zone(time.holder["left"]) || lacks_zone(time.holder["right"]);
}

class Finder {
public:
  Finder(const Plan& plan, const Scope& scope, const SqlText& text) : plan_(plan), text_(text) {
    for (const ScopeColumn* column : scope.columns()) {
      if (column->data != nullptr) {
        columns_.push_back(column->data);
      }
    }
  }

  std::vector<tables::Warning> find() {
    for (const Use& use : plan_.uses()) {
      if (is_timestamp(use.expression)) {
        check_time(use);
      } else if (has_alias(type_of(use.expression), "JSON")) {
        check_json(use);
      } else if (type_id(use.expression) == "VARCHAR") {
        check_text(use);
      }
      if (type_id(use.expression) == "LIST" &&
          contains({"min", "max"}, use.expression["name"].text()) &&
          use.expression["children"].items().size() == 2) {
        warn({"sql.top-values",
              "min(x, n) and max(x, n) give a list of a column's n least or greatest values",
              "for the lesser or greater of two, write least(a, b) or greatest(a, b)"},
             use);
      }
    }
    return std::move(warnings_);
  }

private:
  void check_time(const Use& use) {
    if (has_times(use.expression) &&
        std::ranges::any_of(upper_bounds_of(use),
                            [](const Json* bound) { return is_bare_date(*bound); })) {
      warn({"table.time-form",
            "a time is compared with a date alone, which means the midnight that starts that day",
            "to include the whole day, compare CAST(x AS DATE) instead"},
           use);
    }
    const auto is_local = [](const tables::Column* column) {
      const std::string& form = column->info().time_form;
      return column->info().has_zone && !form.ends_with('Z') && !form.ends_with("+00:00");
    };
    if (is_a(use.expression, "BOUND_REF") &&
        type_id(use.expression) == "TIMESTAMP WITH TIME ZONE" && takes_day_or_hour_of(use) &&
        std::ranges::any_of(columns_, is_local)) {
      warn({"table.time-zones", "the days and hours of a time with an offset are those of UTC",
            "for local ones, write x AT TIME ZONE 'Europe/Rome' with your zone"},
           use);
    }
  }

  // A value of the type JSON is its text, quotes and all.
  void check_json(const Use& use) const {
    if (orders(use) || rounds_text(use.parent, text_)) {
      fail("SQL error: JSON is sorted and compared as text, so that 9 comes after 10; write (x ->> "
           "'$.key')::DOUBLE for a number, or x ->> '$.key' for text");
    }
    const bool seeks_null =
        contains({"OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL", "OPERATOR_COALESCE"},
                 kind_of(use.parent)) ||
        use.parent["name"].text() == "count";
    if (seeks_null && picks_from_json(use.expression) &&
        json_holds(last_key(use.expression) + "\":", "n")) {
      fail("SQL error: a null in JSON is not NULL in SQL; write x ->> '$.key', which gives NULL "
           "for it");
    }
  }

  void check_text(const Use& use) {
    const std::string& name = use.expression["alias"].text();
    const auto may_be_meant = [&](const tables::Column* column) {
      return column->name() == name ||
             std::ranges::find(columns_, name, &tables::Column::name) == columns_.end();
    };
    const auto has_fraction = [&](const tables::Column* column) {
      return may_be_meant(column) && any_entry(*column, [](std::string_view cell) {
               return cell.find_first_of(".eE") != std::string::npos &&
                      cell.find_first_not_of("+-0123456789.eE") == std::string::npos;
             });
    };
    if (rounds_text(use.parent, text_) &&
        (picks_from_json(use.expression) || std::ranges::any_of(columns_, has_fraction))) {
      fail("SQL error: text is compared with whole numbers, and would be rounded to them; CAST one "
           "side, to DOUBLE or to VARCHAR");
    }
    if (picks_from_json(use.expression) && orders(use) &&
        json_holds(last_key(use.expression) + "\":", "-0123456789")) {
      warn({"sql.text-as-number", "->> gives text, in which 9 comes after 10",
            "write (x ->> '$.key')::DOUBLE for a number"},
           use);
    }
    const auto has_spans = [&](const tables::Column* column) {
      return column->info().span_count > 0 && may_be_meant(column);
    };
    if (is_a(use.expression, "BOUND_REF") &&
        (is_a(use.parent, "BOUND_FUNCTION") || is_a(use.parent, "BOUND_COMPARISON")) &&
        std::ranges::any_of(columns_, has_spans)) {
      warn({"sql.masked-spans",
            "personal data in this text was replaced before the statement searched or measured it",
            "a search sees tok_… or *** there, and not the original value"},
           use);
    }
  }

  static std::string last_key(const Json& pick) {
    const std::string* path = literal_text(pick["children"].items().back());
    const std::string_view steps = path == nullptr ? std::string_view() : *path;
    const std::string_view bare = steps.substr(0, steps.find_last_not_of('"') + 1);
    return std::string(bare.substr(bare.find_last_of("./\"") + 1));
  }

  template <typename Test> static bool any_entry(const tables::Column& column, Test test) {
    for (uint32_t code = 1; code < column.entry_count(); ++code) {
      if (test(column.entry(code).text)) {
        return true;
      }
    }
    return false;
  }

  // Whether some cell has `key`, and then a value that starts with one of these letters.
  bool json_holds(const std::string& key, std::string_view letters) const {
    const auto holds = [&](std::string_view cell) {
      for (size_t at = cell.find(key); at != std::string::npos; at = cell.find(key, at + 1)) {
        const size_t value = cell.find_first_not_of(" \t\r\n", at + key.size());
        if (value != std::string::npos && letters.find(cell[value]) != std::string::npos) {
          return true;
        }
      }
      return false;
    };
    return std::ranges::any_of(columns_, [&](const tables::Column* column) {
      return column->type() == tables::ColumnType::json && any_entry(*column, holds);
    });
  }

  void warn(tables::Warning warning, const Use& use) {
    if (const Json& bare = without_casts(use.expression); is_a(bare, "BOUND_REF")) {
      warning.column = bare["alias"].text();
    }
    if (std::ranges::count(warnings_, warning.code, &tables::Warning::code) == 0) {
      warnings_.push_back(std::move(warning));
    }
  }

  const Plan& plan_;
  const SqlText& text_;
  std::vector<const tables::Column*> columns_;
  std::vector<tables::Warning> warnings_;
};

} // namespace

std::vector<tables::Warning> find_pitfalls(const Plan& plan, const Scope& scope,
                                           const SqlText& text) {
  return Finder(plan, scope, text).find();
}

} // namespace assay::sql::duckdb
