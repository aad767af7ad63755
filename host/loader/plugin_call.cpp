#include "loader/plugin_call.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/parallel.hpp"

#include <assay/plugin.hpp>

namespace assay {
namespace {

Severity severity_from_abi(uint32_t severity) {
  if (severity == ASSAY_SEVERITY_WARNING) {
    return Severity::warning;
  }
  return severity == ASSAY_SEVERITY_ERROR ? Severity::error : Severity::unchecked;
}

// Almost any bytes decode as UTF-16 or Windows-1252, so the lack of a fault shows nothing. An
// escape starts the seven-bit encodings.
bool garbles_utf8(std::string_view bytes, std::string_view decoded) {
  constexpr size_t sample_size = 4096;
  const std::string_view start = cut_to_bytes(bytes, sample_size);
  if (start.empty() || start[0] == '\x1B' || start.find('\0') != std::string_view::npos ||
      !is_utf8(start)) {
    return false;
  }
  return !decoded.starts_with(start[0]) || (decoded != bytes && is_utf8(bytes) && !is_ascii(bytes));
}

std::string content_extension(const Catalog& catalog, const Input& input) {
  return input.format().empty() ? extension_of(catalog.packing().without_layer(input.name()))
                                : extension_of("name." + input.format());
}

std::string copy(assay_text text) { return std::string(sdk::view(text)); }

} // namespace

struct PluginCall::Services {
  static PluginCall& of(const assay_call* call) { return *static_cast<PluginCall*>(call->host); }

  static void report(const assay_call* call, const assay_finding* finding) {
    of(call).shield([&] {
      if (finding->size < sizeof(assay_finding)) {
        assay::fail("the {} plugin reported a finding of the wrong size",
                    of(call).offering_.plugin);
      }
      of(call).findings_.add({.severity = severity_from_abi(finding->severity),
                              .code = copy(finding->code),
                              .message = copy(finding->message),
                              .help = copy(finding->help),
                              .offset = finding->offset,
                              .line = finding->line,
                              .column = finding->column,
                              .member = copy(finding->member),
                              .page = finding->page,
                              .count = std::max<uint64_t>(finding->count, 1)});
    });
  }

  static void fact(const assay_call* call, assay_text name, assay_text json) {
    of(call).shield([&] {
      Json value = Json::parse_bytes(sdk::view(json));
      const std::lock_guard lock(of(call).mutex_);
      of(call).facts_.set(sdk::view(name), std::move(value));
    });
  }

  static void fail(const assay_call* call, assay_text reason) {
    of(call).shield([&] {
      const std::lock_guard lock(of(call).mutex_);
      of(call).failure_ = sdk::view(reason);
    });
  }

  static assay_text setting(const assay_call* call, assay_text name) {
    constexpr std::string_view reading_prefix = "read.";
    PluginCall& self = of(call);
    const std::string_view key = sdk::view(name);
    if (key == "input.extension") {
      return sdk::text(self.extension_);
    }
    const Json& value = key.starts_with(reading_prefix)
                            ? self.reading_[key.substr(reading_prefix.size())]
                            : self.environment_.settings(self.offering_.plugin)[key];
    if (value.is_bool()) {
      return sdk::text(value.is_true() ? "true" : "false");
    }
    const std::lock_guard lock(self.mutex_);
    return value.is_null() ? assay_text{}
                           : sdk::text(*self.settings_given_.insert(value.text()).first);
  }

  static assay_status progress(const assay_call* call, uint64_t begin, uint64_t end) {
    if (begin < end) {
      of(call).input().release(begin, end);
    }
    return of(call).environment_.advance(begin < end ? end - begin : 0) ? ASSAY_OK : ASSAY_STOPPED;
  }

  static assay_status parallel(const assay_call* call, uint64_t count,
                               assay_status (*task)(void*, uint64_t, uint32_t), void* state) {
    return sdk::guarded(call, [&] {
      parallel_for(count, [&](uint64_t index, uint32_t lane) {
        sdk::proceed_if_ok(task(state, index, lane));
      });
    });
  }

  static assay_text related(const assay_call* call, assay_text relative_path) {
    PluginCall& self = of(call);
    assay_text bytes{};
    self.shield([&] {
      const std::string path =
          normal_path(parent_path(self.original_.path()), sdk::view(relative_path));
      const bool has_base =
          !self.original_.path().empty() || sdk::view(relative_path).starts_with('/');
      if (!has_base || !self.environment_.may_read(path)) {
        return;
      }
      try {
        Input file = Input::from_file(path);
        const std::lock_guard lock(self.mutex_);
        bytes = sdk::text(self.related_.emplace_back(std::move(file)).bytes());
      } catch (const Error&) {
        // To the plugin, a file that cannot be opened is missing.
      }
    });
    return bytes;
  }

  static const void* service(const assay_call* call, const char* service_id) {
    for (const auto& [id, table] : of(call).lent_) {
      if (id == service_id) {
        return table;
      }
    }
    return nullptr;
  }
};

PluginCall::PluginCall(const PluginEnvironment& environment, const Offering& offering,
                       const Input& input, const Json& reading)
    : environment_(environment), offering_(offering), original_(input), reading_(reading),
      extension_(content_extension(environment.catalog(), input)),
      findings_(environment.max_findings()) {
  const std::string encoding = ascii_lower(reading["encoding"].text());
  if (!encoding.empty() && encoding != "utf-8" && offering.details["text"].is_true()) {
    bool whole = true;
    decoded_ = input.decoded(encoding, whole);
    if (garbles_utf8(input.bytes(), decoded_->bytes())) {
      findings_.add({.code = "text.encoding",
                     .message = fmt::format("the text is UTF-8 or ASCII, not {}", encoding),
                     .help = "leave out the encoding (--encoding, the encoding argument or the "
                             "policy)",
                     .offset = 0});
    } else if (!whole) {
      findings_.add({.code = "text.encoding",
                     .message = fmt::format("the bytes here are not {}", encoding),
                     .help = "name the encoding that the file really has (--encoding, the "
                             "encoding argument or the policy)",
                     .offset = decoded_->bytes().size()});
    }
  }
  abi_ = {sizeof abi_,
          core_count(),
          this,
          sdk::text(this->input().bytes()),
          sdk::text(original_.path()),
          Services::report,
          Services::fact,
          Services::fail,
          Services::setting,
          Services::progress,
          Services::parallel,
          Services::related,
          Services::service};
}

void PluginCall::lend(std::string service_id, const void* table) {
  lent_.emplace_back(std::move(service_id), table);
}

void PluginCall::keep_exception() noexcept {
  const std::lock_guard lock(mutex_);
  if (!exception_) {
    exception_ = std::current_exception();
  }
}

void PluginCall::finish(assay_status status) {
  if (exception_) {
    std::rethrow_exception(std::exchange(exception_, nullptr));
  }
  if (status == ASSAY_STOPPED && !environment_.advance(0)) {
    throw Error(Error::Kind::cancelled, "cancelled");
  }
  if (status != ASSAY_OK) {
    throw PluginFailure(fmt::format("{}: the {} plugin could not finish: {}", original_.name(),
                                    offering_.plugin,
                                    failure_.empty() ? "it gave no reason" : failure_));
  }
}

} // namespace assay
