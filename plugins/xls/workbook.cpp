#include "xls/workbook.hpp"

#include "common/misnamed_text.hpp"
#include "xls/compound_file.hpp"
#include "xls/sheet.hpp"

#include <algorithm>
#include <map>

namespace assay::xls {
namespace {

constexpr uint16_t excel_5 = 0x0500;
constexpr uint16_t excel_97 = 0x0600;
constexpr uint16_t globals_type = 0x0005;
constexpr uint16_t windows_latin = 1252;

Damage encrypted() { return {"xls.encrypted", "the workbook is encrypted"}; }
Damage too_old() { return {"xls.unsupported", "the file is in a format from before Excel 5"}; }

} // namespace

std::unique_ptr<Workbook> Workbook::open(const sdk::Call& call) {
  if (common::report_if_text(call, "xls.not-a-workbook")) {
    return nullptr;
  }
  std::unique_ptr<Workbook> workbook(new Workbook(call));
  try {
    workbook->find_stream();
    workbook->read_globals();
  } catch (const Damage& damage) {
    workbook->report(damage);
    return nullptr;
  }
  for (size_t sheet = 0; sheet < workbook->sheets.size(); ++sheet) {
    workbook->find_named_tables(sheet);
  }
  return workbook;
}

void Workbook::find_stream() {
  const std::string_view bytes = call_.bytes();
  // Early workbooks are bare records, whose first has a number that ends in 09.
  if (bytes.size() > 1 && bytes[0] == '\x09' && bytes[1] >= 0 && bytes[1] <= '\x08') {
    if (number_at<Id>(bytes, 0) != Id::begin) {
      throw too_old();
    }
    stream_ = bytes;
    return;
  }
  if (!bytes.starts_with(compound_signature)) {
    throw Damage{"xls.not-a-workbook", "the file does not start as an Excel 97-2003 workbook does",
                 0};
  }
  const CompoundFile file(call_);
  for (const std::string_view name : {"Workbook", "Book"}) {
    if (auto stream = file.stream(name)) {
      stream_ = std::move(*stream);
      return;
    }
  }
  if (file.stream("EncryptionInfo")) {
    throw encrypted();
  }
  throw Damage{"xls.not-a-workbook", "the file is an Office document with no workbook in it"};
}

void Workbook::read_globals() {
  Records records(call_, stream_, 0);
  if (records.type != globals_type || (records.version != excel_5 && records.version != excel_97)) {
    throw too_old();
  }
  const bool is_old = records.version == excel_5;
  if (is_old) {
    decoder = Decoder(windows_latin);
  }
  std::map<uint16_t, grid::NumberFormat> custom;
  std::vector<uint16_t> format_ids;
  while (records.next()) {
    if (records.id() == Id::password) {
      throw encrypted();
    }
    if (records.id() == Id::code_page && is_old) {
      decoder = Decoder(records.take<uint16_t>());
    } else if (records.id() == Id::date_mode && records.take<uint16_t>() == 1) {
      epoch = grid::Epoch::from_1904;
    } else if (records.id() == Id::sheet) {
      list_sheet(records);
    } else if (records.id() == Id::format) {
      const auto id = records.take<uint16_t>();
      std::string code;
      records.take_text(is_old ? records.take<uint8_t>() : records.take<uint16_t>(), decoder, code);
      custom[id] = grid::NumberFormat::from_code(code);
    } else if (records.id() == Id::style) {
      records.take<uint16_t>(); // the font
      format_ids.push_back(records.take<uint16_t>());
    } else if (records.id() == Id::shared_strings) {
      records.take<uint32_t>(); // how often they are used
      for (auto count = records.take<uint32_t>(); count > 0 && records.has_more(); --count) {
        records.take_text(records.take<uint16_t>(), decoder, strings.buffer());
        strings.end_text();
      }
    }
  }
  for (const uint16_t id : format_ids) {
    const auto found = custom.find(id);
    styles.push_back(found == custom.end() ? grid::NumberFormat::built_in(id) : found->second);
  }
  std::ranges::sort(all_offsets_);
  if (all_offsets_.empty() || std::ranges::adjacent_find(all_offsets_) != all_offsets_.end()) {
    records.fail("ends a list of sheets that is empty, or has one twice");
  }
}

void Workbook::list_sheet(Records& records) {
  constexpr unsigned hidden_flags = 3;
  const auto offset = records.take<uint32_t>();
  grid::Sheet sheet{"", (records.take<uint8_t>() & hidden_flags) != 0};
  const bool holds_cells = records.take<uint8_t>() == 0;
  records.take_text(records.take<uint8_t>(), decoder, sheet.name);
  all_offsets_.push_back(offset);
  if (holds_cells) {
    sheets.push_back(std::move(sheet));
    sheet_offsets_.push_back(offset);
  }
}

// A sheet must end before the next begins, or it would take in that one's cells.
Records Workbook::records_of(size_t sheet) const {
  const auto next = std::ranges::upper_bound(all_offsets_, sheet_offsets_[sheet]);
  return {call_,
          std::string_view(stream_).substr(0, next == all_offsets_.end() ? stream_.size() : *next),
          sheet_offsets_[sheet]};
}

void Workbook::find_named_tables(size_t sheet) {
  try {
    for (Records records = records_of(sheet); records.next();) {
      if (records.id() == Id::table || records.id() == Id::extended_table) {
        named_tables.push_back(read_named_table(records, decoder, sheet));
      }
    }
  } catch (const Damage&) {
    return; // reading the sheet reports it, and the other sheets may be sound
  }
}

std::optional<grid::SheetFacts> Workbook::read_sheet(size_t index, const grid::TakeBlock& take) {
  try {
    return read_cells(*this, records_of(index), take);
  } catch (const Damage& damage) {
    report(damage, sheets[index].name);
    return std::nullopt;
  }
}

void Workbook::report(const Damage& damage, std::string_view sheet) const {
  sdk::Finding finding{
      .code = damage.code, .message = damage.message, .offset = damage.offset, .member = sheet};
  if (damage.code == "xls.encrypted" || damage.code == "xls.unsupported") {
    finding.help = "open it in Excel or LibreOffice, and save it as .xlsx with no password";
    call_.unchecked(finding);
  } else {
    finding.help = damage.code == "xls.not-a-workbook"
                       ? "give the file its own extension, or name its format with --as"
                       : "restore the workbook from a backup, or download it again";
    call_.error(finding);
  }
}

} // namespace assay::xls
