// Resize and Upsample, one axis at a time. Where each output lies in the input is worked out at
// import, which leaves a table of positions and, unless the nearest is taken, one of weights.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/limits.h"
#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

struct Stretch {
  int64_t axis;
  int64_t from;
  int64_t to;
  // The scale is `over` / `under`. They are kept apart so that a ratio of sizes is exact.
  double over;
  double under;
  double roi_start = 0;
  double roi_end = 1;

  double scale() const { return over / under; }
};

// Resize had neither coordinate modes nor a region before this.
bool is_early(const Call& call) { return call.opset < 11; }

std::string_view coordinate_mode(const Call& call) {
  if (is_early(call)) return "asymmetric";
  return call.choice("coordinate_transformation_mode",
                     {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                      "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
}

double source_of(std::string_view mode, const Stretch& s, double output) {
  const auto last = static_cast<double>(s.from - 1);
  const auto steps = static_cast<double>(s.to - 1);
  if (mode == "asymmetric") return output * s.under / s.over;
  if (mode == "align_corners") return s.to == 1 ? 0 : output * last / steps;
  if (mode == "tf_crop_and_resize") {
    const double length = (s.roi_end - s.roi_start) * last;
    return s.roi_start * last + (s.to == 1 ? length / 2 : output * length / steps);
  }
  const double centre = (output + 0.5) * s.under / s.over;
  if (mode == "tf_half_pixel_for_nn") return centre;
  if (mode == "pytorch_half_pixel" && s.to == 1) return 0;
  if (mode == "half_pixel_symmetric") return (output - steps / 2) * s.under / s.over + last / 2;
  return centre - 0.5;
}

int64_t inside(double position, const Stretch& s) {
  return static_cast<int64_t>(std::clamp<double>(position, 0, s.from - 1));
}

Tensor nearest(const Call& call, const Tensor& x, const Stretch& s,
               const std::vector<double>& sources) {
  std::string_view mode =
      call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  if (is_early(call)) mode = s.scale() < 1 ? "ceil" : "floor";
  Shape indices;
  for (const double source : sources) {
    indices.push_back(inside(mode == "floor"               ? std::floor(source)
                             : mode == "ceil"              ? std::ceil(source)
                             : mode == "round_prefer_ceil" ? std::floor(source + 0.5)
                                                           : std::ceil(source - 0.5),
                             s));
  }
  return take(call, x, s.axis, indices);
}

// Keys's kernel, at a distance.
double cubic(double d, double a) {
  if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? ((d - 5) * d + 8) * d * a - 4 * a : 0;
}

Tensor interpolated(const Call& call, const Tensor& x, const Stretch& s,
                    const std::vector<double>& sources, bool is_cubic) {
  // Antialiasing widens the kernel by the factor by which the axis shrinks.
  const double narrowing = call.flag("antialias") ? std::min(s.scale(), 1.0) : 1;
  const auto reach = static_cast<int64_t>(std::ceil((is_cubic ? 2 : 1) / narrowing));
  const int64_t taps = 2 * reach;
  require_small_table(taps * s.to);
  const double a = call.real("cubic_coeff_a", -0.75);
  const bool excludes_outside = call.flag("exclude_outside");
  Shape indices(taps * s.to);
  std::vector<float> weights(indices.size());
  for (int64_t output = 0; output < s.to; ++output) {
    std::vector<double> shares(taps);
    for (int64_t tap = 0; tap < taps; ++tap) {
      const double position = std::floor(sources[output]) + static_cast<double>(tap + 1 - reach);
      const double distance = std::abs(position - sources[output]) * narrowing;
      indices[tap * s.to + output] = inside(position, s);
      if (excludes_outside && (position < 0 || position >= static_cast<double>(s.from))) continue;
      shares[tap] = is_cubic ? cubic(distance, a) : std::max(1 - distance, 0.0);
    }
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (int64_t tap = 0; tap < taps && total != 0; ++tap)
      weights[tap * s.to + output] = static_cast<float>(shares[tap] / total);
  }
  const Tensor gathered = take(call, x, s.axis, indices);
  const Tensor terms = gathered * along(call.constants.reals(weights), gathered, s.axis);
  return sum(regroup(terms, s.axis, s.axis + 1, {taps, s.to}), {s.axis});
}

Tensor stretched(const Call& call, const Tensor& x, const Stretch& s) {
  if (s.to == 0) return slice(x, s.axis, 0, 0);
  require_small_table(s.to);
  const std::string_view transformation = coordinate_mode(call);
  std::vector<double> sources(s.to);
  Elements is_outside(s.to);
  bool moves = s.to != s.from;
  for (int64_t i = 0; i < s.to; ++i) {
    sources[i] = source_of(transformation, s, static_cast<double>(i));
    is_outside[i] = sources[i] < 0 || sources[i] > static_cast<double>(s.from - 1);
    moves |= sources[i] != static_cast<double>(i);
  }
  // An axis that is not scaled stays, though this mode would shift it by half an element.
  if (!moves || (transformation == "tf_half_pixel_for_nn" && s.scale() == 1)) return x;
  const std::string_view mode = call.choice("mode", {"nearest", "linear", "cubic"});
  if (mode != "nearest") call.floats(0);
  Tensor y = mode == "nearest" ? nearest(call, x, s, sources)
                               : interpolated(call, x, s, sources, mode == "cubic");
  if (transformation != "tf_crop_and_resize") return y;
  return where(along(call.constants.of(DType::Bool, {s.to}, is_outside), y, s.axis),
               call.real("extrapolation_value", 0), y);
}

int64_t as_size(double size) {
  if (!(size >= 0 && size <= limits::kStoredElements)) refuse("{} cannot be a size", size);
  return static_cast<int64_t>(size);
}

void keep_aspect_ratio(const Call& call, std::vector<Stretch>& stretches) {
  const std::string_view policy =
      call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch" || stretches.empty()) return;
  const Stretch chosen = policy == "not_larger" ? std::ranges::min(stretches, {}, &Stretch::scale)
                                                : std::ranges::max(stretches, {}, &Stretch::scale);
  for (Stretch& s : stretches) {
    s.over = chosen.over;
    s.under = chosen.under;
    s.to = as_size(s.from * s.over / s.under + 0.5);
  }
}

std::vector<Stretch> stretches_of(const Call& call) {
  const Tensor& x = call[0];
  const Shape axes = call.integers("axes", axes_from(0, x.rank()));
  const size_t scales_input = is_early(call) ? 1 : 2;
  const Shape sizes = call.has(3) ? call.known(3) : Shape();
  std::vector<float> scales = call.reals("scales");
  if (call.has(scales_input)) scales = call.known_reals(scales_input);
  if (sizes.size() + scales.size() != axes.size() || (!sizes.empty() && !scales.empty()))
    refuse("it needs either a scale or a size for each of {} axes", axes.size());
  const bool crops = coordinate_mode(call) == "tf_crop_and_resize";
  const std::vector<float> roi = crops ? call.known_reals(1) : std::vector<float>();
  if (crops && roi.size() != 2 * axes.size()) refuse("roi needs a start and an end for each axis");

  std::vector<Stretch> stretches;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = x.axis(axes[i]);
    const int64_t from = x.shape[axis];
    if (std::ranges::count(stretches, axis, &Stretch::axis) > 0) refuse("an axis is named twice");
    if (from == 0) refuse("an empty axis cannot be resized");
    // The product is in f32, so that 10 times 0.7 is 7.
    const int64_t to = as_size(sizes.empty() ? static_cast<float>(from) * scales[i]
                                             : static_cast<double>(sizes[i]));
    stretches.push_back({axis, from, to, sizes.empty() ? scales[i] : static_cast<double>(to),
                         sizes.empty() ? 1 : static_cast<double>(from), crops ? roi[i] : 0,
                         crops ? roi[axes.size() + i] : 1});
    if (!std::isfinite(stretches[i].roi_end - stretches[i].roi_start)) refuse("roi is not finite");
  }
  if (!sizes.empty()) keep_aspect_ratio(call, stretches);
  return stretches;
}

// The last axis goes first: it is the one that is gathered an element at a time.
Tensor resize(const Call& call) {
  std::vector<Stretch> stretches = stretches_of(call);
  std::ranges::sort(stretches, std::greater(), &Stretch::axis);
  Tensor x = call[0];
  for (const Stretch& stretch : stretches) x = stretched(call, x, stretch);
  return x;
}

}  // namespace

Operators resize_operators() {
  return {
      {"Resize", 4,
       "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
       "extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
       resize, "known roi, scales and sizes; integers only by nearest"},
      {"Upsample", 2, "mode scales", resize, "known scales"},
  };
}

}  // namespace uir::onnx
