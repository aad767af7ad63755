#pragma once

#include "tables/outline.hpp"

namespace assay {

// As a source's `table`: all of its tables as one.
constexpr std::string_view every_table = "*";

struct TableOptions {
  std::string table;
  ReadingOptions reading;
};

// A file that holds tables, or several files that make one table, and how to read it.
struct Source {
  std::string name;
  std::string path; // real and granted, or the name of standard input; for several files, a pattern
  std::string type; // the format's name
  bool is_database = false;
  bool is_renamed = false; // by the caller
  ReadingOptions reading{};
  std::vector<TableOptions> table_options{}; // each over `reading`
  std::string table{};                       // the only one that is wanted, if any
  std::vector<tables::Member> members{};
  std::vector<std::string> left_out{}; // the files beside the members that hold no table
  bool is_server = false; // `path` is then the name of a connection, and `type` its URL's scheme

  // Whether it is several files or sheets as one table.
  bool is_stack() const { return !members.empty() || table == every_table; }
};

} // namespace assay
