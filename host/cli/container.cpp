#include "cli/container.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/program.hpp"
#include "os/system.hpp"

#include <fmt/core.h>

namespace assay {
namespace {

// Each path, and whether it is written to.
std::map<std::string, bool> paths_in(const Policy& policy) {
  std::map<std::string, bool> paths;
  const auto add = [&](const std::string& path, bool is_written = false) {
    if (!path.empty()) {
      paths[path] |= is_written;
    }
  };
  const auto folder_of = [](const Json& file) {
    return file.text().empty() ? "" : parent_path(file.text());
  };
  const Gate gate(policy);
  for (const Gate::Root& root : gate.roots()) {
    add(root.named, root.grants(Access::repair) || root.grants(Access::output));
  }
  for (const std::string& file : policy.loaded_files()) {
    if (!path_below(file, os::install_prefix() + "/share/assay")) {
      add(file);
    }
  }
  for (const Json& rule : policy["files"].items()) {
    add(folder_of(rule["schema"]));
  }
  for (const Json& mapping : policy["schemas"].items()) {
    add(mapping["folder"].text());
  }
  for (const Json& connection : policy["connections"].items()) {
    add(connection["ca_file"].text());
  }
  for (const std::string& folder : policy["plugin_dirs"].strings()) {
    add(folder);
  }
  add(folder_of(policy["schema_catalog"]));
  add(policy["mask.key_file"].text());
  add(folder_of(policy["audit.path"]), true);
  return paths;
}

// Docker reads the value of --mount as a row of CSV.
std::string csv_field(const std::string& text) {
  return text.find_first_of(",\"\n") == std::string::npos
             ? text
             : '"' + join(split(text, '"'), "\"\"") + '"';
}

} // namespace

std::vector<std::string> container_options(const Policy& policy) {
  std::vector<std::string> options{"--user",   os::user_and_group(),
                                   "--env",    "HOME=" + os::home_directory(),
                                   "--volume", "assay-state:/state"};
  for (const auto& [path, is_written] : paths_in(policy)) {
    options.insert(
        options.end(),
        {"--mount", fmt::format("type=bind,{},{}{}", csv_field("source=" + path),
                                csv_field("target=" + path), is_written ? "" : ",readonly")});
  }
  for (const Json& connection : policy["connections"].items()) {
    // Without a value, Docker passes on the one that it was given.
    if (const std::string& name = connection["password_env"].text(); !name.empty()) {
      options.insert(options.end(), {"--env", name});
    }
  }
  return options;
}

} // namespace assay
