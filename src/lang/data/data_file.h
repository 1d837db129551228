// The files that `url=` and `sha256=` give a buffer its contents from.
//
// A relative url names a file in or beneath the program's folder. An https url names an entry of
// the cache (support/cache.h), which is filled only when the user asks for that.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace uir {

struct Source;

// Each relative url of a text, once. The text need not be valid.
std::vector<std::string> local_urls(const Source& source);

struct DataAccess {
  std::string folder;  // where relative urls start; empty for the current one
  bool fetch = false;  // download an https file that the cache lacks
};

// `buffer` is a node of `graph` that has a url. Throws InvalidInput, at the node's origin, unless
// the url and the digest are well formed, and the file exists, has that digest and holds exactly
// the buffer's elements.
void verify_data_file(const Graph& graph, const Node& buffer, const DataAccess& access);

// The same but for the digest, so that the file is not read.
void find_data_file(const Graph& graph, const Node& buffer, const DataAccess& access);

// Verifies the file likewise, and returns the bits of each element.
std::vector<uint32_t> read_data_file(const Graph& graph, const Node& buffer,
                                     const DataAccess& access);

}  // namespace uir
