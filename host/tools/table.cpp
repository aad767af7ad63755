#include "tools/table.hpp"

#include "workers/host.hpp"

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

bool is_offered(const Host& host, const Tool& tool) {
  return (!tool.needs || host.gate().grants(*tool.needs)) &&
         (tool.is_available == nullptr || tool.is_available(host));
}

} // namespace assay
