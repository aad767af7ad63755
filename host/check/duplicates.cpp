#include "check/duplicates.hpp"

#include "base/control.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/sha256.hpp"
#include "os/folder_opener.hpp"
#include "os/parallel.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <tuple>

namespace assay {
namespace {

constexpr size_t head_size = 1024;
// So many neighbours go to one thread.
constexpr size_t heads_at_once = 64;
constexpr size_t block_size = size_t{256} << 10U;

// One file on the disk, under one name or several.
struct Copy {
  os::FileStatus status;
  std::vector<FileResult*> names;
  uint64_t head_hash = 0;
  std::string sha256{};
  bool is_lost = false;

  auto key() const { return std::tie(is_lost, status.size, head_hash, sha256); }
};

// Calls `each` with every run of neighbours that `same` holds together.
template <typename Item, typename Same, typename Each>
void for_each_run(std::vector<Item>& items, Same same, Each each) {
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && same(items[begin], items[end])) {
      ++end;
    }
    each(std::span(&items[begin], end - begin));
  }
}

bool have_same_key(const Copy& left, const Copy& right) { return left.key() == right.key(); }

// Drops the copies that nothing known so far matches. Those of one size are together already.
void keep_matching(std::vector<Copy>& copies) {
  for_each_run(
      copies,
      [](const Copy& left, const Copy& right) { return left.status.size == right.status.size; },
      [](std::span<Copy> run) { std::ranges::sort(run, {}, &Copy::key); });
  for_each_run(copies, have_same_key, [](std::span<Copy> run) {
    run.front().is_lost |= run.size() == 1 && run.front().names.size() == 1;
  });
  std::erase_if(copies, [](const Copy& copy) { return copy.is_lost; });
}

// Only files that share their size are worth a Copy. The largest come first.
std::vector<Copy> copies_of(const std::vector<Walk::File>& listed, std::vector<FileResult>& files) {
  struct Place {
    uint64_t size, device, inode, index;
    auto operator<=>(const Place&) const = default;
  };
  std::vector<Place> order;
  order.reserve(files.size());
  for (size_t index = 0; index < files.size(); ++index) {
    if (files[index].verdict == Verdict::unchecked) {
      const os::FileStatus& status = listed[index].status;
      order.push_back({~status.size, status.device, status.inode, index});
    }
  }
  std::sort(order.begin(), order.end());
  std::vector<Copy> copies;
  copies.reserve(order.size());
  for_each_run(
      order, [](const Place& left, const Place& right) { return left.size == right.size; },
      [&](std::span<Place> run) {
        for (const Place& place : run.size() > 1 ? run : std::span<Place>()) {
          if (copies.empty() || copies.back().status != listed[place.index].status) {
            copies.push_back({listed[place.index].status, {}});
          }
          copies.back().names.push_back(&files[place.index]);
        }
      });
  return copies;
}

class Reader {
public:
  explicit Reader(Control& control) : control_(control), buffers_(core_count()) {}

  // In the order of the walk, as the system finds a file sooner after its neighbour.
  void hash_heads(std::vector<Copy>& copies) {
    std::vector<std::pair<const FileResult*, Copy*>> order;
    order.reserve(copies.size());
    for (Copy& copy : copies) {
      order.emplace_back(copy.names.front(), &copy);
    }
    std::sort(order.begin(), order.end());
    parallel_for((order.size() + heads_at_once - 1) / heads_at_once, [&](uint64_t share, uint32_t) {
      const size_t end = std::min(order.size(), (share + 1) * heads_at_once);
      os::FolderOpener neighbours;
      for (size_t index = share * heads_at_once; index < end; ++index) {
        Copy& copy = *order[index].second;
        attempt(copy, [&] { hash_head(copy, neighbours); });
      }
    });
  }

  void hash_wholes(std::vector<Copy>& copies) {
    for (const Copy& copy : copies) {
      control_.expect(copy.status.size);
    }
    parallel_for(copies.size(), [&](uint64_t index, uint32_t lane) {
      attempt(copies[index], [&] { hash_whole(copies[index], buffers_[lane]); });
    });
  }

private:
  template <typename Read> void attempt(Copy& copy, Read read) const {
    try {
      control_.check();
      read();
      control_.note_read(copy.names.front()->path);
    } catch (const Error& error) {
      lose(copy, error);
    }
  }

  // A head only rules files out, so whether the file is still the one listed is asked later.
  static void hash_head(Copy& copy, os::FolderOpener& neighbours) {
    std::array<char, head_size> head;
    const size_t size = os::read_at(neighbours.open(copy.names.front()->path), 0, head.data(),
                                    std::min(head_size, copy.status.size));
    copy.head_hash = quick_hash({head.data(), size});
  }

