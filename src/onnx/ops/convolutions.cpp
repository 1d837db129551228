// Convolution and pooling, in any number of dimensions. All are made of the builder's `windows`.
#include <algorithm>
#include <cmath>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

using tensor::Slide;
using Slides = std::vector<Slide>;

int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b > 0 ? 1 : 0); }

Shape spatial_shape(const Tensor& x) { return {x.shape.begin() + x.axis(2), x.shape.end()}; }

std::string_view auto_pad(const Call& call) {
  return call.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

// The odd one goes after for SAME_UPPER, and otherwise before.
void share_padding(const Call& call, Slide& slide, int64_t total) {
  const int64_t more = ceil_div(total, 2);
  slide.before = auto_pad(call) == "SAME_UPPER" ? total - more : more;
  slide.after = total - slide.before;
}

// With the padding that `pads` gives.
Slides written_slides(const Call& call, const Shape& kernel) {
  const size_t count = spatial_shape(call[0]).size();
  if (kernel.size() != count || call.integers("kernel_shape", kernel) != kernel)
    refuse("its kernel does not suit {}", type_of(call[0]));
  const Shape strides = call.integers("strides", count, 1);
  const Shape dilations = call.integers("dilations", count, 1);
  Shape pads = call.integers("pads", 2 * count, 0);
  if (std::ranges::min(joined({kernel, strides, dilations})) < 1 || std::ranges::min(pads) < 0)
    refuse("sizes, strides and dilations must be at least 1, and pads at least 0");
  if (auto_pad(call) != "NOTSET") std::ranges::fill(pads, 0);
  Slides slides;
  for (size_t i = 0; i < count; ++i)
    slides.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[count + i]});
  return slides;
}

Slides slides_of(const Call& call, const Shape& kernel) {
  Slides slides = written_slides(call, kernel);
  for (size_t i = 0; i < slides.size() && auto_pad(call).starts_with("SAME"); ++i) {
    const int64_t extent = call[0].shape[i + 2];
    const int64_t last_start = (ceil_div(extent, slides[i].stride) - 1) * slides[i].stride;
    share_padding(call, slides[i], std::max<int64_t>(last_start + slides[i].span() - extent, 0));
  }
  return slides;
}

Tensor with_bias(const Call& call, const Tensor& y) {
  return call.has(2) ? y + along(call[2], y, 1) : y;
}

Tensor conv(const Call& call) {
  const Slides slides = slides_of(call, spatial_shape(call[1]));
  return with_bias(call, convolve(call[0], call[1], slides, call.integer("group", 1)));
}

Value integer_conv(const Call& call) {
  return {convolve(less_zero_point(call, 0, 1), less_zero_point(call, 1, 0),
                   slides_of(call, spatial_shape(call[1])), call.integer("group", 1)),
          element_type("int32")};
}

// A kernel's axis as [phase tap]. Output q * stride + phase takes only every stride-th element of
// the dilated kernel, backwards, so no product is with a zero between the inputs.
Tensor phases_of(const Tensor& kernel, int64_t axis, const Slide& slide) {
  const Tensor spaced = pad_axis(unsqueeze(kernel, axis + 1), axis + 1, 0, slide.dilation - 1);
  const Tensor dilated = regroup(spaced, axis, axis + 2, {slide.taps * slide.dilation});
  const int64_t taps = ceil_div(slide.span(), slide.stride);
  const Tensor whole = pad_axis(dilated, axis, 0, taps * slide.stride - dilated.shape[axis]);
  const Tensor grid = regroup(whole, axis, axis + 1, {taps, slide.stride});
  return move_axis(slice(grid, axis, taps - 1, taps, -1), axis, axis + 1);
}

