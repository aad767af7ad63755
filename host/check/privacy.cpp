#include "check/privacy.hpp"

#include "base/control.hpp"
#include "base/error.hpp"
#include "os/parallel.hpp"
#include "workers/host.hpp"

namespace assay {

PrivacySearch search_for_personal_data(Host& host, Control& control,
                                       const std::vector<std::string>& paths) {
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
  return search;
}

} // namespace assay
