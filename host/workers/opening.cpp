#include "workers/opening.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "loader/container.hpp"
#include "policy/trusted_reading.hpp"

#include <algorithm>

namespace assay {
namespace {

constexpr size_t names_listed = 20;

// Part of a file is never given for the whole.
[[noreturn]] void fail_to_unpack(PluginCall& call) {
  const std::vector<Finding> findings = call.findings().located(call.input());
  const Finding first = findings.empty() ? Finding{} : findings.front();
  fail("{}: it cannot be unpacked: {} ({}); {}", call.input().name(), first.summary(), first.code,
       first.help);
}

// Calls `use` for each file, one at a time. It returns false if that could not be unpacked.
void visit_archive(const JobContext& context, const Input& archive,
                   const std::function<bool(const PackedFile&)>& use) {
  const Offering& format = *context.catalog().format_for_name(archive.name());
  const Json no_options = Json::object();
  PluginCall call(context, format, archive, no_options);
  std::mutex mutex;
  bool are_whole = true;
  visit_container(context.catalog(), format, call, [&](const PackedFile& file) {
    const std::lock_guard lock(mutex);
    are_whole = use(file) && are_whole;
  });
  if (!are_whole || call.findings().has_faults()) {
    fail_to_unpack(call);
  }
}

std::vector<std::string> member_names(const JobContext& context, const Input& archive) {
  std::vector<std::string> names;
  visit_archive(context, archive, [&](const PackedFile& file) {
    if (std::string name = file.name();
        !name.empty() && !context.gate().hides(join_path(archive.name(), name))) {
      names.push_back(std::move(name));
    }
    return true;
  });
  std::ranges::sort(names);
  return names;
}

Input open_member(const JobContext& context, const std::string& archive_path,
                  const std::string& path) {
  Input archive = Input::from_file(archive_path);
  const std::string wanted = composed(path.substr(archive_path.size() + 1));
  std::optional<Input> member;
  visit_archive(context, archive, [&](const PackedFile& file) {
    if (composed(file.name()) != wanted) {
      return true;
    }
    if (member) {
      fail("{}: the archive has two members of this name; pack it again with only one", path);
    }
    member = file.unpack(context.spill(), path);
    return member.has_value();
  });
  if (!member) {
    std::vector<std::string> names = member_names(context, archive);
    const std::string hint = did_you_mean(wanted, names);
    const bool has_more = names.size() > names_listed;
    names.resize(std::min(names.size(), names_listed));
    fail("{}: the archive has no such member; it has: {}{}{}", path,
         names.empty() ? "none" : join(names, ", "), has_more ? " and more" : "", hint);
  }
  member->set_outer(std::move(archive));
  return std::move(*member);
}

std::vector<std::string> list_archive(JobContext& context, const std::string& path) {
  return member_names(context, Input::from_file(path));
}

std::string owners_format(const Policy& policy, const std::string& path) {
  return ReadingRules(policy, {}).options_for(path).as.value_or("");
}

const Offering* format_by_name(const Catalog& catalog, std::string_view path) {
  return catalog.format_for_name(content_name(catalog, path));
}

Input unpacked(const JobContext& context, Input stored) {
  const Offering* layer = layer_of(context.catalog(), stored);
  if (layer == nullptr) {
    return stored;
  }
  const Json no_options = Json::object();
  PluginCall call(context, *layer, stored, no_options);
  std::optional<Input> content = unpack_layer(context, *layer, call);
  if (!content) {
    fail_to_unpack(call);
  }
  content->set_outer(std::move(stored));
  return std::move(*content);
}

} // namespace

const Job<std::string, std::vector<std::string>> list_archive_job{"list archive", list_archive};

std::string_view content_name(const Catalog& catalog, std::string_view path) {
  return catalog.packing().without_layer(without_backup_suffix(path));
}

std::string stem_of(const Catalog& catalog, std::string_view path) {
  const std::string_view name = file_name(content_name(catalog, path));
  return std::string(name.substr(0, name.size() - extension_of(name).size()));
}

bool is_housekeeping(std::string_view relative_path) {
  // "~$" starts the lock file that an office program keeps beside an open workbook.
  return std::ranges::any_of(split(relative_path, '/'), [](const std::string& name) {
    return name.starts_with('.') || name.starts_with("~$");
  });
}

Input open_stored(const JobContext& context, const std::string& path) {
  if (!path.starts_with('/')) {
    return Input::from_descriptor(context.standard_input().duplicate(), path);
  }
  const auto archive = context.catalog().packing().archive_holding(path);
  return archive ? open_member(context, *archive, path) : Input::from_file(path);
}

void read_as(const JobContext& context, Input& input, const std::string& as) {
  if (as.empty()) {
    return;
  }
  const Catalog& catalog = context.catalog();
  const Offering& asked = catalog.format_called(as);
  const std::string owners = trusted_reading(context.policy(), input.name()).as.value_or("");
  const Offering* own =
      owners.empty() ? format_by_name(catalog, input.name()) : &catalog.format_called(owners);
  // Masks go by keys and headers, which the reader of another format would take for values.
  const bool has_names =
      own != nullptr &&
      (own->offers("reader") || (own->offers("source") && own->details["text"].is_true()));
  if (context.mask().empty() || !has_names) {
    input.set_format(as);
  } else if (own == &asked) {
    input.set_format(owners);
  } else {
    refuse("Refused: {}: it is masked as {}, and reading it as {} could show masked values; the "
           "owner can name another `format` in a [[files]] rule",
           input.name(), own->name, asked.name);
  }
}

const Offering* layer_of(const Catalog& catalog, const Input& stored) {
  const auto [format, mismatch] =
      catalog.identify(without_backup_suffix(stored.name()), stored.bytes());
  if (format == nullptr || mismatch != nullptr || !format->details.has("layer_extensions")) {
    return nullptr;
  }
  const Offering* inner = stored.format().empty() ? format_by_name(catalog, stored.name())
                                                  : &catalog.format_called(stored.format());
  return inner != nullptr && !inner->offers("container") ? format : nullptr;
}

std::optional<Input> unpack_layer(const JobContext& context, const Offering& layer,
                                  PluginCall& call) {
  const Input& stored = call.input();
  std::optional<Input> content;
  visit_container(context.catalog(), layer, call, [&](const PackedFile& file) {
    content = file.unpack(context.spill(), stored.name());
  });
  if (!content || call.findings().has_faults()) {
    return std::nullopt;
  }
  content->set_format(stored.format());
  content->set_unpacked();
  return content;
}

Input JobContext::open(const std::string& path, const std::string& as) const {
  Input stored = open_stored(*this, path);
  read_as(*this, stored, as.empty() ? owners_format(policy_, path) : as);
  Input input = unpacked(*this, std::move(stored));
  if (!input.format().empty()) {
    const Offering& asked = catalog_.format_called(input.format());
    if (const Offering* found = catalog_.identify_as(&asked, input.bytes()).mismatch) {
      fail("{}: it cannot be read as {}, as its first bytes say {}; name that format, or none",
           path, asked.name, found->name);
    }
  }
  return input;
}

} // namespace assay