// An ordinary convolution with a filter for each phase, whose results are then interleaved.
Tensor conv_transpose(const Call& call) {
  const Tensor& x = call[0];
  const Tensor& w = call[1];
  Slides slides = written_slides(call, spatial_shape(w));
  const int64_t count = std::ssize(slides);
  const int64_t groups = call.integer("group", 1);
  if (groups < 1 || w.shape[0] != x.shape[1] || w.shape[0] % groups != 0)
    refuse("{} does not suit {} in {} groups", type_of(w), type_of(x), groups);

  // From [group channel filter kernel...] to [group filter phase... channel tap...].
  Tensor filters = move_axis(regroup(w, 0, 1, {groups, w.shape[0] / groups}), 1, 2);
  Slides dense;
  Shape strides;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t axis = 3 + 2 * i;
    filters = move_axis(phases_of(filters, axis, slides[i]), axis, 2 + i);
    const int64_t taps = filters.shape[axis + 1];
    dense.push_back({.taps = taps, .before = taps - 1, .after = taps - 1});
    strides.push_back(slides[i].stride);
  }
  filters = regroup(filters, 0, 2 + count, {count_of_axes(filters, 0, 2 + count)});
  Tensor y =
      regroup(convolve(x, filters, dense, groups), 1, 2, joined({{groups * w.shape[1]}, strides}));

  const Shape extra = call.integers("output_padding", count, 0);
  Shape sizes = call.integers("output_shape", Shape());
  if (std::ssize(sizes) == x.rank()) sizes.erase(sizes.begin(), sizes.begin() + 2);
  if (!sizes.empty() && std::ssize(sizes) != count) refuse("output_shape has the wrong length");
  Shape pads(4);
  for (int64_t i = 0; i < count; ++i) {
    // Each phase in turn leaves axis 2, and joins its own axis.
    const int64_t axis = 1 + count;
    y = move_axis(y, 2, axis + 1);
    y = regroup(y, axis, axis + 2, {count_of_axes(y, axis, axis + 2)});
    Slide& slide = slides[i];
    const int64_t full = (x.shape[2 + i] - 1) * slide.stride + slide.span() + extra[i];
    if (!sizes.empty()) {
      share_padding(call, slide, full - sizes[i]);
    } else if (auto_pad(call).starts_with("SAME")) {
      share_padding(call, slide, full - x.shape[2 + i] * slide.stride);
    }
    pads = joined({pads, {-slide.before, full - slide.after - y.shape[axis]}});
  }
  return with_bias(call, pad(y, pads));
}

struct Pool {
  Slides padded;  // as the model asks
  Slides slides;  // with more after, where ceil_mode adds a window
  Shape taps;     // the leading axes of the windows

  explicit Pool(const Call& call)
      : padded(slides_of(call, call.integers("kernel_shape"))),
        slides(padded),
        taps(axes_from(0, std::ssize(padded))) {
    for (size_t i = 0; i < slides.size() && call.flag("ceil_mode"); ++i) {
      Slide& slide = slides[i];
      const int64_t end = slide.before + call[0].shape[i + 2];
      int64_t last_start = ceil_div(end + slide.after - slide.span(), slide.stride) * slide.stride;
      if (last_start >= end) last_start -= slide.stride;
      slide.after = last_start + slide.span() - end;
    }
  }
};

// The position in all of x of the first greatest element of each window.
Tensor max_positions(const Call& call, const Pool& pool, const Tensor& taps, const Tensor& top) {
  const Tensor& x = call[0];
  const Tensor order = call.builder.iota(x.size());
  const Tensor negated = windows(reshape(-order, x.shape), pool.slides, INT32_MIN);
  Tensor first =
      -reduce(where(sort_key(taps) < sort_key(top), INT32_MIN, negated), Op::Max, pool.taps);
  if (!call.flag("storage_order")) return first;
  Shape axes = axes_from(0, x.rank());
  std::reverse(axes.begin() + 2, axes.end());
  return gather(flatten(permute(reshape(order, permute(x, axes).shape), axes)), 0, first);
}

Results max_pool(const Call& call) {
  const Pool pool(call);
  const Tensor taps = windows(call[0], pool.slides, -HUGE_VAL);
  const Tensor top = reduce(taps, Op::Max, pool.taps);
  if (!call.wants(1)) return top;
  return {top, {max_positions(call, pool, taps, top), element_type("int64")}};
}