  void hash_whole(Copy& copy, std::string& buffer) const {
    buffer.resize(block_size);
    const os::OpenFile file = os::open_regular(copy.names.front()->path);
    Sha256 hash;
    for (uint64_t offset = 0; offset < copy.status.size; offset += block_size) {
      control_.check();
      const size_t size = os::read_at(file.descriptor, offset, buffer.data(),
                                      std::min(block_size, copy.status.size - offset));
      hash.add({buffer.data(), size});
      control_.advance(size);
    }
    if (os::status_of(file.descriptor) != copy.status) {
      fail("the file changed while it was read; try again when nothing is writing to it");
    }
    copy.sha256 = hash.hex();
  }

  static void lose(Copy& copy, const Error& error) {
    if (error.kind() == Error::Kind::cancelled) {
      throw Error(error);
    }
    copy.is_lost = true;
    for (FileResult* name : copy.names) {
      if (error.kind() == Error::Kind::timeout) {
        name->verdict = Verdict::skipped;
      } else {
        name->blame(error.what());
      }
    }
  }

  Control& control_;
  std::vector<std::string> buffers_;
};

DuplicateGroup group_of(std::span<Copy> run) {
  DuplicateGroup group{run.front().sha256, run.front().status.size, {}};
  for (const Copy& copy : run) {
    std::vector<std::string>& paths = group.copies.emplace_back();
    for (const FileResult* name : copy.names) {
      paths.push_back(name->path);
    }
  }
  std::sort(group.copies.begin(), group.copies.end());
  return group;
}

} // namespace

size_t DuplicateGroup::path_count() const {
  return std::accumulate(copies.begin(), copies.end(), size_t{0},
                         [](size_t sum, const auto& paths) { return sum + paths.size(); });
}

Json DuplicateGroup::to_json(size_t first, size_t limit) const {
  Json json = Json::object({{"sha256", sha256},
                            {"count", path_count()},
                            {"copies", copies.size()},
                            {"size_bytes", size},
                            {"paths", Json::array()}});
  Json links = Json::object();
  size_t position = 0;
  for (const std::vector<std::string>& paths : copies) {
    for (const std::string& path : paths) {
      if (position >= first && position - first < limit) {
        json.slot("paths").push(path);
        if (&path != &paths.front()) {
          links.members().push_back({path, paths.front()});
        }
      }
      ++position;
    }
  }
  if (!links.members().empty()) {
    json.set("hard_links", std::move(links));
  }
  if (json["paths"].items().size() < position) {
    json.set("first_path", first);
  }
  return json;
}

Json Duplicates::heading(const std::string& root) const {
  uint64_t paths = 0;
  uint64_t reclaimable = 0;
  for (const DuplicateGroup& group : groups) {
    paths += group.path_count();
    reclaimable += group.reclaimable_bytes();
  }
  const Json summary = scan.summary();
  return Json::object({{"root", root},
                       {"duplicate_groups", groups.size()},
                       {"duplicate_files", paths},
                       {"reclaimable_bytes", reclaimable},
                       {"scan_truncated", summary["truncated"]},
                       {"scan_summary", summary}});
}

Duplicates find_duplicates(Control& control, Walk walk) {
  Duplicates found{{}, {{}, std::move(walk.coverage)}};
  std::vector<FileResult>& files = found.scan.files;
  files.reserve(walk.files.size());
  for (Walk::File& listed : walk.files) {
    FileResult& file = files.emplace_back(FileResult{std::move(listed.path), listed.status.size});
    if (listed.skipped != nullptr) {
      file.reason = listed.skipped;
    } else if (listed.status.kind == os::FileKind::regular) {
      file.verdict = Verdict::unchecked;
    } else {
      file.blame("it was removed or replaced, or its folder cannot be entered");
    }
  }

  std::vector<Copy> copies = copies_of(walk.files, files);
  Reader reader(control);
  reader.hash_heads(copies);
  keep_matching(copies);
  reader.hash_wholes(copies);
  for (const Copy& copy : copies) {
    copy.names.front()->sha256 = copy.sha256;
  }
  keep_matching(copies);

  for_each_run(copies, have_same_key,
               [&](std::span<Copy> run) { found.groups.push_back(group_of(run)); });
  std::sort(found.groups.begin(), found.groups.end(), [](const auto& left, const auto& right) {
    return std::pair(right.path_count(), std::string_view(left.sha256)) <
           std::pair(left.path_count(), std::string_view(right.sha256));
  });
  if (std::any_of(files.begin(), files.end(), [](const FileResult& file) {
        return file.verdict == Verdict::skipped && file.reason.empty();
      })) {
    found.scan.coverage.truncate("deadline");
  }
  return found;
}

} // namespace assay
