#include "ods/workbook.hpp"

#include "common/misnamed_text.hpp"
#include "ods/sheet.hpp"
#include "package/package.hpp"

#include <algorithm>
#include <map>

namespace assay::ods {
namespace {

using package::Package;
using package::Part;

// The depths of <office:spreadsheet> and of <table:table>.
constexpr size_t body_depth = 3;
constexpr size_t sheet_depth = 4;

class Events : public xml::Handler {
public:
  Events(const sdk::Call& call, Workbook& workbook, Workbook::Use use, Styles& styles)
      : workbook_(workbook), use_(use),
        styles_(styles), repeats_{call.count_setting("max_repeated_bytes")} {}

  void start(const xml::Tag& tag) {
    const std::string_view name = tag.name.local();
    if (sheet_) {
      sheet_->start(tag);
    } else if (tag.depth <= body_depth && name == "spreadsheet") {
      is_spreadsheet = true;
    } else if (!is_spreadsheet) {
      styles_.add(tag);
    } else if (tag.depth == sheet_depth && name == "table") {
      start_sheet(tag);
    } else if (name == "database-range") {
      add_named_table(tag);
    }
  }

  void text(std::string_view raw, xml::Written written) {
    if (sheet_) {
      sheet_->text(raw, written);
    }
  }

  void end(size_t depth, const char* /*at*/) {
    if (sheet_ && depth == sheet_depth) {
      workbook_.contents.back().facts = sheet_->finish();
      sheet_.reset();
    } else if (sheet_) {
      sheet_->end(depth);
    }
  }

  bool has_too_many_repeats() const { return repeats_.is_spent; }

  bool is_spreadsheet = false;

private:
  void start_sheet(const xml::Tag& tag) {
    indexes_.emplace(tag.value("name"), workbook_.sheets.size());
    workbook_.sheets.push_back({tag.value("name"), styles_.hides(tag.value("style-name"))});
    workbook_.contents.emplace_back();
    sheet_.emplace(styles_, repeats_, [this](const grid::SharedBlock& block) {
      if (use_ == Workbook::Use::read) {
        workbook_.contents.back().blocks.push_back(block);
      }
    });
  }

  // Its address is as Sales.A1:Sales.C9 or 'May ''26'.A1:'May ''26'.C9. Each filter has one too.
  void add_named_table(const xml::Tag& tag) {
    const std::string address = tag.value("target-range-address");
    const size_t colon = address.find(':'); // which no sheet's name has
    const size_t point = address.rfind('.', colon);
    if (colon == std::string::npos || point == std::string::npos ||
        tag.value("name").starts_with("__Anonymous")) {
      return;
    }
    std::string sheet = address.substr(0, point);
    sheet.erase(0, sheet.starts_with('$') ? 1 : 0);
    if (sheet.size() > 1 && sheet.starts_with('\'')) {
      sheet = sheet.substr(1, sheet.size() - 2);
      for (size_t at = 0; (at = sheet.find("''", at)) != std::string::npos; ++at) {
        sheet.erase(at, 1);
      }
    }
    const auto area = grid::parse_area(address.substr(point + 1, colon - point) +
                                       address.substr(std::max(address.rfind('.'), colon) + 1));
    if (const auto index = indexes_.find(sheet); area && index != indexes_.end()) {
      workbook_.named_tables.push_back(
          {tag.value("name"), index->second, *area, tag.value("contains-header") != "false"});
    }
  }

  Workbook& workbook_;
  Workbook::Use use_;
  Styles& styles_;
  Repeats repeats_;
  std::map<std::string, size_t> indexes_;
  std::optional<SheetReader> sheet_;
};

// False after a finding.
bool is_in_clear(const Package& package, const Part* manifest) {
  bool is_encrypted = false;
  const auto on_tag = [&](const xml::Tag& tag) {
    is_encrypted |= tag.name.local() == "encryption-data";
  };
  if (manifest != nullptr && !package.read_tags(*manifest, on_tag)) {
    return false;
  }
  if (is_encrypted) {
    package.call().unchecked({.code = "ods.encrypted",
                              .message = "the workbook is encrypted",
                              .help = "open it in LibreOffice, and save a copy with no password"});
  }
  return !is_encrypted;
}

// False after a finding.
bool read_content(const Package& package, const Part& content, Events& events,
                  const Workbook& workbook) {
  if (!package.read(content, events)) {
    return false;
  }
  if (events.has_too_many_repeats()) {
    package.call().unchecked(
        {.code = "ods.too-many-repeats",
         .message = "filled cells are repeated too often to be held in memory",
         .help = "clear the cells beyond the data, or raise plugins.ods.max_repeated_bytes",
         .member = content.name});
    return false;
  }
  if (!events.is_spreadsheet) {
    package.call().error({.code = "ods.not-a-workbook",
                          .message = "the file is another kind of OpenDocument",
                          .help = "give it its own extension, such as .odt",
                          .member = content.name});
  } else if (workbook.sheets.empty()) {
    package.report_damage("the workbook has no sheet", content.name);
  }
  return !workbook.sheets.empty();
}

} // namespace

std::unique_ptr<Workbook> Workbook::open(const sdk::Call& call, Use use) {
  const auto package = common::report_if_text(call, "ods.not-a-workbook")
                           ? std::nullopt
                           : Package::open(call, {"ods.package", "ods.unreadable"});
  const Part* manifest = package ? package->find("META-INF/manifest.xml") : nullptr;
  if (!package || !is_in_clear(*package, manifest)) {
    return nullptr;
  }
  const Part* content = package->find("content.xml");
  if (content == nullptr) {
    package->report_damage("the archive lacks this part, which every workbook has", "content.xml");
    return nullptr;
  }
  Styles styles;
  const Part* named_styles = package->find("styles.xml");
  if (named_styles != nullptr &&
      !package->read_tags(*named_styles, [&](const xml::Tag& tag) { styles.add(tag); })) {
    return nullptr;
  }
  auto workbook = std::make_unique<Workbook>();
  Events events(call, *workbook, use, styles);
  if (!read_content(*package, *content, events, *workbook)) {
    return nullptr;
  }
  if (use == Use::check) {
    std::set<const Part*> done{manifest, content, named_styles};
    // LibreOffice has long written an empty part for its keyboard shortcuts.
    for (const Part& part : package->parts()) {
      done.insert(part.size == 0 ? &part : nullptr);
    }
    package->check_all_but(done);
  }
  return workbook;
}

std::optional<grid::SheetFacts> Workbook::read_sheet(size_t index, const grid::TakeBlock& take) {
  std::ranges::for_each(contents[index].blocks, take);
  return contents[index].facts;
}

} // namespace assay::ods
