// What the library offers; plugin.cpp gives each its name.
#pragma once

#include <assay/reader.hpp>
#include <assay/repair.hpp>

namespace assay::json {

void validate_document(const sdk::Call& call);
void validate_lines(const sdk::Call& call);

void read_document(const sdk::Call& call, sdk::EventWriter& events);
void read_item_run(const sdk::Call& call, assay_range range, sdk::EventWriter& events);
void read_lines(const sdk::Call& call, sdk::EventWriter& events);
void read_line_run(const sdk::Call& call, assay_range range, sdk::EventWriter& events);

void repair_format(const sdk::Call& call, sdk::EditWriter& edits);
void repair_syntax(const sdk::Call& call, sdk::EditWriter& edits);

sdk::Offer document_source(std::string_view format);
sdk::Offer lines_source(std::string_view format);

} // namespace assay::json
