#include "pushdown/field_sql.hpp"

#include "base/text.hpp"
#include "pushdown/patterns.hpp"

#include <algorithm>

namespace assay::pushdown {
namespace {

using contracts::Constraint;
using contracts::FieldType;
using contracts::Meaning;
using Kind = FieldType::Kind;
using Type = ServerColumn::Type;

constexpr std::string_view clock_pattern = "(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]";
constexpr std::string_view after_seconds =
    R"((?:\.[0-9]{1,9})?(?:Z|[+-](?:[01][0-9]|2[0-3])(?::[0-5][0-9])?)?)";

// The values of a column whose meaning to a field SQL can work out.
struct Reading {
  std::string is_plain = never;
  std::string fits = always; // of a plain value: whether it is of the field's type
  std::string meaning{};     // of one that fits; a number, a time or a text, as the field has it
  KeySql key{};
};

// For some of the texts that have this format.
std::string_view pattern_of_string(const std::string& format) {
  if (format == "email") {
    return R"([0-9A-Z_a-z+\-]{1,30}(?:\.[0-9A-Z_a-z+\-]{1,30}){0,3}@)"
           R"((?:[0-9A-Za-z]{1,30}(?:\-[0-9A-Za-z]{1,30})?\.){1,3}[A-Za-z]{2,12})";
  }
  if (format == "uuid") {
    return R"([0-9A-Fa-f]{8}(?:\-[0-9A-Fa-f]{4}){3}\-[0-9A-Fa-f]{12})";
  }
  return format == "uri" ? R"(https?://[0-9A-Za-z.\-]+(?:/[0-9A-Za-z._~/\-]*)?)"
                           R"((?:\?[0-9A-Za-z._~=\&\-]*)?)"
                         : "(?:[0-9A-Za-z+/]{4})*";
}

std::string starts_with(const ServerColumn& column, std::string_view start) {
  return fmt::format("substr({}, 1, 1) = '{}'", column.value, start);
}

Reading as_string(const ServerColumn& column, const FieldType& type) {
  if (!type.takes_any_text()) {
    const std::string fits = column.matches(pattern_of_string(type.format()));
    return {fits, always, column.text(), {column.text(), "text"}};
  }
  Reading reading{always, always, column.text(), {column.text(), "text"}};
  if (column.type == Type::json && type.kind() == Kind::string) {
    reading.fits = "NOT " + any_of({starts_with(column, "{"), starts_with(column, "[")});
  } else if (const auto& stored = column.outline->stored_type; !stored) {
    reading.key.value = column.identity();
  } else if (column.type == Type::integer) {
    reading.key = {column.value, "number"};
  } else if (!column.is_text()) {
    reading.key = {column.value, fmt::format("stored {} {} {}", static_cast<int>(stored->kind),
                                             stored->scale, stored->is_utc)};
  }
  return reading;
}

Reading as_number(const ServerColumn& column, const FieldType& type) {
  const std::string& value = column.value;
  if (column.is_number() && type.kind() != Kind::year) {
    const bool may_not_fit = type.kind() == Kind::integer && column.type != Type::integer;
    const std::string form = column.type == Type::real
                                 ? fmt::format("real {}", column.outline->stored_type.value().width)
                                 : "number";
    return {column.is_ordinary(),
            may_not_fit ? fmt::format("{0} = floor({0})", value) : always,
            value,
            {value, form}};
  }
  const std::string& mark = type.decimal_mark();
  const bool has_fraction = type.kind() == Kind::number && (mark == "." || mark == ",");
  const std::string number =
      as_decimal(has_fraction && mark == "," ? fmt::format("replace({}, ',', '.')", column.text())
                                             : column.text());
  return {column.matches(type.kind() == Kind::year ? "[1-9][0-9]{3}"
                                                   : plain_number_pattern(has_fraction, mark)),
          always,
          number,
          {number, "number"}};
}

Reading as_moment(const ServerColumn& column, const FieldType& type) {
  const std::string& value = column.value;
  const Kind kind = type.kind();
  if (column.is_moment()) {
    const bool may_not_fit = kind == Kind::date && column.type == Type::timestamp;
    return {kind == Kind::date || kind == Kind::datetime ? column.is_ordinary() : never,
            may_not_fit ? fmt::format("{0} = CAST({0} AS DATE)", value) : always,
            value,
            {value, "moment"}};
  }
  const std::string day = pattern_of_format("%Y-%m-%d").value_or("");
  if (kind == Kind::date && (type.format().empty() || type.format() == "%Y-%m-%d")) {
    const std::string date = fmt::format("CAST({} AS DATE)", column.text());
    return {column.matches(day), always, date, {date, "moment"}};
  }
  if (kind == Kind::datetime && type.format().empty()) {
    const std::string start = fmt::format("{}[T ]{}", day, clock_pattern);
    if (const auto in_utc = column.matches(start + R"((?:\.[0-9]{1,6})?(?:Z|\+00(?::00)?)?)");
        in_utc != never) {
      const std::string time = fmt::format(
          "CAST(replace(replace(replace(replace({}, 'T', ' '), 'Z', ''), '+00:00', ''), '+00', '') "
          "AS TIMESTAMP(6))",
          column.text());
      return {in_utc, always, time, {time, "moment"}};
    }
  }
  const std::string format = !type.format().empty() ? type.format()
                             : kind == Kind::time   ? "%H:%M:%S"
                                                    : "%Y-%m";
  const auto pattern = type.is_loose() || (kind == Kind::datetime && type.format().empty())
                           ? std::nullopt
                           : pattern_of_format(format);
  return {pattern ? column.matches(*pattern) : never, always, "", {column.text(), "formatted"}};
}

Reading as_boolean(const ServerColumn& column, const FieldType& type) {
  std::array<std::vector<std::string>, 2> words;
  for (const bool truth : {false, true}) {
    for (const std::string& word : type.words_for(truth)) {
      if (const auto literal = text_literal(word); literal && trim(word) == word) {
        words.at(truth ? 1 : 0).push_back(*literal);
      }
    }
  }
  if (column.type == Type::boolean) {
    return {always, always, column.value, {column.value, "text"}};
  }
  if (column.text().empty()) {
    return {};
  }
  const std::string is_true = is_among(column.text(), words[1]);
  const std::string truth = fmt::format("CASE WHEN {} THEN 'true' ELSE 'false' END", is_true);
  return {any_of({is_true, is_among(column.text(), words[0])}), always, truth, {truth, "text"}};
}

Reading reading_of(const ServerColumn& column, const FieldType& type) {
  const Kind kind = type.kind();
  if (kind <= Kind::string) {
    return as_string(column, type);
  }
  if (type.is_numeric()) {
    return as_number(column, type);
  }
  if (type.is_temporal()) {
    return as_moment(column, type);
  }
  if (kind == Kind::boolean) {
    return as_boolean(column, type);
  }
  const bool is_json = column.type == Type::json && (kind == Kind::object || kind == Kind::array);
  return {is_json ? starts_with(column, kind == Kind::object ? "{" : "[") : never};
}

class Compiler {
public:
  Compiler(const ServerColumn& column, const contracts::SchemaField& field)
      : column_(column), field_(field), type_(field.type), reading_(reading_of(column, type_)) {
    for (const std::string& marker : field.missing_values) {
      note_marker(marker);
    }
  }

