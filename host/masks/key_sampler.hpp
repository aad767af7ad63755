// Makes the mask plan of a document, or of the JSON in a column, from its first values.
#pragma once

#include "masks/key_paths.hpp"

namespace assay {

class KeySampler {
public:
  // `mask` must outlive this. `name` is that of the column, if the values stand in one.
  explicit KeySampler(const Mask& mask, std::string_view name = {});

  // False once it has seen enough.
  bool add(std::span<const assay_event> events);
  // Sorted by path. A key with too few values to tell by is left out.
  std::vector<KeyMask> plan(std::string_view file_name) const;

private:
  void take(const KeyPath& path, const assay_event& event);

  const Mask& mask_;
  KeyPaths paths_;
  uint64_t events_ = 0;
  uint64_t hidden_depth_ = 0; // within a container that the owner hides
  size_t path_count_ = 0;
  // By the path of their object, as its keys tell on each other like a table's columns.
  std::map<std::string, std::map<std::string, std::vector<std::string>>> values_;
  std::map<std::string, KeyMask> hidden_;
};

} // namespace assay
