#include "sql/sqlite/masked_rows.hpp"

#include "base/text.hpp"
#include "masks/embedded_json.hpp"
#include "masks/table_shape.hpp"
#include "sql/sqlite/jsonb.hpp"

#include <algorithm>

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
      if (column.masked == Extent::none && !column.is_hidden && !column.is_generated) {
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
    EmbeddedJson json(mask_);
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
            starts_as_json(text) && json.masked_field(text) != nullptr) {
          is_found[place] = 1;
          --left;
          found_[columns[place]] = Extent::keys;
        }
      }
    }
    return false;
  }

  void find_pairs() {
    std::vector<std::string> names;
    for (const StoredColumn& column : relation_.columns) {
      names.push_back(column.is_hidden || column.masked != Extent::none ? "" : column.name);
    }
    const PairColumns pairs(mask_, names);
    if (pairs.columns().empty()) {
      return;
    }
    std::vector<std::string_view> cells(pairs.columns().size());
    const std::function hide = [&](uint32_t column, std::string_view) {
      found_[column] = Extent::placeholder;
    };
    std::vector<std::string> list;
    for (const uint32_t index : pairs.columns()) {
      list.push_back(fmt::format("CAST({} AS TEXT)", name_of(index)));
    }
    for (Statement row = select({}, join(list, ", ")); row.step();) {
      for (size_t place = 0; place < cells.size(); ++place) {
        cells[place] = row[static_cast<int>(place)].text;
      }
      pairs.add(cells, hide);
    }
  }

  const Mask& mask_;
  Connection& connection_;
  const Relation& relation_;
  const std::string& table_;
  MaskedByRows found_;
};

} // namespace

MaskedByRows find_masked_by_rows(const Mask& mask, Connection& connection, const Relation& relation,
                                 const std::string& qualified_name) {
  return RowSearch(mask, connection, relation, qualified_name).run();
}

} // namespace assay::sql
