#pragma once

#include "base/glob.hpp"
#include "policy/access.hpp"
#include "policy/policy.hpp"

#include <map>

namespace assay {

// The one place that decides which files a call may touch.
class Gate {
public:
  struct Root {
    std::string named; // as given, perhaps through a link
    std::string path;  // real
    bool is_file;
    std::vector<std::string> access;
    std::vector<Glob> exclude;

    bool grants(Access wanted) const;
  };

  explicit Gate(const Policy& policy);

  const std::vector<Root>& roots() const { return roots_; }
  bool grants(Access access) const;

  // The real path for what a caller asked, which has no links in it and, unless `access` is output,
  // exists or leads into an archive. A refusal says nothing of what lies outside the roots. Throws
  // Error.
  std::string resolve(std::string_view asked, Access access) const;

  // Whether the policy hides this path, or a folder above it.
  bool hides(std::string_view path) const;
  // Whether the policy hides this entry of a folder that it does not hide.
  bool hides_entry(std::string_view path) const;
  // Whether this real path may be read with some kind of access.
  bool may_read(const std::string& path) const;

  // The folders that workers need to read.
  std::vector<std::string> readable_folders() const;

private:
  // A command line brings a root for each folder that it names, so roots are looked up by path.
  using RootIndex = std::multimap<std::string, size_t, std::less<>>;

  // The first root that passes `test` among those that hold `path`, innermost first.
  template <typename Test>
  const Root* find_holder(const RootIndex& index, std::string_view path, Test test) const;
  std::string inside_roots(const std::string& path, std::string_view asked) const;
  void require(const std::string& path, Access access, std::string_view asked) const;

  bool is_protected(const std::string& path) const;
  bool is_private(std::string_view path) const;
  std::string roots_granting(Access access) const;

  Audience audience_;
  std::vector<Root> roots_;
  RootIndex by_name_;
  RootIndex by_path_;
  RootIndex excluding_;                                       // by path, those with an `exclude`
  std::map<std::string, size_t, std::less<>> first_granting_; // by the name of an access
  std::vector<Glob> secrets_;
  Packing packing_;
  std::string log_path_;
  std::vector<std::string> private_paths_;   // Assay's own state, which no client reads
  std::vector<std::string> protected_paths_; // what no tool writes
};

// The name of the file that a backup was made of; any other path as it is.
std::string_view without_backup_suffix(std::string_view path);
constexpr std::string_view backup_suffix = ".datadoctor.bak";

} // namespace assay
