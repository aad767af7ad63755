// A second header among a grid's rows would leave its masked values under the first one's names.
#pragma once

#include "masks/table_shape.hpp"

#include <map>
#include <mutex>

namespace assay {

// Sees rows in order. Throws Error at a header that has a masked name.
class HeaderWatch {
public:
  // `columns` are those whose cells it is given, and include the shape's witnesses. `subject` names
  // the file. All three must outlive it.
  HeaderWatch(const TableShape& shape, const std::vector<uint32_t>& columns,
              const std::string& subject);

  // Whether the row has to be added, given a way to get the text of a cell.
  template <typename Text> bool wants(Text&& text_at) const {
    for (const size_t slot : witnesses_) {
      for (const char byte : text_at(slot)) {
        if (byte >= '0' && byte <= '9') {
          return !doubts_.empty();
        }
      }
    }
    return true;
  }
  void add(std::span<const std::string_view> cells);

private:
  friend class BatchHeaderWatch;

  bool plainly_has_names(std::span<const std::string_view> cells) const;
  [[noreturn]] void refuse_header(std::string_view label) const;

  const TableShape& shape_;
  const std::vector<uint32_t>& columns_;
  const std::string& subject_;
  std::vector<size_t> open_;      // places in `columns_`
  std::vector<size_t> witnesses_; // likewise
  // Labels that are a header if the next value below them is a contact.
  std::vector<std::pair<size_t, std::string>> doubts_;
};

// The same for a source's batches, which any number of threads may add at once.
class BatchHeaderWatch {
public:
  BatchHeaderWatch(const TableShape& shape, const std::vector<uint32_t>& columns,
                   const std::string& subject)
      : fresh_(shape, columns, subject) {}

  void add(const assay_batch& batch);
  // Settles the labels at the end of one batch by the start of the next.
  void finish();

private:
  struct Edges {
    std::vector<size_t> starts_with_contact;
    std::vector<std::pair<size_t, std::string>> doubts;
  };

  const HeaderWatch fresh_;
  std::mutex mutex_;
  std::multimap<uint64_t, Edges> edges_; // by part, then as they came
};

} // namespace assay
