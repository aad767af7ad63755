// The reference grammar: bytes to records and cells.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay::csv {

// These bytes never occur in UTF-8, so the scanners need no special case for "none".
constexpr char no_delimiter = '\xFF';
constexpr char no_quote = '\xFE';

constexpr size_t max_columns = 100'000;

struct Dialect {
  char delimiter = ',';
  char quote = '"';
  bool backslash_escapes = false; // else a quote inside quotes is doubled
  std::string_view comment{};     // a line that starts with it is no row

  bool operator==(const Dialect&) const = default;
  bool is_padding(char byte) const { return (byte == ' ' || byte == '\t') && byte != delimiter; }
};

inline bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// The start of the line after the one that `offset` is in.
size_t next_line(std::string_view bytes, size_t offset);

// The last may lack its line end.
uint64_t count_lines(std::string_view text);

// The start of the line that ends at `end`, unless that is before `floor` or very far back.
std::optional<size_t> previous_line(std::string_view bytes, size_t floor, size_t end);

// With its quotes and without its padding.
struct Cell {
  size_t begin;
  size_t end;
  bool quoted;

  // Escapes stay as they are.
  std::string_view between_quotes(const char* bytes) const {
    const size_t quotes = quoted ? 1 : 0;
    return {bytes + begin + quotes, end - begin - 2 * quotes};
  }

  // A lone "" is the one way to write a row of one empty cell, so it does not count.
  bool is_empty_in_row_of(size_t width) const {
    return end - begin == (quoted && width > 1 ? 2 : 0);
  }
};

enum class QuoteError { unclosed, text_after_quote };

struct Record {
  size_t begin = 0;
  size_t end = 0;  // before the line end
  size_t next = 0; // after it
  size_t width = 0;
  std::vector<Cell> cells; // all of them, or one more than max_columns
  std::optional<QuoteError> fault;
  size_t fault_offset = 0;
  std::optional<size_t> stray_quote; // one inside an unquoted cell, where it is plain text
  bool is_comment = false;           // by the dialect's mark; it has one empty cell

  bool has_line_end() const { return next > end; }
  // Nothing but separators and padding.
  bool is_blank() const;
};

class Tokenizer {
public:
  Tokenizer(std::string_view bytes, Dialect dialect);

  // Reads the record that starts at `offset`.
  void read(size_t offset, Record& record) const;

  // What a cell says: a view of the input, or of `scratch` if it has escapes.
  std::string_view text(const Cell& cell, std::string& scratch) const;

private:
  size_t closing_quote(size_t offset) const;
  size_t skip_padding(size_t offset) const;
  size_t read_quoted(Cell& cell, Record& record) const;
  size_t read_bare(size_t offset, Cell& cell, Record& record) const;

  std::string_view bytes_;
  Dialect dialect_;
  std::array<bool, 256> special_{};
};

// Whether the text of one record would be several rows of this width if its quotes were plain text.
bool holds_rows(std::string_view record, size_t width, char delimiter);

// Without the spaces and tabs around it.
inline std::string_view trimmed(std::string_view text) {
  constexpr Dialect dialect;
  while (!text.empty() && dialect.is_padding(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && dialect.is_padding(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

} // namespace assay::csv
