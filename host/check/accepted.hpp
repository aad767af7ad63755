// A file of findings that a team knows of, so that only new ones fail.
#pragma once

#include "check/scan.hpp"

#include <map>

namespace assay {

class AcceptedFindings {
public:
  struct Entry {
    std::string severity;
    std::string code; // `*` for those that a file counted and did not list
    std::string message;
    std::string line_hash; // empty if the entry stands for several places
    uint64_t count = 1;
  };
  struct Tally {
    uint64_t accepted = 0;
    uint64_t gone = 0;   // from the files of this scan
    uint64_t locked = 0; // not accepted, as a locked rule is for their file
  };

  // A file that does not exist holds none. Throws Error for one of another kind or version.
  explicit AcceptedFindings(std::string path);

  // Replaces the entries of the scanned files with their findings, and writes the file.
  void record(const Host& host, const Scan& scan);
  // Takes the accepted findings out of the scan.
  Tally remove_from(const Host& host, Scan& scan) const;

private:
  std::string name_of(const std::string& path) const;

  std::string path_;
  // By path from the file's own folder. Those of no file are under ".".
  std::map<std::string, std::vector<Entry>> entries_;
};

} // namespace assay
