// Large stretches of working memory, which may lie in a scratch file instead of in RAM.
#pragma once

#include "os/file.hpp"

namespace assay::os {

// Both give zeroed bytes, to be given back with `free_pages`.
char* private_pages(size_t size);
// `offset` is a multiple of the page size. The disk space is taken now, so no later write fails.
char* file_pages(const Descriptor& file, uint64_t offset, size_t size);
// Lengthens private pages, which may move, without copying them.
char* lengthen_pages(char* pages, size_t size, size_t new_size);
void free_pages(char* pages, size_t size);
// Gives the disk space of these bytes back.
void discard_range(const Descriptor& file, uint64_t offset, size_t size);

// Any number of threads may write to one file at once.
void write_at(const Descriptor& file, uint64_t offset, std::string_view bytes);

} // namespace assay::os