// The number of elements in each window is the same pool, of ones.
Value average_pool(const Call& call) {
  const Pool pool(call);
  const Tensor total = sum(windows(call.floats(0), pool.slides), pool.taps);
  Shape counted = spatial_shape(call[0]);
  Slides slides = pool.slides;
  bool is_uniform = true;
  for (size_t i = 0; i < slides.size(); ++i) {
    if (call.flag("count_include_pad")) {
      const int64_t after = pool.padded[i].after;
      if (slides[i].after > after && !call.given("pads") && auto_pad(call) == "NOTSET")
        refuse(
            "without pads, ONNX counts what ceil_mode adds and ONNX Runtime does not; give pads");
      counted[i] += slides[i].before + after;
      slides[i].before = 0;
      slides[i].after -= after;
    }
    is_uniform &= slides[i].before == 0 && slides[i].after <= 0;
  }
  if (is_uniform) return divide(total, element_count(call.integers("kernel_shape")));
  const Tensor counts =
      sum(windows(call.builder.filled(DType::F32, counted, 1), slides), pool.taps);
  return divide(total, call.constants.folded(counts));
}

Tensor lp_norm(const Call& call, const std::function<Tensor(const Tensor&)>& total) {
  const auto p = static_cast<float>(call.integer("p", 2));
  if (p < 1) refuse("p must be at least 1");
  return pow(total(pow(magnitude(call.floats(0)), p)), 1 / p);
}

Tensor lp_pool(const Call& call) {
  const Pool pool(call);
  return lp_norm(call, [&](const Tensor& x) { return sum(windows(x, pool.slides), pool.taps); });
}

Tensor global_lp_pool(const Call& call) {
  const Shape axes = spatial_axes(call[0]);
  return lp_norm(call, [&](const Tensor& x) { return keep_axes(sum(x, axes), x, axes); });
}

Tensor global_max_pool(const Call& call) {
  const Shape axes = spatial_axes(call[0]);
  return keep_axes(reduce(call[0], Op::Max, axes), call[0], axes);
}

Tensor max_unpool(const Call& call) {
  const Tensor& x = call[0];
  require_shape(call.indices(1), x.shape, "the indices");
  const Slides slides = written_slides(call, call.integers("kernel_shape"));
  Shape shape = x.shape;
  for (size_t i = 0; i < slides.size(); ++i) {
    const Slide& slide = slides[i];
    shape[i + 2] = (shape[i + 2] - 1) * slide.stride + slide.taps - slide.before - slide.after;
  }
  if (call.has(2)) shape = call.known(2);
  const Tensor zeros = call.builder.filled(x.dtype, shape, 0);
  const Memory result = call.builder.alloc(x.dtype, {zeros.size()});
  call.builder.repeat(zeros.empty() ? shape : x.shape, [&](const Tensors& i) {
    result.put({at(call[1], i) % zeros.size()}, at(x, i));
  });
  return reshape(result.load(), shape);
}

}  // namespace

Operators convolution_operators() {
  return {
      {"Conv", 3, "auto_pad dilations group kernel_shape pads strides", conv},
      {"ConvInteger", 4, "auto_pad dilations group kernel_shape pads strides", integer_conv},
      {"ConvTranspose", 3,
       "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
       conv_transpose},
      {"MaxPool", 1, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
       max_pool},
      {"AveragePool", 1, "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
       average_pool, "what ceil_mode adds is not counted as padding"},
      {"LpPool", 1, "auto_pad ceil_mode dilations kernel_shape p pads strides", lp_pool},
      {"GlobalMaxPool", 1, "", global_max_pool},
      {"GlobalAveragePool", 1, "",
       of_floats([](const Tensor& x) { return mean(x, spatial_axes(x)); })},
      {"GlobalLpPool", 1, "p", global_lp_pool},
      {"MaxUnpool", 3, "kernel_shape pads strides", max_unpool, "known output shape"},
  };
}

}  // namespace uir::onnx
