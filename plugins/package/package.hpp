// The ZIP package around a workbook, and the reading of its XML parts.
#pragma once

#include "archive/archive.hpp"
#include "xml_core/scanner.hpp"

#include <functional>
#include <set>

namespace assay::package {

using Part = archive::Member;

constexpr std::string_view repair_help =
    "restore the workbook from a backup, or open it in a spreadsheet program and save a copy";

// The plugin's own, for a part that is missing or there twice, and for one beyond the scanner.
struct Codes {
  std::string_view damage;
  std::string_view unreadable;
};

// Appends a text event's characters.
void append_text(std::string& out, std::string_view raw, xml::Written written);

// Each function that returns false or nothing has reported a finding.
class Package {
public:
  static std::optional<Package> open(const sdk::Call& call, Codes codes);

  const sdk::Call& call() const { return call_; }
  const std::vector<Part>& parts() const { return archive_->members(); }
  // Null, with no finding, if there is none.
  const Part* find(std::string name) const;

  // Gives a part's events to a handler, in order but not on one thread. Their text does not last.
  template <typename Events> bool read(const Part& part, Events& events) const {
    return scan(part, [&](xml::Scanner& scanner, std::string_view bytes) {
      return scanner.scan(bytes, events);
    });
  }
  bool read_tags(const Part& part, const std::function<void(const xml::Tag&)>& on_tag) const;
  // For the parts that are not read: whether each unpacks and, if it is XML, is well formed.
  void check_all_but(const std::set<const Part*>& done) const;

  void report_damage(std::string_view message, std::string_view part_name = {}) const;

private:
  using Scan = std::function<size_t(xml::Scanner&, std::string_view)>;
  enum class Outcome { accepted, refused, failed };

  Package(const sdk::Call& call, Codes codes, std::unique_ptr<archive::Archive> archive)
      : call_(call), codes_(codes), archive_(std::move(archive)) {}

  bool check(const Part& part) const;
  bool scan(const Part& part, const Scan& scan_piece) const;
  Outcome stream(const Part& part, xml::Scanner& scanner, const Scan& scan_piece) const;
  // The encoding of a part that the reference finds well formed.
  std::optional<std::string> judge(const Part& part) const;

  sdk::Call call_;
  Codes codes_;
  std::unique_ptr<archive::Archive> archive_;
};

} // namespace assay::package
