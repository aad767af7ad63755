#include "check/privacy.hpp"

#include "base/control.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "os/parallel.hpp"
#include "sources/source_tables.hpp"
#include "workers/host.hpp"
#include "workers/server_workers.hpp"

namespace assay {
namespace {

SearchedFile search_server(Host& host, Control& control, const Source& source) {
  SearchedFile all{source.path};
  if (host.mask().for_file(source.path).empty()) {
    all.fields.push_back(PersonalField::all_shown());
    return all;
  }
  std::vector<std::string> problems;
  const std::vector<SourceTable> tables = tables_of(host, control, source);
  for (const SourceTable& table : tables) {
    SearchedFile found =
        table.outline.error.empty()
            ? server_workers(host, source.path).run(server_privacy_job, table.request.file, control)
            : SearchedFile{.path = source.path, .problem = table.outline.error};
    std::ranges::move(found.fields, std::back_inserter(all.fields));
    if (!found.problem.empty()) {
      problems.push_back(std::move(found.problem));
    }
  }
  all.problem = tables.empty() ? "it has no table that the policy grants" : join(problems, ". ");
  all.status = all.problem.empty() ? all.status : SearchedFile::Status::unsearched;
  return all;
}

} // namespace

PrivacySearch search_for_personal_data(Host& host, Control& control,
                                       const std::vector<std::string>& paths,
                                       const std::vector<Source>& servers) {
  if (host.mask().detector() == nullptr) {
    fail("no kind of personal data is looked for, as `mask.detect` is empty; list some in the "
         "policy, or leave out --no-mask");
  }
  const Walk walk = walk_folders(host, control, paths, Json::object());
  PrivacySearch search{std::vector<SearchedFile>(walk.files.size()), walk.coverage};
  parallel_for(walk.files.size(), [&](uint64_t index, uint32_t /*lane*/) {
    const Walk::File& file = walk.files[index];
    SearchedFile& result = search.files[index];
    result = {file.path, SearchedFile::Status::unsearched, "a limit of the policy leaves it out"};
    try {
      if (file.skipped == nullptr) {
        result = host.workers().run(privacy_job, file.path, control);
      }
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::cancelled) {
        throw;
      }
      result.problem = error.what();
    }
  });
  for (const auto& [path, error] : walk.coverage.problems) {
    search.files.push_back({path, SearchedFile::Status::unsearched, error});
  }
  for (const Source& server : servers) {
    search.files.push_back(search_server(host, control, server));
  }
  return search;
}

} // namespace assay
