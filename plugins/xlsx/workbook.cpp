#include "xlsx/workbook.hpp"

#include <algorithm>
#include <map>

namespace assay::xlsx {

std::optional<Workbook> Workbook::open(const sdk::Call& call) {
  auto package = Package::open(call);
  const auto roots = package ? package->relationships("") : std::nullopt;
  if (!roots) {
    return std::nullopt;
  }
  const auto main = std::find_if(roots->begin(), roots->end(), [](const Relationship& root) {
    return root.kind == "officeDocument";
  });
  if (main == roots->end()) {
    package->report_damage("the package names no workbook", "_rels/.rels");
    return std::nullopt;
  }
  Workbook workbook(std::move(*package));
  return workbook.read_main_part(main->target) ? std::optional(std::move(workbook)) : std::nullopt;
}

bool Workbook::read_main_part(const std::string& name) {
  const Part* part = package_.find(name);
  if (part == nullptr) {
    package_.report_damage("the workbook's main part is missing", name);
    return false;
  }
  bool is_workbook = false;
  std::vector<std::pair<Sheet, std::string>> listed;
  const auto on_tag = [&](const xml::Tag& tag) {
    const std::string_view element = tag.name.local();
    if (tag.depth == 1) {
      is_workbook = element == "workbook";
    } else if (tag.depth == 2 && element == "fileVersion" && tag.value("appName") == "Calc" &&
               epoch_ == Epoch::from_1900) {
      epoch_ = Epoch::from_1899;
    } else if (tag.depth == 2 && element == "workbookPr" && is_true(tag.value("date1904"))) {
      epoch_ = Epoch::from_1904;
    } else if (tag.depth == 2 && element == "calcPr") {
      awaits_calculation_ = is_true(tag.value("fullCalcOnLoad"));
    } else if (tag.depth == 3 && element == "sheet") {
      Sheet sheet{tag.value("name"), "", tag.value("state").ends_with("idden")};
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
  auto relationships = package_.relationships(name);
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
      sheet.part_name = found == by_id.end() ? "" : found->second->target;
      sheets_.push_back(std::move(sheet));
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
  parts_read_.push_back(part);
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

// Either part may be missing, which shows once a cell refers to it.
bool Workbook::load_lookups(SharedStrings::Keep keep) {
  const Part* strings = related("sharedStrings");
  const Part* styles = related("styles");
  parts_read_.insert(parts_read_.end(), {strings, styles});
  const bool has_strings = strings == nullptr || strings_.read(package_, *strings, keep);
  return (styles == nullptr || read_styles(*styles)) && has_strings;
}

bool Workbook::read_styles(const Part& part) {
  std::map<uint32_t, Shown> custom;
  std::vector<uint32_t> format_ids;
  std::string list;
  const bool whole = package_.read_tags(part, [&](const xml::Tag& tag) {
    const std::string_view element = tag.name.local();
    const auto format_id = [&] { return parse<uint32_t>(tag.value("numFmtId")).value_or(0); };
    if (tag.depth == 2) {
      list = element;
    } else if (list == "numFmts" && element == "numFmt") {
      custom[format_id()] = shown_by_code(tag.value("formatCode"));
    } else if (list == "cellXfs" && element == "xf" && tag.depth == 3) {
      format_ids.push_back(format_id());
    }
  });
  for (const uint32_t id : format_ids) {
    const auto found = custom.find(id);
    styles_.push_back(found == custom.end() ? shown_by_built_in(id) : found->second);
  }
  return whole;
}

} // namespace assay::xlsx
