// The workloads, by way of oneDNN 2.
#include <dlfcn.h>

#include <cmath>

#include <fmt/core.h>
#include <dnnl.hpp>

#include "peers.h"

namespace uir::bench {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;
constexpr auto kInference = dnnl::prop_kind::forward_inference;

const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

memory::desc layout(const memory::dims& shape, Tag tag) {
  return {shape, memory::data_type::f32, tag};
}
memory wrap(float* data, const memory::dims& shape, Tag tag) {
  return {layout(shape, tag), cpu(), data};
}

// Primitives that run one after another.
class Sequence {
 public:
  Sequence& then(const dnnl::primitive& primitive, std::unordered_map<int, memory> arguments) {
    steps_.emplace_back(primitive, std::move(arguments));
    return *this;
  }
  Sequence& then_copy(const memory& from, const memory& to) {
    if (from == to) return *this;
    return then(dnnl::reorder(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
  }
  Sequence& then_matmul(const memory& a, const memory& b, const memory& c,
                        const dnnl::primitive_attr& attributes = {}) {
    const dnnl::matmul::desc product(a.get_desc(), b.get_desc(), c.get_desc());
    return then(dnnl::matmul({product, attributes, cpu()}),
                {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}});
  }
  Sequence& then_softmax(const memory& from, const memory& to) {
    const int last_axis = static_cast<int>(from.get_desc().dims().size()) - 1;
    return then(dnnl::softmax_forward({{kInference, from.get_desc(), last_axis}, cpu()}),
                {{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}});
  }

  void operator()() {
    for (const auto& [primitive, arguments] : steps_) primitive.execute(stream_, arguments);
    stream_.wait();
  }

 private:
  dnnl::stream stream_{cpu()};
  std::vector<std::pair<dnnl::primitive, std::unordered_map<int, memory>>> steps_;
};

Sequence gemm(Kind kind, int64_t m, int64_t k, int64_t n, Buffers buffers) {
  dnnl::post_ops epilogue;
  if (kind == Kind::GemmLoops) epilogue.append_sum();
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(epilogue);
  return Sequence().then_matmul(wrap(buffers[0], {m, k}, kind == Kind::GemmAt ? Tag::ba : Tag::ab),
                                wrap(buffers[1], {k, n}, kind == Kind::GemmBt ? Tag::ba : Tag::ab),
                                wrap(buffers[2], {m, n}, Tag::ab), attributes);
}

Sequence linear(int64_t m, int64_t k, int64_t n, Buffers buffers) {
  const memory x = wrap(buffers[0], {m, k}, Tag::ab);
  const memory weights = wrap(buffers[1], {n, k}, Tag::ab);
  const memory bias = wrap(buffers[2], {n}, Tag::a);
  const memory y = wrap(buffers[3], {m, n}, Tag::ab);
  dnnl::post_ops epilogue;
  epilogue.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(epilogue);
  const dnnl::inner_product_forward::desc layer(kInference, x.get_desc(), weights.get_desc(),
                                                bias.get_desc(), y.get_desc());
  return Sequence().then(
      dnnl::inner_product_forward({layer, attributes, cpu()}),
      {{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, weights}, {DNNL_ARG_BIAS, bias}, {DNNL_ARG_DST, y}});
}

// With Tag::any, the library picks blocked layouts, and the data is copied to and from them.
Sequence conv2d(const std::vector<int64_t>& sizes, Tag working_tag, Buffers buffers) {
  const memory image = wrap(buffers[0], {1, sizes[0], sizes[2], sizes[3]}, Tag::abcd);
  const memory filters = wrap(buffers[1], {sizes[1], sizes[0], 3, 3}, Tag::abcd);
  const memory result = wrap(buffers[2], {1, sizes[1], sizes[2], sizes[3]}, Tag::abcd);
  const auto asked = [&](const memory& plain) {
    return layout(plain.get_desc().dims(), working_tag);
  };
  const dnnl::convolution_forward::primitive_desc plan({kInference,
                                                        dnnl::algorithm::convolution_direct,
                                                        asked(image),
                                                        asked(filters),
                                                        asked(result),
                                                        {1, 1},
                                                        {1, 1},
                                                        {1, 1}},
                                                       cpu());
  const auto working = [](const memory& plain, const memory::desc& chosen) {
    return plain.get_desc() == chosen ? plain : memory(chosen, cpu());
  };
  const memory x = working(image, plan.src_desc());
  const memory w = working(filters, plan.weights_desc());
  const memory y = working(result, plan.dst_desc());
  return Sequence()
      .then_copy(image, x)
      .then_copy(filters, w)
      .then(dnnl::convolution_forward(plan),
            {{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, w}, {DNNL_ARG_DST, y}})
      .then_copy(y, result);
}

// A head at a time, so that its scores stay in the cache.
Sequence attention(int64_t heads, int64_t length, int64_t depth, Buffers buffers) {
  const memory scores(layout({length, length}, Tag::ab), cpu());
  dnnl::primitive_attr scaled;
  scaled.set_output_scales(0, {1 / std::sqrt(static_cast<float>(depth))});
  Sequence sequence;
  for (int64_t head = 0; head < heads; ++head) {
    const int64_t at = head * length * depth;
    sequence
        .then_matmul(wrap(buffers[0] + at, {length, depth}, Tag::ab),
                     wrap(buffers[1] + at, {depth, length}, Tag::ba), scores, scaled)
        .then_softmax(scores, scores)
        .then_matmul(scores, wrap(buffers[2] + at, {length, depth}, Tag::ab),
                     wrap(buffers[3] + at, {length, depth}, Tag::ab));
  }
  return sequence;
}

Sequence layernorm(int64_t rows, int64_t columns, Buffers buffers) {
  const memory x = wrap(buffers[0], {rows, columns}, Tag::ab);
  const dnnl::layer_normalization_forward::desc layer(
      kInference, x.get_desc(), kLayernormEpsilon,
      dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift);
  return Sequence().then(dnnl::layer_normalization_forward({layer, cpu()}),
                         {{DNNL_ARG_SRC, x},
                          {DNNL_ARG_SCALE, wrap(buffers[1], {columns}, Tag::a)},
                          {DNNL_ARG_SHIFT, wrap(buffers[2], {columns}, Tag::a)},
                          {DNNL_ARG_DST, wrap(buffers[3], {rows, columns}, Tag::ab)}});
}

std::vector<std::function<void()>> routines_for(const Workload& workload, Buffers buffers) {
  const std::vector<int64_t>& sizes = workload.sizes;
  switch (workload.kind) {
    case Kind::Linear: return {linear(sizes[0], sizes[1], sizes[2], buffers)};
    case Kind::Conv2d: return {conv2d(sizes, Tag::any, buffers), conv2d(sizes, Tag::abcd, buffers)};
    case Kind::Attention: return {attention(sizes[0], sizes[1], sizes[2], buffers)};
    case Kind::Matvec: return {gemm(Kind::Gemm, sizes[0], sizes[1], 1, buffers)};
    case Kind::Softmax: return {onednn_softmax(sizes[0], sizes[1], buffers[0], buffers[1])};
    case Kind::Layernorm: return {layernorm(sizes[0], sizes[1], buffers)};
    case Kind::Transpose:
      return {
          Sequence().then_copy(wrap(buffers[0], sizes, Tag::ab), wrap(buffers[1], sizes, Tag::ba))};
    case Kind::Chain: return {};
    default: return {gemm(workload.kind, sizes[0], sizes[1], sizes[2], buffers)};
  }
}

}  // namespace

std::function<void()> onednn_softmax(int64_t rows, int64_t columns, float* from, float* to) {
  return Sequence().then_softmax(wrap(from, {rows, columns}, Tag::ab),
                                 wrap(to, {rows, columns}, Tag::ab));
}

std::vector<Peer> onednn_peers(const Workload& workload, Buffers buffers) {
  std::vector<Peer> peers;
  for (auto& routine : routines_for(workload, buffers)) peers.push_back({"oneDNN", routine});
  return peers;
}

std::string start_onednn() {
  // Looked up, so that it is the OpenMP which oneDNN brought and not our compiler's.
  void* set_threads = dlsym(RTLD_DEFAULT, "omp_set_num_threads");
  if (set_threads == nullptr) throw std::runtime_error("oneDNN cannot be held to one thread");
  reinterpret_cast<void (*)(int)>(set_threads)(1);
  const dnnl::version_t& version = *dnnl::version();
  return fmt::format("oneDNN {}.{}.{}", version.major, version.minor, version.patch);
}

}  // namespace uir::bench
