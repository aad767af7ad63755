#include "export/writing_job.hpp"

#include "export/column_form.hpp"
#include "loader/library.hpp"
#include "loader/sinks.hpp"
#include "os/parallel.hpp"

#include <assay/plugin.hpp>
#include <assay/writer.h>

namespace assay::exporting {
namespace {

constexpr size_t part_bytes = size_t{1} << 20U;

class Writing {
public:
  Writing(const JobContext& context, const WritingRequest& request)
      : context_(context), request_(request),
        spool_(Input::from_descriptor(request.rows.file->duplicate(), "the result")),
        nothing_(Input::from_bytes("", request.destination)),
        offering_(*find_named(context.catalog().writers(), request.writer)),
        options_(Json::object({{"receipt", request.receipt}})),
        call_(context, offering_, nothing_, options_),
        forms_(request.types.begin(), request.types.end()) {}

  std::vector<tables::Warning> run() {
    choose_types();
    write();
    for (const Finding& finding : call_.findings().located(nothing_)) {
      warnings_.push_back({finding.code, finding.message, finding.help, finding.count,
                           finding.member, finding.line});
    }
    return std::move(warnings_);
  }

private:
  template <typename Visit>
  void for_each_value(const SpooledBatch& batch, size_t slot, Visit visit) const {
    const uint64_t begin = batch.offsets[slot];
    const uint64_t end = batch.offsets[slot + 1];
    for (std::string_view rest = spool_.bytes().substr(begin, end - begin); !rest.empty();) {
      visit(sql::take_value(rest));
    }
    spool_.release(begin, end);
    context_.progress();
  }

  void choose_types() {
    parallel_for(forms_.size(), [&](uint64_t slot, uint32_t /*lane*/) {
      ColumnForm form = forms_[slot];
      for (const SpooledBatch& batch : request_.rows.batches) {
        for_each_value(batch, slot, [&](const tables::Value& value) { form.see(value); });
      }
      forms_[slot] = form;
    });
    for (size_t slot = 0; slot < forms_.size(); ++slot) {
      fields_.push_back({request_.names[slot], forms_[slot].type()});
      if (forms_[slot].falls_back_to_text()) {
        warnings_.push_back(
            {.code = "export.stored-as-text",
             .message =
                 "no one type holds all of the column's values, so they were written as text",
             .help = "cast the column in the statement",
             .column = request_.names[slot]});
      }
    }
  }

  void write() {
    const auto& writer = load_table<assay_writer>(context_.catalog(), offering_, ASSAY_WRITER_ID);
    Receiver receiver(call_, [&](assay_text given) {
      for (std::string_view bytes = sdk::view(given); !bytes.empty();
           bytes.remove_prefix(std::min(bytes.size(), part_bytes))) {
        context_.send_part(std::string(bytes.substr(0, part_bytes)));
      }
    });
    const auto sink = receiver.sink<assay_text_sink>();
    const sdk::ArrowExport schema(fields_);
    const assay_output output{sizeof output, request_.is_exact ? ASSAY_WRITE_EXACT : 0U,
                              schema.schema(), &sink};
    void* opened = nullptr;
    const assay_status status = writer.open(call_.abi(), &output, &opened);
    const std::unique_ptr<void, void (*)(void*)> handle(opened, writer.close);
    require_done(status);

    std::vector<sdk::ColumnData> columns;
    for (const sdk::Field& field : fields_) {
      columns.push_back({field.type});
    }
    for (const SpooledBatch& batch : request_.rows.batches) {
      parallel_for(columns.size(), [&](uint64_t slot, uint32_t /*lane*/) {
        // Out of the vector, where neighbours share a cache line.
        sdk::ColumnData column = std::move(columns[slot]);
        column.values.clear();
        column.present.clear();
        for_each_value(batch, slot,
                       [&](const tables::Value& value) { forms_[slot].append(value, column); });
        columns[slot] = std::move(column);
      });
      require_done(writer.write(opened, sdk::ArrowExport(columns, batch.rows).array()));
    }
    require_done(writer.finish(opened));
  }

  void require_done(assay_status status) {
    call_.finish(status);
    if (!call_.findings().has_faults()) {
      return;
    }
    const Finding first = call_.findings().located(nothing_).front();
    fail("{}: nothing was written: {}{}{}; {}", request_.destination,
         first.member.empty() ? "" : fmt::format("column `{}`, ", first.member),
         first.line == 0 ? "" : fmt::format("row {}: ", first.line), first.message, first.help);
  }

  const JobContext& context_;
  const WritingRequest& request_;
  Input spool_;
  Input nothing_;
  const Offering& offering_;
  const Json options_;
  PluginCall call_;
  std::vector<ColumnForm> forms_;
  std::vector<sdk::Field> fields_;
  std::vector<tables::Warning> warnings_;
};

std::vector<tables::Warning> write_result(JobContext& context, const WritingRequest& request) {
  return Writing(context, request).run();
}

} // namespace

const Job<WritingRequest, std::vector<tables::Warning>, std::string> writing_job{"write_result",
                                                                                 write_result};

} // namespace assay::exporting
