// Writes the programs, has mlc.sh render them, and gives each its peer.
#include <bit>
#include <filesystem>
#include <numeric>
#include <random>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "ir/error.h"
#include "ir/tensor/builder.h"
#include "lang/check/check.h"
#include "lang/text/print.h"
#include "race.h"
#include "support/files.h"
#include "support/process.h"
#include "workload.h"

namespace uir::bench {
namespace {

// cuBLAS is column-major, so it is asked for B'A'. Its default math mode does not use TF32.
constexpr std::string_view kCublas = R"(#include <cublas_v2.h>
void kernel({input} *a, {input} *b, {sum} *c) {{
  static cublasHandle_t handle;
  if (!handle) cublasCreate(&handle);
  const {sum} one = 1, zero = 0;
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, {n}, {m}, {k}, &one, b, CUDA_R_{in}, {n}, a,
               CUDA_R_{in}, {k}, &zero, c, CUDA_R_{out}, {n}, CUBLAS_COMPUTE_{out}, CUBLAS_GEMM_DEFAULT);
}})";

constexpr std::string_view kCopy = R"(void kernel() {{
  static void *from, *to;
  if (!from) cudaMalloc(&from, {0}), cudaMalloc(&to, {0});
  cudaMemcpyAsync(to, from, {0}, cudaMemcpyDeviceToDevice);
}})";

// What the output of render-cuda expects to come before it. Every device is GPU 0.
constexpr std::string_view kWmma = "#include <mma.h>\nusing namespace nvcuda;";
constexpr std::string_view kHarness = R"(
static inline void *uir_alloc(size_t bytes) {
  void *memory = nullptr;
  cudaMalloc(&memory, bytes);
  return memory;
}
#ifndef UIR_LAUNCH
#define UIR_LAUNCH(name, blocks, threads, ...) name<<<blocks, threads>>>(__VA_ARGS__)
#endif
#define UIR_ALLOC(device, bytes) uir_alloc(bytes)
#define UIR_FREE(device, memory) cudaFree(memory)
#define UIR_COPY(to_device, to, from_device, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyDefault)
#define UIR_DEVICE(device) (void)0
#define UIR_SYNC() cudaDeviceSynchronize()
)";

std::string output_of(std::vector<std::string> command, const std::vector<std::string>& more = {}) {
  command.insert(command.end(), more.begin(), more.end());
  const Ended ended = run_command(command);
  if (ended.exited(0)) return ended.output;
  throw BuildError(fmt::format("{} {}\n{}", command[0], ended.describe(), ended.complaint()));
}

Race race_without_contenders(const std::string& path, const std::vector<std::string>& flags) {
  return {.name = std::filesystem::path(path).stem(),
          .program = read_program(Input{.bytes = output_of({"uir-check", "-w", path}, flags)}),
          .c = output_of({"mlc.sh", "render", "-w", "--max-bytes=0", path}, flags)};
}

std::string i8_gemm(int64_t m, int64_t k, int64_t n) {
  tensor::Builder builder(Dialect::Cmu10411);
  const tensor::Tensor a = cast(builder.buffer(DType::I8, {m, k}).load(), DType::I32);
  const tensor::Tensor b = cast(builder.buffer(DType::I8, {k, n}).load(), DType::I32);
  builder.buffer(DType::I32, {m, n}).store(matmul(a, b));
  return print_program(builder.finish());
}

// Any i8, or an f32 in [-1, 1). The last buffer is the result.
RunInputs random_inputs(const Program& program) {
  std::minstd_rand random;
  RunInputs inputs;
  for (size_t i = 0; i + 1 < program.buffers.size(); ++i) {
    const Node& node = program.graph[program.buffers[i]];
    inputs.buffers[i].resize(node.size());
    for (uint32_t& bits : inputs.buffers[i]) {
      const float x = static_cast<float>(random()) * 0x1p-30F - 1;
      bits = node.dtype == DType::F32 ? std::bit_cast<uint32_t>(x) : static_cast<int32_t>(x * 127);
    }
  }
  return inputs;
}

Contender cublas(const std::vector<int64_t>& sizes, bool is_i8) {
  const std::string code =
      fmt::format(kCublas, fmt::arg("input", is_i8 ? "signed char" : "float"),
                  fmt::arg("sum", is_i8 ? "int" : "float"), fmt::arg("in", is_i8 ? "8I" : "32F"),
                  fmt::arg("out", is_i8 ? "32I" : "32F"), fmt::arg("m", sizes[0]),
                  fmt::arg("k", sizes[1]), fmt::arg("n", sizes[2]));
  return {"cuBLAS", {.code = code, .buffer_count = 3, .flags = {"-lcublas"}}, Check::Close};
}

// It reads half as many bytes as the buffers have, and writes the other half.
Contender copy(const std::vector<int64_t>& sizes) {
  const int64_t bytes = std::reduce(sizes.begin(), sizes.end()) * bytes_of(DType::F32);
  return {"copy", {.code = fmt::format(kCopy, bytes / 2)}, Check::None};
}

}  // namespace

Race race_of_workload(const std::string& name, const GpuSetup& setup) {
  const bool is_i8 = name.starts_with("gemm_i8_");
  const std::optional<Workload> workload =
      workload_named(absl::StrReplaceAll(name, {{"gemm_i8_", "gemm_"}}));
  const auto is = [&](Kind kind) { return workload && workload->kind == kind; };
  const bool is_gemm = is(Kind::Gemm);
  if (!workload || !(is_gemm || is(Kind::Softmax) || is(Kind::Layernorm) || is(Kind::Chain)))
    throw UsageError(name +
                     " is not a .uir file, nor a gemm, gemm_i8, softmax, layernorm or chain");
  const std::vector<int64_t>& sizes = workload->sizes;
  const std::string path = fmt::format("{}/{}.uir", setup.folder, name);
  write_file(path, is_i8 ? i8_gemm(sizes[0], sizes[1], sizes[2]) : program_for(*workload));

  Race race = race_without_contenders(path, {});
  race.inputs = random_inputs(race.program);
  const auto rendered = [&](const std::vector<std::string>& flags) {
    return Cuda{
        .code = output_of({"mlc.sh", "render", "--target=cuda", "--name=kernel", path}, flags),
        .buffer_count = race.program.buffers.size(),
        .takes_scratch = true};
  };
  race.ours.push_back({"exact", rendered({}), Check::Bits, is_i8 ? 0 : is_gemm ? 0.4 : 0.8});
  if (!is_i8)
    race.ours.push_back({"fast", rendered({"--fast-math"}), Check::Close, is_gemm ? 0.7 : 0.8});
  race.peer = is_gemm ? cublas(sizes, is_i8) : copy(workload->buffer_sizes());
  return race;
}

Race race_of_file(const std::string& path, const GpuSetup& setup) {
  Race race = race_without_contenders(path, setup.flags);
  const auto in_harness = [&](const std::string& code) {
    const bool has_mma = code.find("wmma") != std::string::npos;
    return Cuda{.code = fmt::format("{}{}{}", has_mma ? kWmma : "", kHarness, code),
                .buffer_count = race.program.parameters().size(),
                .flags = {"-fmad=false", "-prec-div=true"}};
  };
  race.ours.push_back(
      {"render-cuda", in_harness(output_of({"mlc.sh", "render-cuda", "-w", path}, setup.flags))});
  if (!setup.peer.empty())
    race.peer = {"peer", in_harness(output_of({"sh", "-c", setup.peer + " \"$1\"", "sh", path}))};
  return race;
}

}  // namespace uir::bench
