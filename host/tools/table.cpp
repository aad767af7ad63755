#include "tools/table.hpp"

#include "workers/host.hpp"

#include <map>

namespace assay {

// Each family of tools has a file in this folder.
void add_folder_tools(std::vector<Tool>& tools);
void add_file_tools(std::vector<Tool>& tools);
void add_filter_tools(std::vector<Tool>& tools);
void add_json_tools(std::vector<Tool>& tools);
void add_compare_tools(std::vector<Tool>& tools);
void add_baseline_tools(std::vector<Tool>& tools);
void add_sql_tools(std::vector<Tool>& tools);
void add_export_tools(std::vector<Tool>& tools);
void add_profile_tools(std::vector<Tool>& tools);
void add_repair_tools(std::vector<Tool>& tools);

const std::vector<Tool>& all_tools() {
  static const std::vector<Tool> table = [] {
    std::vector<Tool> tools;
    add_folder_tools(tools);
    add_file_tools(tools);
    add_json_tools(tools);
    add_compare_tools(tools);
    add_baseline_tools(tools);
    add_repair_tools(tools);
    add_filter_tools(tools);
    add_sql_tools(tools);
    add_export_tools(tools);
    add_profile_tools(tools);
    return tools;
  }();
  return table;
}

const Tool* find_tool(std::string_view name) {
  for (const Tool& tool : all_tools()) {
    if (tool.name == name) {
      return &tool;
    }
  }
  return nullptr;
}

bool is_granted(const Host& host, Access access) {
  return host.gate().grants(access) ||
         (access == Access::tables && !connections_of(host.policy(), host.catalog()).empty());
}

bool is_offered(const Host& host, const Tool& tool) {
  return (!tool.needs || is_granted(host, *tool.needs)) &&
         (tool.is_available == nullptr || tool.is_available(host));
}

bool is_listed(const Host& host, const Tool& tool) {
  static const std::map<std::string, std::string> covered_by{
      {"generate_report", "scan_data"},        {"detect_corruption", "inspect_file"},
      {"diagnose_errors", "inspect_file"},     {"verify_integrity", "inspect_file"},
      {"explain_validation", "validate_json"}, {"list_tables", "describe_source"},
      {"describe_table", "describe_source"},   {"preview_table", "run_query"},
      {"table_stats", "profile_table"},        {"profile_dataset", "profile_table"}};
  const auto cover = covered_by.find(tool.name);
  const bool is_spare = host.policy()["server.tools"] == "core" && cover != covered_by.end() &&
                        is_offered(host, *find_tool(cover->second));
  return is_offered(host, tool) && !is_spare;
}

} // namespace assay