  std::string class_id() const {
    constexpr size_t most_tests = 30;
    std::vector<std::string> tests{reading_.fits};
    std::string is_plain = reading_.is_plain;
    for (const Constraint& constraint : field_.constraints) {
      tests.push_back(test_of(constraint).value_or(""));
    }
    std::erase(tests, always);
    if (contains(tests, "") || tests.size() > most_tests) {
      is_plain = never;
    }
    std::vector<std::string> bits;
    for (const std::string& test : tests) {
      bits.push_back(fmt::format("CASE WHEN {} THEN 0 ELSE {} END", test, 1U << bits.size()));
      if (bits.size() == most_tests) {
        break;
      }
    }
    const bool minds_gaps = field_.required || !field_.gap_counts.empty();
    if (is_plain == always && bits.empty() && !minds_gaps) {
      return "0";
    }
    const int of_gaps = minds_gaps ? -1 : 0;
    std::string cases = fmt::format("CASE WHEN {} IS NULL THEN {}", column_.value, of_gaps);
    const auto add = [&](const std::string& condition, const std::string& id) {
      cases += condition == never ? "" : fmt::format(" WHEN {} THEN {}", condition, id);
    };
    add(is_marker_, std::to_string(of_gaps));
    add(may_be_marker_, "-1");
    add(is_plain, bits.empty() ? "0" : join(bits, " + "));
    add(field_.constraints.empty() ? also_fits() : never, "0");
    return cases + " ELSE -1 END";
  }

