// Running a writer plugin on a spooled result.
#pragma once

#include "export/spool.hpp"

namespace assay::exporting {

struct WritingRequest {
  std::string writer;
  std::string destination; // for messages
  std::vector<std::string> names;
  std::vector<sql::ResultType> types;
  SpooledRows rows;
  bool is_exact = false;
  std::string receipt{}; // JSON, which the writer gets as the setting read.receipt
};

// Its parts are the file's bytes. In a warning, `line` is a row of the result.
extern const Job<WritingRequest, std::vector<tables::Warning>, std::string> writing_job;

} // namespace assay::exporting
