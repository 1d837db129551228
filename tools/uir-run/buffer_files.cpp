#include "buffer_files.h"

#include <fmt/core.h>

#include "lang/data/elements.h"
#include "lang/text/diagnostic.h"
#include "support/files.h"

namespace uir {
namespace {

constexpr std::string_view kZipMagic = "PK\3\4";
constexpr size_t kWidestElement = 8;

bool is_npy(std::string_view path) { return path.ends_with(".npy"); }
bool is_npz(std::string_view path) { return path.ends_with(".npz"); }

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
  const std::string bytes = read_file(path, kMostFileBytes + node.size() * kWidestElement);
  try {
    if (is_npz(path) && bytes.starts_with(kZipMagic)) {
      throw BadData("is an archive of arrays: unzip it, and load one of its .npy files");
    }
    return (is_npy(path) ? from_npy : from_raw)(bytes, node.dtype, node.size());
  } catch (const BadData& fault) {
    throw InvalidInput(node.origin, rule::kDataFiles,
                       fmt::format("{} {}", printable(path, path.size()), fault.what()));
  }
}

std::string BufferFile::bytes_for(const Tensor& contents) const {
  return (is_npy(path) ? to_npy : to_raw)(contents.bits, contents.dtype);
}

std::vector<BufferFile> files_to_load(const Program& program,
                                      const std::vector<std::string>& values) {
  std::vector<BufferFile> files;
  files.reserve(values.size());
  for (const std::string& value : values) files.push_back(parse(program, "--load", value));
  return files;
}

std::vector<BufferFile> files_to_save(const Program& program,
                                      const std::vector<std::string>& values) {
  std::vector<BufferFile> files;
  for (const std::string& value : values) {
    files.push_back(parse(program, "--save", value));
    if (!is_npz(value)) continue;
    throw UsageError(fmt::format("--save {}: .npz is an archive of arrays; save one array as .npy",
                                 printable(value, SIZE_MAX)));
  }
  return files;
}

}  // namespace uir