  std::vector<KeySql> keys() const {
    std::vector<KeySql> keys;
    const auto add = [&](const std::string& value, const std::string& form) {
      if (value.empty() || reading_.is_plain == never) {
        return;
      }
      const std::string is_marker = any_of({is_marker_, may_be_marker_});
      const std::string is_value = is_marker == never ? always : "NOT " + is_marker;
      const std::string is_unread =
          reading_.is_plain == always ? never : fmt::format("NOT ({})", reading_.is_plain);
      keys.push_back(
          {only_if(all_of({is_value, reading_.is_plain}), only_if(reading_.fits, value)), form,
           any_of({may_be_marker_, all_of({is_value, is_unread})}),
           type_.kind() == Kind::string && column_.is_text() ? only_if(is_value, value) : ""});
    };
    add(reading_.key.value, reading_.key.form);
    if (type_.kind() <= Kind::string && column_.type == Type::integer) {
      add(column_.text(), "text");
    }
    return keys;
  }

private:
  // A marker is a spelling. Where SQL lacks that, the judge sees each value that might have it.
  void note_marker(const std::string& marker) {
    if (column_.is_text()) {
      if (const auto literal = text_literal(marker)) {
        markers_.push_back(*literal);
        is_marker_ = is_among(column_.value, markers_);
      }
      return;
    }
    static const FieldType number(Json::object({{"type", "number"}}));
    Meaning meaning;
    const bool may_be_value = column_.is_number()
                                  ? number.read_declared(marker, meaning)
                                  : values::iso_date(marker) || values::iso_datetime(marker);
    if (may_be_value && !contains({"nan", "inf", "-inf"}, meaning.text)) {
      const auto literal = column_.literal(column_.is_number() ? meaning.scratch : marker);
      may_be_marker_ =
          any_of({may_be_marker_, literal ? column_.value + " = " + *literal : always});
    } else if (!marker.empty() && column_.is_ordinary() != always) {
      may_be_marker_ = any_of({may_be_marker_, fmt::format("NOT ({})", column_.is_ordinary())});
    }
  }

  // For values that fit the type, though SQL does not work out their meaning.
  std::string also_fits() const {
    const Kind kind = type_.kind();
    if (!column_.is_text() || !type_.format().empty() ||
        (kind != Kind::datetime && kind != Kind::time)) {
      return never;
    }
    const std::string day = pattern_of_format("%Y-%m-%d").value_or("") + "[T ]";
    return column_.matches(
        fmt::format("{}{}{}", kind == Kind::time ? "" : day, clock_pattern, after_seconds));
  }

  std::optional<std::string> literal_of(const Json& declared) const {
    Meaning meaning;
    type_.read_declared(declared, meaning);
    if (type_.is_temporal()) {
      return moment_literal(meaning.moment);
    }
    if (!type_.is_numeric()) {
      return text_literal(meaning.text);
    }
    return column_.is_number() ? column_.number_literal(meaning.text) : plain_digits(meaning.text);
  }

  // Exactly whether a plain value that fits keeps it.
  std::optional<std::string> test_of(const Constraint& constraint) const {
    constexpr std::array relations{">=", ">", "<=", "<", ">=", "<="};
    const auto index = static_cast<size_t>(constraint.kind);
    if (constraint.kind == Constraint::Kind::pattern) {
      const auto pattern = portable_pattern(constraint.declared.text(), constraint.is_search);
      const std::string test = pattern ? column_.matches(*pattern) : never;
      return test == never ? std::nullopt : std::optional(test);
    }
    if (constraint.kind == Constraint::Kind::min_length ||
        constraint.kind == Constraint::Kind::max_length) {
      if (type_.is_nested() || column_.text().empty()) {
        return std::nullopt;
      }
      return fmt::format("{} {} {}", column_.dialect->write("length", {column_.text()}),
                         relations.at(index), std::min<uint64_t>(constraint.length, INT32_MAX));
    }
    const bool is_choice = constraint.kind == Constraint::Kind::choice;
    std::vector<std::string> literals;
    for (const Json& declared :
         is_choice ? constraint.declared.items() : Json::Array{constraint.declared}) {
      literals.push_back(literal_of(declared).value_or(""));
    }
    if (reading_.meaning.empty() || contains(literals, "")) {
      return std::nullopt;
    }
    return is_choice ? is_among(reading_.meaning, literals)
                     : fmt::format("{} {} {}", reading_.meaning, relations.at(index), literals[0]);
  }

  const ServerColumn& column_;
  const contracts::SchemaField& field_;
  const FieldType& type_;
  Reading reading_;
  std::vector<std::string> markers_;
  std::string is_marker_ = never;
  std::string may_be_marker_ = never;
};

} // namespace

FieldSql::FieldSql(const ServerColumn& its_column, const contracts::SchemaField& its_field)
    : column(&its_column), field(&its_field) {
  const Compiler compiler(its_column, its_field);
  class_id = compiler.class_id();
  keys = compiler.keys();
}

std::string plain_number_pattern(bool has_fraction, std::string_view decimal_mark) {
  return has_fraction ? fmt::format(R"(\-?[0-9]{{1,18}}(?:[{}][0-9]{{1,18}})?)", decimal_mark)
                      : R"(\-?[0-9]{1,18})";
}

std::string as_decimal(const std::string& text) {
  return fmt::format("CAST({} AS DECIMAL(38, 18))", text);
}

} // namespace assay::pushdown
