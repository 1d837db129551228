// A tensor that the model holds, or names in a file beside it. Making one checks that the data is
// all there, but reads none. So a file that claims a huge tensor costs nothing, and external data
// is in memory one tensor at a time.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "onnx/value.h"

namespace uir::onnx {

namespace proto {
class Tensor;
}

// In row-major order: each integer or bool itself, or the bits of each f32.
using Elements = std::vector<int64_t>;

class Weight {
 public:
  // External data must lie within the model's folder. If its path is empty, there may be none.
  Weight(const proto::Tensor& stored, const std::string& model_path);

  const ElementType& type() const { return type_; }
  const Shape& shape() const { return shape_; }
  const std::string& external_path() const { return path_; }  // empty if the model holds the data

  Elements elements() const;
  // As a buffer's file holds them. They are in the model itself if that needs no conversion, and
  // otherwise in `storage`.
  std::string_view bytes(std::string& storage) const;

 private:
  int64_t packed_size() const { return (element_count(shape_) * type_.bits + 7) / 8; }
  bool is_packed() const;
  void find_external(const std::string& model_path);
  std::string_view packed(std::string& storage) const;
  uint64_t bits_of(std::string_view data, int64_t element) const;
  void for_each(const std::function<void(int64_t)>& visit) const;

  const proto::Tensor& stored_;
  const ElementType& type_;
  Shape shape_;
  std::string path_;  // of external data
  int64_t offset_ = 0;
};

// Appends an element as a buffer's file holds it. Refuses an integer that does not fit.
void append_element(std::string& bytes, DType dtype, int64_t element);

}  // namespace uir::onnx
