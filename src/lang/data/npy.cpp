// NumPy's .npy format, versions 1.0 to 3.0 (numpy.lib.format).
//
// A file is a magic string, a version, the length of a header, the header, and the elements. The
// header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>
#include <type_traits>
#include <utility>

#include <absl/strings/str_join.h>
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

uint64_t unsigned_of(std::string_view bytes, bool big_endian) {
  uint64_t word = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    word = word << 8 | static_cast<uint8_t>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return word;
}

NpyHeader take_header(std::string_view& bytes) {
  if (!bytes.starts_with(kMagic)) throw BadData("does not start as a .npy file does");
  take(bytes, kMagic.size());
  const int major = static_cast<unsigned char>(take(bytes, kVersionBytes)[0]);
  if (major < 1 || major > 3) {
    throw BadData(fmt::format("is in version {} of the .npy format, not 1, 2 or 3", major));
  }
  const size_t length = unsigned_of(take(bytes, major == 1 ? 2 : 4), /*big_endian=*/false);
  return HeaderParser(take(bytes, length)).dict();
}

// One of NumPy's dtypes. A header spells it in any of these three ways.
struct ElementType {
  std::string_view name;
  std::string_view code;  // its kind, and its size in bytes
  std::string_view letter;
  DType fills;  // Void if no buffer takes it

  size_t bytes() const { return code[1] - '0'; }
};

constexpr auto kElementTypes = std::to_array<ElementType>({
    {"bool", "b1", "?", DType::Bool},
    {"int8", "i1", "b", DType::I32},
    {"int16", "i2", "h", DType::I32},
    {"int32", "i4", "i", DType::I32},
    {"int64", "i8", "q", DType::I32},
    {"uint8", "u1", "B", DType::I32},
    {"uint16", "u2", "H", DType::I32},
    {"uint32", "u4", "I", DType::I32},
    {"uint64", "u8", "Q", DType::I32},
    {"float16", "f2", "e", DType::Void},
    {"float32", "f4", "f", DType::F32},
    {"float64", "f8", "d", DType::F32},
    {"complex64", "c8", "F", DType::Void},
    {"complex128", "c16", "D", DType::Void},
});

// A byte order may come first. Only > is not this machine's.
const ElementType& element_type(std::string_view descr, DType dtype, int64_t count) {
  const std::string_view word = descr.substr(descr.find_first_of("<>=|") == 0 ? 1 : 0);
  const auto* type = std::ranges::find_if(kElementTypes, [&](const ElementType& known) {
    return word == known.name || word == known.code || word == known.letter;
  });
  if (type != kElementTypes.end() &&
      (dtype == DType::I8 ? type->code == "i1" : type->fills == dtype))
    return *type;
  const std::string held =
      type == kElementTypes.end() ? fmt::format("'{}'", descr) : std::string(type->name);
  throw BadData(fmt::format("holds {}, but {}[{}] needs {}", held, spelling(dtype), count,
                            info(dtype).npy_takes));
}

template <typename Element, typename Integer>
Element fitted(Integer value) {
  using Signed = std::make_signed_t<Element>;
  if (std::in_range<Signed>(value)) return static_cast<Element>(value);
  throw BadData(fmt::format("holds {}, which does not fit in an i{}", value, 8 * sizeof(Signed)));
}

// What is kept of one element, whose bytes are the low ones of `word`.
template <typename Element>
Element converted(uint64_t word, const ElementType& type) {
  if (type.code == "b1") return word != 0;
  if (type.code == "f4") return word;
  if (type.code == "f8") return Scalar::of(static_cast<float>(std::bit_cast<double>(word))).bits;
  if (type.code.starts_with('u')) return fitted<Element>(word);
  const size_t unused_bits = 64 - 8 * type.bytes();
  return fitted<Element>(static_cast<int64_t>(word << unused_bits) >> unused_bits);
}

template <typename Element>
std::vector<Element> elements_of(std::string_view bytes, const ElementType& type, bool big_endian) {
  const size_t count = bytes.size() / type.bytes();
  if constexpr (std::is_same_v<Element, uint32_t>) {
    if (type.fills == DType::Bool || (type.code == info(type.fills).npy.substr(1) && !big_endian))
      return from_raw(bytes, type.fills, count);
  }
  std::vector<Element> elements(count);
  for (Element& element : elements) {
    element = converted<Element>(unsigned_of(take(bytes, type.bytes()), big_endian), type);
  }
  return elements;
}

template <typename Element>
std::vector<Element> to_row_major(const std::vector<Element>& column_major, Shape shape) {
  std::erase(shape, 1);
  const Shape strides = row_major_strides(shape);
  std::vector<Element> elements(column_major.size());
  for (int64_t from = 0; from < std::ssize(elements); ++from) {
    int64_t to = 0;
    int64_t rest = from;
    for (size_t axis = 0; axis < shape.size(); rest /= shape[axis++]) {
      to += rest % shape[axis] * strides[axis];
    }
    elements[to] = column_major[from];
  }
  return elements;
}

// `bytes` are those after the header.
template <typename Element>
std::vector<Element> array_of(const NpyHeader& header, std::string_view bytes, DType dtype,
                              int64_t count) {
  const ElementType& type = element_type(*header.descr, dtype, count);
  if (const int64_t held = element_count(*header.shape); held != count) {
    throw BadData(fmt::format("holds {}{} elements, but {}[{}] needs {}",
                              held > limits::kElements ? "at least " : "", held, spelling(dtype),
                              count, count));
  }
  if (bytes.size() != count * type.bytes()) {
    throw BadData(fmt::format("has {} bytes after its header, which promises {}", bytes.size(),
                              count * type.bytes()));
  }
  auto elements = elements_of<Element>(bytes, type, header.descr->starts_with('>'));
  if (*header.fortran_order && count > 0) return to_row_major(elements, *header.shape);
  return elements;
}

}  // namespace

std::vector<uint32_t> from_npy(std::string_view bytes, DType dtype, int64_t count) {
  const NpyHeader header = take_header(bytes);
  return array_of<uint32_t>(header, bytes, dtype, count);
}

WideArray wide_from_npy(std::string_view bytes, DType dtype) {
  const NpyHeader header = take_header(bytes);
  return {*header.shape, array_of<int64_t>(header, bytes, dtype, element_count(*header.shape))};
}

Shape shape_of_npy(std::string_view bytes) { return *take_header(bytes).shape; }

std::string to_npy(std::span<const uint32_t> bits, DType dtype, Dims shape) {
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", info(dtype).npy,
                  absl::StrJoin(shape, ", "), shape.size() == 1 ? "," : "");
  if (!shape.empty()) header.append(kGrowthDigits - std::to_string(shape[0]).size(), ' ');
  const size_t unpadded = kMagic.size() + kVersionBytes + sizeof(uint16_t) + header.size() + 1;
  header.append(kAlignment - unpadded % kAlignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()),
                                       static_cast<char>(header.size() >> 8)};
  return std::string(kMagic) + version_and_length + header + to_raw(bits, dtype);
}

std::string to_npy(std::span<const uint32_t> bits, DType dtype) {
  return to_npy(bits, dtype, Shape{std::ssize(bits)});
}

}  // namespace uir
