#include "package/package.hpp"

#include <algorithm>

namespace assay::package {
namespace {

bool is_xml(const Part& part) {
  return part.name.ends_with(".xml") || part.name.ends_with(".rels");
}

} // namespace

std::optional<Package> Package::open(const sdk::Call& call, Codes codes) {
  auto archive = archive::Archive::open(call);
  if (!archive) {
    return std::nullopt;
  }
  Package package(call, codes, std::move(archive));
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

void Package::check_all_but(const std::set<const Part*>& done) const {
  for (const Part& part : parts()) {
    if (!done.contains(&part)) {
      check(part);
    }
  }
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

void Package::report_damage(std::string_view message, std::string_view part_name) const {
  call_.error(
      {.code = codes_.damage, .message = message, .help = repair_help, .member = part_name});
}

void append_text(std::string& out, std::string_view raw, xml::Written written) {
  if (xml::needs_decoding(raw, written)) {
    xml::append_decoded(out, raw, written);
  } else {
    out += raw;
  }
}

} // namespace assay::package
