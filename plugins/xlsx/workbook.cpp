#include "xlsx/workbook.hpp"

#include "common/misnamed_text.hpp"
#include "xlsx/sheet.hpp"
#include "xlsx/strings.hpp"

#include <algorithm>
#include <map>

namespace assay::xlsx {
namespace {

using namespace std::string_view_literals;
using grid::Epoch;

// Names what often has a workbook's extension without being one.
bool is_lookalike(const sdk::Call& call) {
  const std::string_view bytes = call.bytes();
  if (bytes.starts_with("\xD0\xCF\x11\xE0") &&
      bytes.find("W\0o\0r\0k\0b\0o\0o\0k\0\0\0"sv) != bytes.npos) {
    call.error({.code = "xlsx.old-format",
                .message = "the file is an Excel 97-2003 workbook (.xls) under another extension",
                .help = "rename it to .xls, or read it with --as xls"});
    return true;
  }
  if (call.path().substr(call.path().rfind('/') + 1).starts_with("~$") &&
      !bytes.starts_with("PK")) {
    call.unchecked({.code = "xlsx.lock-file",
                    .message = "the file is Excel's note that a workbook is open, not a workbook",
                    .help = "close the workbook; if the file stays, delete it"});
    return true;
  }
  return common::report_if_text(call, "xlsx.not-a-workbook");
}

} // namespace

std::unique_ptr<Workbook> Workbook::open(const sdk::Call& call, Use use) {
  auto package =
      is_lookalike(call) ? std::nullopt : Package::open(call, {"xlsx.package", "xlsx.unreadable"});
  const auto roots = package ? relationships_of(*package, "") : std::nullopt;
  if (!roots) {
    return nullptr;
  }
  const auto main = std::find_if(roots->begin(), roots->end(), [](const Relationship& root) {
    return root.kind == "officeDocument";
  });
  if (main == roots->end()) {
    package->report_damage("the package names no workbook", "_rels/.rels");
    return nullptr;
  }
  std::unique_ptr<Workbook> workbook(new Workbook(std::move(*package), use));
  const bool is_sound = workbook->read_main_part(main->target) && workbook->find_named_tables();
  return is_sound ? std::move(workbook) : nullptr;
}

bool Workbook::read_main_part(const std::string& name) {
  const Part* part = package_.find(name);
  if (part == nullptr) {
    package_.report_damage("the workbook's main part is missing", name);
    return false;
  }
  bool is_workbook = false;
  std::vector<std::pair<grid::Sheet, std::string>> listed;
  const auto on_tag = [&](const xml::Tag& tag) {
    const std::string_view element = tag.name.local();
    if (tag.depth == 1) {
      is_workbook = element == "workbook";
    } else if (tag.depth == 2 && element == "fileVersion" && tag.value("appName") == "Calc" &&
               epoch == Epoch::from_1900) {
      epoch = Epoch::from_1899;
    } else if (tag.depth == 2 && element == "workbookPr" && is_true(tag.value("date1904"))) {
      epoch = Epoch::from_1904;
    } else if (tag.depth == 2 && element == "calcPr") {
      awaits_calculation = is_true(tag.value("fullCalcOnLoad"));
    } else if (tag.depth == 3 && element == "sheet") {
      grid::Sheet sheet{tag.value("name"), tag.value("state").ends_with("idden")};
      unescape(sheet.name, 0);
      listed.emplace_back(std::move(sheet), tag.value("id"));
    }
  };
  if (!name.ends_with(".bin") && !package_.read_tags(*part, on_tag)) {
    return false;
  }
  if (!is_workbook) {
    package_.call().error({.code = "xlsx.not-a-workbook",
                           .message = "the file is another kind of Office document",
                           .help = "give it its own extension, such as .docx or .xlsb",
                           .member = name});
    return false;
  }
  auto relationships = relationships_of(package_, name);
  if (!relationships) {
    return false;
  }
  relationships_ = std::move(*relationships);
  std::map<std::string_view, const Relationship*> by_id;
  for (const Relationship& relationship : relationships_) {
    by_id.emplace(relationship.id, &relationship);
  }
  for (auto& [sheet, id] : listed) {
    const auto found = by_id.find(id);
    // A sheet that holds only old macro code has no id.
    if (found == by_id.end() ? !id.empty() || !sheet.hidden : found->second->kind == "worksheet") {
      sheet_parts_.push_back(found == by_id.end() ? "" : found->second->target);
      sheets.push_back(std::move(sheet));
    }
  }
  if (listed.empty()) {
    package_.report_damage("the workbook lists no sheet", name);
  }
  // Excel 2010 kept the model in the second place.
  if (related("powerPivotData") != nullptr ||
      package_.find("xl/customData/item1.data") != nullptr) {
    package_.call().warning(
        {.code = "xlsx.data-model",
         .message = "the workbook has a Power Pivot data model, whose tables are not read",
         .help = "to check or query them, load them to sheets in Excel"});
  }
  parts_read_.insert(part);
  return !listed.empty();
}

const Part* Workbook::related(std::string_view kind) const {
  for (const Relationship& relationship : relationships_) {
    if (relationship.kind == kind) {
      return package_.find(relationship.target);
    }
  }
  return nullptr;
}

bool Workbook::find_named_tables() {
  for (size_t sheet = 0; sheet < sheets.size(); ++sheet) {
    const std::string& owner = sheet_parts_[sheet];
    const Part* list = owner.empty() ? nullptr : package_.find(relationships_name(owner));
    if (list == nullptr || !parts_read_.insert(list).second) {
      continue;
    }
    const auto links = relationships_of(package_, owner);
    if (!links) {
      return false;
    }
    const auto on_tag = [&](const xml::Tag& tag) {
      auto area = tag.depth == 1 ? grid::parse_area(tag.value("ref")) : std::nullopt;
      if (area) {
        const uint32_t totals = parse_index(tag.value("totalsRowCount"), 0);
        area->last.row -= std::min(totals, area->last.row - area->first.row);
        std::string name = tag.value("displayName");
        unescape(name, 0);
        named_tables.push_back({name.empty() ? tag.value("name") : name, sheet, *area,
                                tag.value("headerRowCount") != "0"});
      }
    };
    for (const Relationship& link : *links) {
      const Part* part = link.kind == "table" ? package_.find(link.target) : nullptr;
      if (part != nullptr && parts_read_.insert(part).second &&
          !package_.read_tags(*part, on_tag)) {
        return false;
      }
    }
  }
  return true;
}

// Either part may be missing, which shows once a cell refers to it.
bool Workbook::load_lookups() {
  const Part* texts = related("sharedStrings");
  const Part* formats = related("styles");
  parts_read_.insert({texts, formats});
  const auto count = texts == nullptr ? 0
                                      : read_shared_strings(package_, *texts,
                                                            use_ == Use::read ? &strings : nullptr);
  string_count = count.value_or(0);
  return (formats == nullptr || read_styles(*formats)) && count;
}

std::optional<grid::SheetFacts> Workbook::read_sheet(size_t index, const grid::TakeBlock& take) {
  if (!has_lookups_) {
    has_lookups_ = load_lookups();
  }
  const Part* part = sheet_parts_[index].empty() ? nullptr : package_.find(sheet_parts_[index]);
  if (!*has_lookups_ ||
      (use_ == Use::check && part != nullptr && !parts_read_.insert(part).second)) {
    return std::nullopt;
  }
  return read_cells(*this, package_, part, sheets[index].name, take);
}

void Workbook::check_other_parts() {
  if (constexpr const char* types = "[Content_Types].xml"; package_.find(types) == nullptr) {
    package_.report_damage("the archive lacks this part, without which Excel opens no workbook",
                           types);
  }
  package_.check_all_but(parts_read_);
}

bool Workbook::read_styles(const Part& part) {
  std::map<uint32_t, grid::NumberFormat> custom;
  std::vector<uint32_t> format_ids;
  std::string list;
  const bool whole = package_.read_tags(part, [&](const xml::Tag& tag) {
    const std::string_view element = tag.name.local();
    const auto format_id = [&] { return parse_index(tag.value("numFmtId"), 0); };
    if (tag.depth == 2) {
      list = element;
    } else if (list == "numFmts" && element == "numFmt") {
      custom[format_id()] = grid::NumberFormat::from_code(tag.value("formatCode"));
    } else if (list == "cellXfs" && element == "xf" && tag.depth == 3) {
      format_ids.push_back(format_id());
    }
  });
  for (const uint32_t id : format_ids) {
    const auto found = custom.find(id);
    styles.push_back(found == custom.end() ? grid::NumberFormat::built_in(id) : found->second);
  }
  return whole;
}

} // namespace assay::xlsx
