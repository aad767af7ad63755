// Where tables are, and what is known of them before their rows are read.
#pragma once

#include "masks/column_mask.hpp"
#include "policy/reading.hpp"

#include <assay/data_type.hpp>

namespace assay::sdk {
constexpr DataType::Kind last_of(DataType::Kind) { return DataType::Kind::binary; }
} // namespace assay::sdk

namespace assay::tables {

struct Member {
  std::string path;  // as the Gate resolved it
  std::string label; // what `_file` says of its rows
};

// What a schema says of a column.
struct Declaration {
  std::string type;
  bool not_null = false;
  std::optional<std::string> fallback{};
  bool is_primary_key = false;
  // Of a server's column:
  std::string name{};        // as the server has it, which may not be fit to show
  bool is_spelled = false;   // it is no string there, though it arrives as text or JSON
  bool is_unchanged = false; // see ASSAY_COLUMN_IS_UNCHANGED
};

struct ColumnName {
  std::string name; // not empty, and unique in its table even with ASCII case ignored
  bool masked = false;
  std::optional<Declaration> declared{};
  ColumnMask mask{};
  std::optional<sdk::DataType> stored_type{}; // if its source gives typed batches
};

// With `members` or `all_tables` it holds one table, whose columns are matched by name.
struct TableFile {
  std::string path;         // as the Gate resolved it, or the name of standard input
  ReadingOptions reading{}; // the caller's; the policy's are added
  std::vector<Member> members{};
  bool all_tables = false;             // of each file, such as all sheets of a workbook
  std::string only_table{};            // to take from each member, by name
  std::vector<std::string> left_out{}; // files beside the members, for the receipt
  // `path` is then the name of a connection, and the table is `only_table`.
  bool is_server = false;
  // The host's own SQL from FROM on, which picks the rows to read of a server's table.
  std::string selection{};
  // Of a server's table, as its outline has them: a second sample might mask other ones.
  std::vector<ColumnName> columns{};
};

struct ForeignKey {
  int64_t id = 0;
  std::string from;
  std::string table;
  std::optional<std::string> to;
};

enum class TableKind : uint8_t { table, view, virtual_table };
constexpr TableKind last_of(TableKind) { return TableKind::virtual_table; }

struct TableOutline {
  std::string name; // a sheet's name, else the file's stem
  // A database's rows may mask more of them than its schema shows.
  std::vector<ColumnName> columns{};
  std::string error{};   // why this table cannot be read, though others in the file may be
  std::string version{}; // changes if an index of a table or column may mean another one
  TableKind kind = TableKind::table;
  std::vector<ForeignKey> foreign_keys{};
  bool is_countable = true; // its count may be given unasked: it is quick, and shows nothing masked
  bool takes_hints = false;
};

// A test that every wanted row passes. A provider may leave out rows that fail it.
struct Hint {
  enum class Comparison : uint8_t {
    equal,
    less,
    at_most,
    greater,
    at_least,
    is_null,
    not_null,
    one_of
  };

  uint32_t column = 0; // never a masked one
  Comparison comparison = Comparison::equal;
  std::string value{};  // plain digits, an ISO date or time, or the text
  bool is_text = false; // it was written as a string, which takes the type of its column
  std::vector<std::string> values{}; // for `one_of`, each as `value`
};
constexpr Hint::Comparison last_of(Hint::Comparison) { return Hint::Comparison::one_of; }

} // namespace assay::tables
