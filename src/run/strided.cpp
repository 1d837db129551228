#include "run/strided.h"

#include <algorithm>

namespace uir {

Shape distinct_part(Dims shape, std::span<const Strided> arrays) {
  Shape distinct(shape.size(), 1);
  for (const Strided& array : arrays) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (array.strides[axis] != 0) distinct[axis] = shape[axis];
    }
  }
  return distinct;
}

Shape repeating_strides(Dims shape) {
  Shape strides = row_major_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

// From the innermost axis out, each new axis is cut from a run of evenly spaced elements. When the
// run is too short, the next old axis joins it, provided that it continues the spacing.
std::optional<Shape> reshaped_strides(Dims from, Dims strides, Dims to) {
  Shape result(to.size());
  size_t old_axis = from.size();
  int64_t run = 1;
  int64_t spacing = 0;
  for (size_t axis = to.size(); axis-- > 0;) {
    if (to[axis] == 1) continue;
    while (run % to[axis] != 0) {
      --old_axis;
      if (from[old_axis] == 1) continue;
      if (run == 1) spacing = strides[old_axis];
      if (strides[old_axis] != spacing * run) return std::nullopt;
      run *= from[old_axis];
    }
    result[axis] = spacing;
    spacing *= to[axis];
    run /= to[axis];
  }
  return result;
}

Rows::Rows(Dims shape, std::span<const Strided> arrays) {
  const auto array = [&](size_t k) -> const Strided& {
    return arrays[std::min(k, arrays.size() - 1)];
  };
  for (size_t k = 0; k < kArrays; ++k) starts_[k] = &array(k).first();

  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    Level& inner = outer_.empty() ? row_ : outer_.back();
    Level level{.extent = shape[axis]};
    bool continues_inner = true;
    for (size_t k = 0; k < kArrays; ++k) {
      level.strides[k] = array(k).strides[axis];
      continues_inner &= level.strides[k] == inner.strides[k] * inner.extent;
    }
    if (inner.extent == 1) {
      inner = level;
    } else if (continues_inner) {
      inner.extent *= level.extent;
    } else {
      outer_.push_back(level);
    }
  }
}

bool Rows::next() {
  for (Level& level : outer_) {
    const bool wraps = level.position + 1 == level.extent;
    const int64_t move = wraps ? -level.position : 1;
    level.position += move;
    for (size_t k = 0; k < kArrays; ++k) starts_[k] += move * level.strides[k];
    if (!wraps) return true;
  }
  return false;
}

void copy_elements(Dims shape, const Strided& to, const Strided& from) {
  Rows rows(shape, std::array{to, from});
  do {
    const Row target = rows.of(0);
    const Row source = rows.of(1);
    for (int64_t i = 0, length = rows.length(); i < length; ++i) target[i] = source[i];
  } while (rows.next());
}

}  // namespace uir
