// NumPy's .npy format, versions 1.0 to 3.0 (numpy.lib.format).
//
// A file is a magic string, a version, the length of a header, the header, and the elements. The
// header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include "ir/graph.h"
#include "ir/limits.h"
#include "lang/data/elements.h"

namespace uir {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionBytes = 2;
constexpr size_t kAlignment = 64;
// numpy.save leaves room for the length of the first axis to grow to this many digits.
constexpr size_t kGrowthDigits = 21;

struct NpyHeader {
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<Shape> shape;
};

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader dict() {
    NpyHeader header;
    expect("{");
    while (!accept("}")) {
      entry(header);
      if (!accept(",") && !next_is("}")) give_up();
    }
    if (!header.descr || !header.fortran_order || !header.shape) give_up();
    return header;
  }

 private:
  [[noreturn]] static void give_up() { throw BadData("has a damaged .npy header"); }

  void entry(NpyHeader& header) {
    const std::string_view key = string();
    expect(":");
    if (key == "descr") {
      if (next_is("[")) throw BadData("holds records with named fields, not plain numbers");
      header.descr = string();
    } else if (key == "fortran_order") {
      header.fortran_order = accept("True");
      if (!*header.fortran_order) expect("False");
    } else if (key == "shape") {
      header.shape = tuple();
    } else {
      give_up();
    }
  }

  std::string_view string() {
    const std::string_view quote = next_is("\"") ? "\"" : "'";
    expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    if (!std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) give_up();
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      int64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc() || extent < 0) give_up();
      rest_.remove_prefix(end - rest_.data());
      shape.push_back(extent);
      accept("L");  // Python 2 wrote this after long integers
      if (!accept(",") && !next_is(")")) give_up();
    }
    return shape;
  }

  bool next_is(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    return rest_.starts_with(token);
  }
  bool accept(std::string_view token) {
    const bool found = next_is(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }
  void expect(std::string_view token) {
    if (!accept(token)) give_up();
  }

  std::string_view rest_;
};

std::string_view take(std::string_view& bytes, size_t length) {
  if (bytes.size() < length) throw BadData("ends inside its .npy header");
  const std::string_view front = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return front;
}

NpyHeader take_header(std::string_view& bytes) {
  if (!bytes.starts_with(kMagic)) throw BadData("does not start as a .npy file does");
  take(bytes, kMagic.size());
  const int major = static_cast<unsigned char>(take(bytes, kVersionBytes)[0]);
  if (major < 1 || major > 3) {
    throw BadData(fmt::format("is in version {} of the .npy format, not 1, 2 or 3", major));
  }
  size_t length = 0;
  const std::string_view field = take(bytes, major == 1 ? 2 : 4);
  for (size_t i = field.size(); i-- > 0;) length = length << 8 | static_cast<uint8_t>(field[i]);
  return HeaderParser(take(bytes, length)).dict();
}

std::string_view descr_of(DType dtype) {
  if (dtype == DType::Bool) return "|b1";
  return dtype == DType::I32 ? "<i4" : "<f4";
}

// What NumPy calls a dtype: float64 for '<f8'.
std::string numpy_name(std::string_view descr) {
  constexpr std::string_view kKinds = "iufc";
  constexpr std::string_view kKindNames[] = {"int", "uint", "float", "complex"};
  if (descr == descr_of(DType::Bool)) return "bool";
  uint8_t bytes = 0;
  if (descr.size() > 2) std::from_chars(descr.data() + 2, descr.data() + descr.size(), bytes);
  if (bytes == 0 || kKinds.find(descr[1]) == std::string_view::npos) {
    return fmt::format("'{}'", descr);
  }
  return fmt::format("{}{}", kKindNames[kKinds.find(descr[1])], bytes * 8);
}

std::vector<uint32_t> to_row_major(const std::vector<uint32_t>& column_major, Shape shape) {
  std::erase(shape, 1);
  const Shape strides = row_major_strides(shape);
  std::vector<uint32_t> bits(column_major.size());
  for (int64_t from = 0; from < std::ssize(bits); ++from) {
    int64_t to = 0;
    int64_t rest = from;
    for (size_t axis = 0; axis < shape.size(); rest /= shape[axis++]) {
      to += rest % shape[axis] * strides[axis];
    }
    bits[to] = column_major[from];
  }
  return bits;
}

}  // namespace

std::vector<uint32_t> from_npy(std::string_view bytes, DType dtype, int64_t count) {
  const NpyHeader header = take_header(bytes);
  const std::string_view wanted = descr_of(dtype);
  const bool big_endian = dtype != DType::Bool && header.descr->starts_with('>') &&
                          header.descr->substr(1) == wanted.substr(1);
  if (*header.descr != wanted && !big_endian) {
    throw BadData(fmt::format("holds {}, but {}[{}] needs {}", numpy_name(*header.descr),
                              spelling(dtype), count, numpy_name(wanted)));
  }
  if (const int64_t held = element_count(*header.shape); held != count) {
    throw BadData(fmt::format("holds {}{} elements, but {}[{}] needs {}",
                              held > limits::kElements ? "at least " : "", held, spelling(dtype),
                              count, count));
  }
  if (std::ssize(bytes) != count * bytes_of(dtype)) {
    throw BadData(fmt::format("has {} bytes after its header, which promises {}", bytes.size(),
                              count * bytes_of(dtype)));
  }
  std::vector<uint32_t> bits = from_raw(bytes, dtype, count);
  if (big_endian) {
    for (uint32_t& word : bits) word = __builtin_bswap32(word);
  }
  if (*header.fortran_order) return to_row_major(bits, *header.shape);
  return bits;
}

std::string to_npy(std::span<const uint32_t> bits, DType dtype) {
  const std::string count = std::to_string(bits.size());
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                   descr_of(dtype), count);
  header.append(kGrowthDigits - count.size(), ' ');
  const size_t unpadded = kMagic.size() + kVersionBytes + sizeof(uint16_t) + header.size() + 1;
  header.append(kAlignment - unpadded % kAlignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()), 0};
  return std::string(kMagic) + version_and_length + header + to_raw(bits, dtype);
}

}  // namespace uir
