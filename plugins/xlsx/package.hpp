// The ZIP package around a workbook, and the reading of its XML parts.
#pragma once

#include "archive/archive.hpp"
#include "xml_core/scanner.hpp"

#include <functional>

namespace assay::xlsx {

using Part = archive::Member;

constexpr std::string_view repair_help =
    "restore the workbook from a backup, or open it in Excel and save a copy";

struct Relationship {
  std::string id;
  std::string kind;   // the last word of its type, which Strict OOXML spells the same
  std::string target; // a part's name
};

// Each function that returns false or nothing has reported a finding.
class Package {
public:
  static std::optional<Package> open(const sdk::Call& call);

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
  // For a part that is not read: whether it unpacks and, if it is XML, is well formed.
  bool check(const Part& part) const;

  // Those of the part with this name, or of the package if that is empty.
  std::optional<std::vector<Relationship>> relationships(const std::string& owner) const;

  void report_damage(std::string_view message, std::string_view part_name = {}) const;

private:
  using Scan = std::function<size_t(xml::Scanner&, std::string_view)>;
  enum class Outcome { accepted, refused, failed };

  Package(const sdk::Call& call, std::unique_ptr<archive::Archive> archive)
      : call_(call), archive_(std::move(archive)) {}

  bool scan(const Part& part, const Scan& scan_piece) const;
  Outcome stream(const Part& part, xml::Scanner& scanner, const Scan& scan_piece) const;
  // The encoding of a part that the reference finds well formed.
  std::optional<std::string> judge(const Part& part) const;

  sdk::Call call_;
  std::unique_ptr<archive::Archive> archive_;
};

} // namespace assay::xlsx
