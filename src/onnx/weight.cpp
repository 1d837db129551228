#include "onnx/weight.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <absl/strings/numbers.h>
#include <schema.pb.h>

#include "ir/limits.h"
#include "lang/text/print.h"

namespace uir::onnx {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "as both ONNX and buffer files are");

float narrow_float(const ElementType& type, uint64_t bits) {
  const int bias = type.exponent_bias();
  const int one = 1 << type.fraction_bits;
  const int fraction = static_cast<int>(bits % one);
  const int exponent = static_cast<int>(bits / one % (2 * bias + 2));
  const float sign = bits >> (type.bits - 1) != 0 ? -1 : 1;
  if (exponent == 2 * bias + 1) {
    // One type has no infinity, and spends only its last pattern on NaN.
    if (type.name != "float8e4m3fn") return fraction == 0 ? sign * INFINITY : NAN;
    if (fraction == one - 1) return NAN;
  }
  return sign * std::ldexp(static_cast<float>(fraction + (exponent > 0 ? one : 0)),
                           std::max(exponent, 1) - bias - type.fraction_bits);
}

int64_t widened(const ElementType& type, uint64_t bits) {
  const int spare = 64 - type.bits;
  bits = bits << spare >> spare;
  if (type.dtype == DType::Bool) return bits != 0;
  if (type.dtype == DType::I32)
    return type.is_signed ? static_cast<int64_t>(bits << spare) >> spare : bits;
  if (type.bits == 64) return Scalar::of(static_cast<float>(std::bit_cast<double>(bits))).bits;
  return type.bits == 32 ? bits : Scalar::of(narrow_float(type, bits)).bits;
}

int64_t whole_number(std::string_view text) {
  int64_t number = 0;
  if (!absl::SimpleAtoi({text.data(), text.size()}, &number) || number < 0)
    refuse("{} is not a size", shown(text));
  return number;
}

}  // namespace

Weight::Weight(const proto::Tensor& stored, const std::string& model_path)
    : stored_(stored),
      type_(element_type(stored.element_type())),
      shape_(stored.shape().begin(), stored.shape().end()) {
  if (shape_.size() > limits::kRank) refuse("its rank is past the limit of {}", limits::kRank);
  if (std::ranges::any_of(shape_, [](int64_t extent) { return extent < 0; }) ||
      element_count(shape_) > limits::kStoredElements) {
    refuse("its shape {} is not within the limit of {} elements", list_text(shape_),
           limits::kStoredElements);
  }
  if (stored.is_external()) {
    if (model_path.empty()) refuse("a model on stdin cannot have external data");
    find_external(model_path);
    return;
  }
  const bool is_real = type_.dtype == DType::F32;
  const int64_t held = is_packed()        ? std::ssize(stored.raw())
                       : type_.bits == 64 ? is_real ? stored.doubles_size() : stored.int64s_size()
                       : type_.bits == 32 && is_real ? stored.floats_size()
                                                     : stored.int32s_size();
  const int64_t wanted = is_packed() || type_.bits < 8 ? packed_size() : element_count(shape_);
  if (held != wanted) {
    refuse("{}{} takes {} {}, but the file has {}", type_.name, list_text(shape_), wanted,
           is_packed() ? "bytes" : "numbers", held);
  }
}

bool Weight::is_packed() const { return stored_.is_external() || !stored_.raw().empty(); }

void Weight::find_external(const std::string& model_path) {
  std::string location;
  for (const auto& entry : stored_.external()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset_ = whole_number(entry.value());
    if (entry.key() == "length" && whole_number(entry.value()) != packed_size())
      refuse("it takes {} bytes, but its length is {}", packed_size(), shown(entry.value()));
  }
  // The spelling is judged first, so that nothing outside is even looked for.
  const auto leads_out = [](const fs::path& path) {
    return path.empty() || path.is_absolute() || *path.begin() == "..";
  };
  if (location.find('\0') != std::string::npos || leads_out(fs::path(location).lexically_normal()))
    refuse("its data, {}, is not within the model's folder", shown(location));
  std::error_code error;
  const fs::path base = fs::canonical(fs::absolute(model_path).parent_path(), error);
  const fs::path path = fs::canonical(base / location, error);
  if (error) refuse("its data, {}, cannot be read: {}", shown(location), error.message());
  // In a Hugging Face cache, the model and its data are both links into one other folder.
  const fs::path real_base = fs::canonical(model_path, error).parent_path();
  if (leads_out(path.lexically_relative(base)) && path.parent_path() != real_base)
    refuse("its data, {}, is a link that leads out of the model's folder", shown(location));
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  if (error) refuse("its data, {}, is not a regular file", shown(location));
  if (size - offset_ < packed_size()) {
    refuse("it takes {} bytes from offset {} of {}, which has {} in all", packed_size(), offset_,
           shown(location), size);
  }
  path_ = path;
}

std::string_view Weight::packed(std::string& storage) const {
  if (!stored_.is_external()) return stored_.raw();
  storage.resize(packed_size());
  std::ifstream file(path_, std::ios::binary);
  if (!file.seekg(offset_).read(storage.data(), packed_size()))
    refuse("its data, {}, cannot be read", shown(path_));
  return storage;
}

uint64_t Weight::bits_of(std::string_view data, int64_t element) const {
  const int64_t byte = element * type_.bits / 8;
  uint64_t bits = 0;
  if (is_packed()) {
    std::memcpy(&bits, &data[byte], (type_.bits + 7) / 8);
  } else if (type_.bits == 64) {
    bits = type_.dtype == DType::F32 ? std::bit_cast<uint64_t>(stored_.doubles(element))
                                     : stored_.int64s(element);
  } else if (type_.bits == 32 && type_.dtype == DType::F32) {
    bits = std::bit_cast<uint32_t>(stored_.floats(element));
  } else {
    bits = stored_.int32s(type_.bits < 8 ? byte : element);
  }
  return bits >> (element * type_.bits % 8);
}

void Weight::for_each(const std::function<void(int64_t)>& visit) const {
  std::string storage;
  const std::string_view data = packed(storage);
  for (int64_t i = 0, count = element_count(shape_); i < count; ++i)
    visit(widened(type_, bits_of(data, i)));
}

Elements Weight::elements() const {
  Elements all;
  for_each([&](int64_t element) { all.push_back(element); });
  return all;
}

std::string_view Weight::bytes(std::string& storage) const {
  if (type_.bits == 32 && is_packed()) return packed(storage);
  storage.reserve(element_count(shape_) * bytes_of(type_.dtype));
  for_each([&](int64_t element) { append_element(storage, type_.dtype, element); });
  return storage;
}

void append_element(std::string& bytes, DType dtype, int64_t element) {
  if (dtype == DType::I32 && element != static_cast<int32_t>(element))
    refuse("the constant {} does not fit in the 32 bits that integers have at run time", element);
  bytes.append(reinterpret_cast<const char*>(&element), bytes_of(dtype));
}

}  // namespace uir::onnx
