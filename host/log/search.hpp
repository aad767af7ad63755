#pragma once

#include "base/glob.hpp"
#include "base/json.hpp"

namespace assay {

// Which entries of the audit log are asked for. What is empty does not count.
class LogSearch {
public:
  // `since` is spelled as an entry's `ts`. `file` is as typed, and `real_path` is where it leads.
  LogSearch(std::string since, std::string_view who, std::string file, std::string_view real_path);

  // Whether the entry is of that time and caller.
  bool covers(const Json& entry) const;
  // Whether it read the file. Of an entry with no `read`, whether its arguments name the file.
  bool has_file(const Json& entry) const;
  // Whether it is of that time, and lacks what would say if it is asked for.
  bool cannot_tell(const Json& entry) const;
  // The items of its `read` that are asked for.
  Json::Array reads_of(const Json& entry) const;

private:
  bool is_asked_for(const Json& item, const Json& read) const;

  std::string since_;
  std::string who_;
  std::string file_;
  std::string real_path_;
  Glob ending_;
};

} // namespace assay
