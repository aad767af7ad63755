// The catalogue of sources: the files that hold tables, by name. Host side.
#pragma once

#include "base/json.hpp"

namespace assay {

class Control;
class Host;

struct Source {
  std::string name;
  std::string path; // real and granted, or the name of standard input
  std::string type; // the format's name
  bool is_database = false;
};

// Every source below the roots that grant `tables`, by name. A name is the file's path from its
// root without the extension (`2026/orders`); files that share one are `orders_csv` and
// `orders_xlsx`.
std::vector<Source> list_sources(const Host& host, const Control& control);

// Looks `name` up among them. For null: the --db file, else the only source. Throws Error with
// the names to choose from.
Source find_source(const Host& host, const Control& control, const Json& name);

// Resolved paths as sources, named by the same rules. Throws Error for a file that holds no tables.
std::vector<Source> sources_of_files(const Host& host, const std::vector<std::string>& paths);

} // namespace assay
