// Which files hold tables, and walking folders and archives for them. Host side.
#pragma once

#include "loader/catalog.hpp"
#include "policy/reading.hpp"

#include <functional>

namespace assay {

class Control;
class Host;

// The formats of files as sources. Each function gives null for a file that holds no tables.
class SourceFormats {
public:
  // `given` is the caller's.
  SourceFormats(const Host& host, const ReadingOptions& given);

  // By the caller's or the policy's word, or else by the name.
  const Offering* by_name(const std::string& path) const;
  // For a file that was asked for: by its first bytes too.
  const Offering* of_named_file(const std::string& path) const;

  // Why this file, which has no such format, is not read, and what would open it.
  std::string why_none(const std::string& path) const;
  // What its first bytes show to be wrong with a file that is named as a source; else nothing.
  std::string fault_of(const std::string& path) const;

private:
  const Catalog& catalog_;
  ReadingRules rules_;
};

struct FoundFile {
  std::string relative; // to the top of the walk
  std::string path;
  std::string fault{}; // why it cannot be opened: it may be a link, or a folder
};

struct FileVisitor {
  // Whether to look into this folder or archive. An archive that is not entered is a file.
  std::function<bool(const std::string& relative, bool is_archive)> enters;
  // A quick test, made before the policy's.
  std::function<bool(const FoundFile& file)> wants;
  std::function<void(FoundFile file)> accept;
};

// `top` is granted: a folder, an archive, or a folder in an archive. It passes over what the policy
// hides, and programs' own files. Throws Error if `top` cannot be listed.
void walk_files(Host& host, Control& control, const std::string& top, const FileVisitor& visitor);

} // namespace assay
