#include "driver/buffer_files.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "lang/data/elements.h"
#include "lang/text/diagnostic.h"
#include "lang/text/print.h"
#include "lang/text/words.h"
#include "support/files.h"

namespace uir {
namespace {

constexpr std::string_view kZipMagic = "PK\3\4";
constexpr size_t kWidestElement = 8;
constexpr size_t kLongestListOfNames = 400;

bool is_npy(const std::string& path) { return absl::EndsWithIgnoreCase(path, ".npy"); }
bool is_npz(const std::string& path) { return absl::EndsWithIgnoreCase(path, ".npz"); }

using Port = std::optional<std::string> Marks::*;

// What --load or --save could have named.
std::string choices_in(const Program& program) {
  std::string names;
  std::string slots;
  for (const NodeId id : program.parameters()) {
    const BufferInfo& buffer = program.graph.buffer(program.graph[id]);
    slots += " " + buffer.slot;
    for (const auto& name : {buffer.marks.input, buffer.marks.output})
      names += name ? fmt::format(" \"{}\"", printable(*name)) : "";
  }
  if (slots.empty()) return "no buffers";
  return (names.empty() ? "" : printable(names.substr(1), kLongestListOfNames) + ", in ") +
         "slots" + printable(slots);
}

// A name comes before a slot, since an exporter may call a tensor "0". An input and an output may
// have the same name, and then the `preferred` one is meant.
std::optional<size_t> find_buffer(const Program& program, std::string_view key, Port preferred) {
  for (const Port port : {preferred, &Marks::input, &Marks::output}) {
    for (size_t i = 0; i < program.buffers.size(); ++i) {
      if (marks_of(program.graph, program.buffers[i]).*port == key) return i;
    }
  }
  while (key.size() > 1 && key.starts_with('0')) key.remove_prefix(1);
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    if (program.graph.buffer(program.graph[program.buffers[i]]).slot == key) return i;
  }
  return std::nullopt;
}

BufferFile parse(const Program& program, std::string_view option, std::string_view value,
                 Port preferred) {
  const std::string_view key = value.substr(0, value.find('='));
  if (key.size() + 1 >= value.size() || (!is_digits(key) && !program.has_marks())) {
    throw UsageError(fmt::format("{} takes {}=FILE, such as 0=x.npy, not '{}'", option,
                                 program.has_marks() ? "NAME=FILE or SLOT" : "SLOT",
                                 printable(value)));
  }
  const std::optional<size_t> buffer = find_buffer(program, key, preferred);
  if (!buffer) {
    throw UsageError(fmt::format("{}: no buffer has {} {}; the program has {}", option,
                                 is_digits(key) ? "slot" : "the name", printable(key),
                                 choices_in(program)));
  }
  if (marks_of(program.graph, program.buffers[*buffer]).is_constant)
    throw UsageError(fmt::format("{}: the buffer in slot {} is a constant", option, key));
  return {*buffer, std::string(value.substr(key.size() + 1))};
}

Shape shape_of(const Program& program, size_t buffer) {
  const Marks& marks = marks_of(program.graph, program.buffers[buffer]);
  return marks.is_port() ? marks.shape : Shape{program.graph[program.buffers[buffer]].size()};
}

// Channels last for channels first would fit, and be wrong. Axes of 1 and a flat array are
// harmless.
void require_shape(Shape held, const Marks& marks) {
  const std::string fault =
      fmt::format("has the shape {}, but {} is needed", list_text(held), list_text(marks.shape));
  Shape needed = marks.shape;
  std::erase(held, 1);
  std::erase(needed, 1);
  if (held.size() > 1 && held != needed) throw BadData(fault);
}

}  // namespace

Bits BufferFile::load(const Program& program) const {
  const Node& node = program.graph[program.buffers[buffer]];
  const Marks& marks = program.graph.buffer(node).marks;
  const std::string bytes = read_file(path, kMostFileBytes + node.size() * kWidestElement);
  try {
    if (is_npz(path) && bytes.starts_with(kZipMagic)) {
      throw BadData("is an archive of arrays: unzip it, and load one of its .npy files");
    }
    if (is_npy(path) && marks.is_port()) require_shape(shape_of_npy(bytes), marks);
    Bits bits = (is_npy(path) ? from_npy : from_raw)(bytes, node.dtype,
                                                     element_count(shape_of(program, buffer)));
    bits.resize(node.size());  // an empty tensor has an element to spare
    return bits;
  } catch (const BadData& fault) {
    throw InvalidInput(node.origin, rule::kDataFiles,
                       fmt::format("{} {}", printable(path, path.size()), fault.what()));
  }
}

std::string BufferFile::bytes_for(const Program& program, const Tensor& contents) const {
  const Shape shape = shape_of(program, buffer);
  const auto bits = std::span(contents.bits).first(element_count(shape));
  return is_npy(path) ? to_npy(bits, contents.dtype, shape) : to_raw(bits, contents.dtype);
}

std::vector<BufferFile> files_to_load(const Program& program,
                                      const std::vector<std::string>& values) {
  std::vector<BufferFile> files;
  files.reserve(values.size());
  for (const std::string& value : values)
    files.push_back(parse(program, "--load", value, &Marks::input));
  return files;
}

std::vector<BufferFile> files_to_save(const Program& program,
                                      const std::vector<std::string>& values) {
  std::vector<BufferFile> files;
  for (const std::string& value : values) {
    files.push_back(parse(program, "--save", value, &Marks::output));
    if (!is_npz(value)) continue;
    throw UsageError(fmt::format("--save {}: .npz is an archive of arrays; save one array as .npy",
                                 printable(value, SIZE_MAX)));
  }
  return files;
}

}  // namespace uir
