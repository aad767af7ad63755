#include "footer.hpp"

#include "signs.hpp"

#include <algorithm>

namespace assay::grid {
namespace {

// Whether the text says that it is a note.
bool has_note_label(std::string_view text) {
  constexpr std::string_view labels[] = {
      "source", "sources",     "data source", "note",     "notes",     "footnote",    "footnotes",
      "quelle", "datenquelle", "hinweis",     "hinweise", "anmerkung", "anmerkungen", "remarque",
      "fuente", "fonte",       "nota",        "notas",    "bron",      "källa",       "kilde"};
  const size_t colon = text.find(':');
  return text.starts_with("©") ||
         (colon != npos && is_among(values::trim(text.substr(0, colon)), labels));
}

bool reads_as_note(const Row& row) { return looks_like_note(first_text(row)); }

} // namespace

Rows find_footer(Rows data, Rows tail, size_t width) {
  const auto has_few_cells = [&](const Row& row) {
    return filled(row) == 1 || (row.cells.size() < width && reads_as_note(row)) ||
           (filled(row) == 2 && width > 2 && has_note_label(first_text(row)));
  };
  Rows rest =
      tail.last(std::find_if_not(tail.rbegin(), tail.rend(), has_few_cells) - tail.rbegin());
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const Row& row = rest[0];
    const bool is_labelled = has_note_label(first_text(row));
    if (!is_labelled && !std::ranges::all_of(rest, reads_as_note)) {
      continue;
    }
    if (row.follows_blank) {
      break;
    }
    // With no blank row above it, a note must be unlike the cells of its column.
    const size_t column = first_column(row);
    const Rows above = data.first(
        std::ranges::find_if(data, [&](const Row& other) { return other.place >= row.place; }) -
        data.begin());
    const auto is_alike = [&](const Row& other) {
      return first_column(other) < column || (filled(other) > 1 && reads_as_note(other));
    };
    const auto is_bare_line = [](const Row& other) { return other.cells.size() == 1; };
    if (std::ranges::none_of(above, is_alike) &&
        (is_labelled || std::ranges::all_of(rest, is_bare_line) ||
         (row.cells.size() >= width && holds_figures(above, column)))) {
      break;
    }
  }
  return rest;
}

} // namespace assay::grid
