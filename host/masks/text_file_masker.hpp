// Masks a text file line by line. If it is a table with a header, as a CSV saved as .txt is, that
// also hides the values which only their column gives away, such as passwords.
#pragma once

#include "masks/text_masker.hpp"

namespace assay {

class TextFileMasker {
public:
  // Both must outlive this.
  TextFileMasker(const Mask& mask, std::string_view bytes);

  // As `LineMasker::hide`. Lines may be left out.
  const MaskedString* hide(std::string_view line);

private:
  bool take_as_header(std::string_view line, char delimiter);
  void move_to_next_cell();
  void append_with_spans_hidden(size_t begin, size_t end, size_t line_begin);

  const Mask& mask_;
  std::string_view bytes_;
  LineMasker lines_;
  Pseudonymizer pseudonymizer_;
  char delimiter_ = ',';
  std::vector<std::string> labels_; // by column; empty for one that names nothing masked
  assay_range cell_{};
  size_t column_ = 0;
  MaskedString result_;
};

} // namespace assay
