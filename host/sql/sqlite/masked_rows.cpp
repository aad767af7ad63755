#include "sql/sqlite/masked_rows.hpp"

#include "base/text.hpp"
#include "masks/cell_masker.hpp"
#include "masks/names.hpp"
#include "masks/plan.hpp"
#include "sql/sqlite/jsonb.hpp"

#include <algorithm>
#include <deque>

namespace assay::sql {
namespace {

using Extent = Mark::Extent;

// By SQLite's rules for a declared type's affinity.
bool is_for_numbers(const std::string& declared) {
  const std::string type = ascii_lower(declared);
  return std::ranges::any_of(std::initializer_list<const char*>{"int", "real", "floa", "doub"},
                             [&](const char* part) { return type.find(part) != type.npos; });
}

class RowSearch {
public:
  RowSearch(const Mask& mask, Connection& connection, const Relation& relation,
            const std::string& qualified_name)
      : mask_(mask), connection_(connection), relation_(relation), table_(qualified_name) {}

  MaskedByRows run() {
    std::vector<size_t> texts;
    std::vector<size_t> numbers;
    for (size_t index = 0; const StoredColumn& column : relation_.columns) {
      if (column.masked == Extent::none && column.plan.extent == ColumnMask::Extent::spans &&
          !column.is_generated) {
        (is_for_numbers(column.type) ? numbers : texts).push_back(index);
      }
      ++index;
    }
    // Text in a column for numbers is rare, so SQLite only says whether a row has any.
    std::vector<std::string> tests{"0"};
    for (const size_t index : numbers) {
      tests.push_back(name_of(index) + " >= '' COLLATE BINARY");
    }
    if (numbers.size() > most_tests || find_json(texts, join(tests, " OR "))) {
      find_json(texts, "0");
      find_json(numbers, "0");
    }
    find_pairs();
    return std::move(found_);
  }

private:
  // SQLite bounds the depth of an expression.
  static constexpr size_t most_tests = 200;

  std::string name_of(size_t index) const { return quote_name(relation_.columns[index].name); }

  Statement select(const std::vector<size_t>& indexes, const std::string& last) const {
    std::string list;
    for (const size_t index : indexes) {
      list += name_of(index) + ", ";
    }
    return connection_.prepare(fmt::format("SELECT {}{} FROM {} NOT INDEXED", list, last, table_));
  }

  // It stops at a row that passes `test`, and says whether there was one.
  bool find_json(const std::vector<size_t>& columns, const std::string& test) {
    std::deque<CellMasker> maskers;
    for (const size_t index : columns) {
      maskers.emplace_back(mask_.without_tokens(), relation_.columns[index].plan);
    }
    std::string hidden;
    std::vector<uint8_t> is_found(columns.size());
    const bool tests_rows = test != "0";
    size_t left = columns.size();
    for (Statement row = select(columns, test); (left > 0 || tests_rows) && row.step();) {
      if (tests_rows && row.integer(static_cast<int>(columns.size())) != 0) {
        return true;
      }
      for (size_t place = 0; place < columns.size(); ++place) {
        const Value cell = row[static_cast<int>(place)];
        if (is_found[place] != 0) {
          continue;
        }
        if (const std::string text =
                (cell.kind == Value::Kind::blob ? jsonb_as_text(cell.text) : std::nullopt)
                    .value_or(std::string(cell.text));
            !text.empty() && maskers[place].hide(text, hidden)) {
          is_found[place] = 1;
          --left;
          found_[columns[place]] = Extent::keys;
        }
      }
    }
    return false;
  }

  void find_pairs() {
    for (size_t index = 0; index < relation_.columns.size(); ++index) {
      const std::optional<uint32_t> label = relation_.columns[index].plan.label_column;
      if (!label) {
        continue;
      }
      for (Statement row = select({}, fmt::format("CAST({} AS TEXT), CAST({} AS TEXT)",
                                                  name_of(*label), name_of(index)));
           row.step();) {
        if (judge_labelled(mask_, row[0].text, row[1].text)) {
          found_[index] = Extent::placeholder;
          break;
        }
      }
    }
  }

  const Mask& mask_;
  Connection& connection_;
  const Relation& relation_;
  const std::string& table_;
  MaskedByRows found_;
};

} // namespace

std::vector<detect::ColumnSample> sample_columns(const Mask& mask, Connection& connection,
                                                 const Relation& relation,
                                                 const std::string& qualified_name) {
  std::vector<detect::ColumnSample> samples;
  std::vector<std::string> list;
  for (const StoredColumn& column : relation.columns) {
    samples.push_back({column.name, {}});
    list.push_back(column.is_hidden ? "NULL"
                                    : fmt::format("CAST(substr({}, 1, {}) AS TEXT)",
                                                  quote_name(column.name), longest_sampled));
  }
  if (mask.detector() == nullptr || list.empty() ||
      (relation.kind != Relation::Kind::table && relation.kind != Relation::Kind::virtual_table)) {
    return samples;
  }
  for (Statement row =
           connection.prepare(fmt::format("SELECT {} FROM {} LIMIT {}", join(list, ", "),
                                          qualified_name, 2 * detect::sample_size));
       row.step();) {
    for (int place = 0; detect::ColumnSample & sample : samples) {
      const std::string_view text = trim(row[place++].text);
      if (!text.empty() && sample.values.size() < detect::sample_size) {
        sample.values.emplace_back(text);
      }
    }
  }
  return samples;
}

MaskedByRows find_masked_by_rows(const Mask& mask, Connection& connection, const Relation& relation,
                                 const std::string& qualified_name) {
  return RowSearch(mask, connection, relation, qualified_name).run();
}

} // namespace assay::sql
