#include "xlsx/package.hpp"

#include <algorithm>
#include <filesystem>

namespace assay::xlsx {
namespace {

using namespace std::string_view_literals;

bool is_xml(const Part& part) {
  return part.name.ends_with(".xml") || part.name.ends_with(".rels");
}

// Names what often has a workbook's extension without being one.
bool is_lookalike(const sdk::Call& call) {
  const std::string_view bytes = call.bytes();
  if (bytes.starts_with("\xD0\xCF\x11\xE0") &&
      bytes.find("W\0o\0r\0k\0b\0o\0o\0k\0\0\0"sv) != bytes.npos) {
    call.error({.code = "xlsx.old-format",
                .message = "the file is an Excel 97-2003 workbook (.xls) under another extension",
                .help = "rename it to .xls, open it, and save it as .xlsx"});
    return true;
  }
  if (call.path().substr(call.path().rfind('/') + 1).starts_with("~$") &&
      !bytes.starts_with("PK")) {
    call.unchecked({.code = "xlsx.lock-file",
                    .message = "the file is Excel's note that a workbook is open, not a workbook",
                    .help = "close the workbook; if the file stays, delete it"});
    return true;
  }
  return false;
}

} // namespace

std::optional<Package> Package::open(const sdk::Call& call) {
  auto archive = is_lookalike(call) ? nullptr : archive::Archive::open(call);
  if (!archive) {
    return std::nullopt;
  }
  Package package(call, std::move(archive));
  for (const Part& part : package.parts()) {
    if (part.repeated && is_xml(part)) {
      package.report_damage("two parts have this name, and programs differ in which they read",
                            part.name);
      return std::nullopt;
    }
  }
  return package;
}

const Part* Package::find(std::string name) const {
  if (const Part* part = archive_->find(name)) {
    return part;
  }
  // Some Windows libraries write their own separator, and Excel accepts it.
  std::replace(name.begin(), name.end(), '/', '\\');
  return archive_->find(name);
}

bool Package::read_tags(const Part& part,
                        const std::function<void(const xml::Tag&)>& on_tag) const {
  struct Tags : xml::Handler {
    void start(const xml::Tag& tag) { forward(tag); }
    const std::function<void(const xml::Tag&)>& forward;
  } tags{{}, on_tag};
  return read(part, tags);
}

bool Package::check(const Part& part) const {
  if (!is_xml(part)) {
    return archive_->verify(part);
  }
  xml::Scanner scanner;
  xml::Handler no_events;
  const Outcome outcome = stream(part, scanner, [&](xml::Scanner& same, std::string_view bytes) {
    return same.scan(bytes, no_events);
  });
  return outcome == Outcome::accepted || (outcome == Outcome::refused && judge(part));
}

std::optional<std::vector<Relationship>> Package::relationships(const std::string& owner) const {
  const std::filesystem::path owner_path("/" + owner);
  const std::filesystem::path folder = owner_path.parent_path();
  const std::string name =
      (folder / "_rels" / owner_path.filename()).relative_path().string() + ".rels";
  const Part* part = find(name);
  if (part == nullptr) {
    report_damage("the archive lacks this part, which every workbook has", name);
    return std::nullopt;
  }
  std::vector<Relationship> found;
  const bool whole = read_tags(*part, [&](const xml::Tag& tag) {
    if (tag.name.local() == "Relationship" && tag.value("TargetMode") != "External") {
      const std::string type = tag.value("Type");
      std::string target = tag.value("Target");
      std::replace(target.begin(), target.end(), '\\', '/');
      found.push_back({tag.value("Id"), type.substr(type.rfind('/') + 1),
                       (folder / target).lexically_normal().relative_path().string()});
    }
  });
  return whole ? std::optional(std::move(found)) : std::nullopt;
}

void Package::report_damage(std::string_view message, std::string_view part_name) const {
  call_.error(
      {.code = "xlsx.package", .message = message, .help = repair_help, .member = part_name});
}

} // namespace assay::xlsx
