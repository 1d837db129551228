#include "buffer_files.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/data/elements.h"
#include "lang/text/diagnostic.h"
#include "support/files.h"

namespace uir {
namespace {

bool is_npy(std::string_view path) { return path.ends_with(".npy"); }

BufferFile parse(const Program& program, std::string_view option, std::string_view value) {
  const size_t equals = value.find_first_not_of("0123456789");
  if (equals == 0 || equals >= value.size() - 1 || value[equals] != '=') {
    throw UsageError(
        fmt::format("{} takes SLOT=FILE, such as 0=x.npy, not '{}'", option, printable(value)));
  }
  std::string_view slot = value.substr(0, equals);
  while (slot.size() > 1 && slot.starts_with('0')) slot.remove_prefix(1);

  std::string slots;
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    const std::string& declared = program.graph.buffer(program.graph[program.buffers[i]]).slot;
    if (declared == slot) return {i, std::string(value.substr(equals + 1))};
    slots += " " + declared;
  }
  throw UsageError(fmt::format("{}: no buffer has slot {}; the program has {}", option, slot,
                               slots.empty() ? "no buffers" : "slots" + printable(slots)));
}

}  // namespace

Bits BufferFile::load(const Program& program) const {
  const Node& node = program.graph[program.buffers[buffer]];
  const std::string bytes = read_file(path);
  try {
    return (is_npy(path) ? from_npy : from_raw)(bytes, node.dtype, node.size());
  } catch (const BadData& fault) {
    throw InvalidInput(node.origin, rule::kDataFiles,
                       fmt::format("{} {}", printable(path, path.size()), fault.what()));
  }
}

void BufferFile::save(const Tensor& contents) const {
  write_file(path, (is_npy(path) ? to_npy : to_raw)(contents.bits, contents.dtype));
}

std::vector<BufferFile> buffer_files(const Program& program, std::string_view option,
                                     const std::vector<std::string>& values) {
  std::vector<BufferFile> files;
  files.reserve(values.size());
  for (const std::string& value : values) files.push_back(parse(program, option, value));
  return files;
}

}  // namespace uir
