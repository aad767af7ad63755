// Turns the XML within a <table:table> into blocks of cells.
#pragma once

#include "ods/styles.hpp"

#include <assay/grid/cells.hpp>

namespace assay::ods {

// A few bytes can stand for billions of equal cells, so their copies have a budget.
struct Repeats {
  // False once it is spent.
  bool allows(uint64_t copies, uint64_t bytes_each);

  uint64_t bytes_left;
  bool is_spent = false;
};

class SheetReader {
public:
  SheetReader(const Styles& styles, Repeats& repeats, grid::TakeBlock take)
      : styles_(styles), repeats_(repeats), writer_(std::move(take)) {}

  void start(const xml::Tag& tag);
  void text(std::string_view raw, xml::Written written);
  void end(size_t depth);
  grid::SheetFacts finish() { return writer_.finish(); }

private:
  // A cell's element, as far as it has been read.
  struct Written {
    std::string type;
    std::string value;
    std::string formula;
    std::string text; // as displayed
    std::optional<Shown> shown;
    size_t paragraphs = 0;
    uint32_t count = 1;
    bool is_error = false;
  };
  // Equal cells side by side, kept until their row ends, as that may be repeated too.
  struct Run {
    uint32_t column;
    uint32_t count;
    grid::Kind kind;
    std::string text;
  };

  void start_columns(const xml::Tag& tag);
  void start_cell(const xml::Tag& tag);
  void start_within_cell(const xml::Tag& tag);
  void end_cell();
  void end_row();
  Shown shown() const;
  grid::Kind settle();
  std::optional<grid::Kind> settle_number();
  std::optional<grid::Kind> settle_time();

  const Styles& styles_;
  Repeats& repeats_;
  grid::SheetWriter writer_;
  std::vector<Shown> column_styles_;

  // The depths of the elements that are open, or 0.
  size_t row_depth_ = 0;
  size_t cell_depth_ = 0;
  size_t paragraph_depth_ = 0;
  size_t skipped_depth_ = 0;

  grid::Address at_{1, 1};
  uint32_t row_count_ = 1;
  bool is_hidden_ = false;
  bool sums_above_ = false;
  std::vector<Run> runs_;
  Written cell_;
};

} // namespace assay::ods
