#include "emit/cuda/file.h"

#include <algorithm>
#include <regex>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "emit/c/entry_points.h"
#include "emit/c/weights.h"
#include "emit/cuda/prelude.h"
#include "ir/error.h"
#include "support/sha256.h"

namespace uir::emit {
namespace {

// What CUDA declares, and the macros of the headers that it or a harness includes.
constexpr std::string_view kCudaWords =
    "threadIdx blockIdx blockDim gridDim warpSize wmma nvcuda stdin stdout stderr errno "
    "sched_priority L_ctermid L_cuserid L_tmpnam P_tmpdir";

constexpr int64_t kZeroingThreads = 256;

// Of a loop that the host counts, which intervals must know exactly.
int64_t trips_of(const Plan& plan, NodeId loop) {
  return plan.bounds.of(plan.graph[loop].operands[0]).lo;
}

// Its types and functions. A parameter may hide one, but the entry point would clash with it.
bool is_declared_by_cuda(const std::string& name) {
  static const std::regex kNames(
      "dim3|std|(nv_)?half2?|(u?(char|short|int|long|longlong)|float|double)[1-4].*|"
      "(cuda|CU|make_|atomic|tex[123C]|surf[123C]).*|u?(ll)?(min|max)");
  return std::regex_match(name, kNames);
}

}  // namespace

EmittedC CudaFile::print() && {
  reserve_names();
  const Code entries = entry_points();
  EmittedC cuda{.header = header(plan_, options_, host_)};
  const Weights weights(plan_, options_);
  Code code;
  code.add(fmt::format("// Made by uir from {}.", c_string(plan_.nest.program.header.path)));
  code.add(cuda_prelude(plan_, options_, std::move(needs_)));
  code.add(weights.definitions());
  code.add(functions_);
  code.add(entries);
  if (options_.weights_apart) {
    const std::string id = sha256_of(functions_.text() + entries.text());
    code.add(weights.checking_functions(id));
    cuda.weights = weights.file(id);
  }
  if (options_.line_directives) code = code.tied_to(plan_.nest.program.header.path);
  cuda.source_lines = code.source_lines();
  cuda.code = std::move(code).text();
  return cuda;
}

Expr CudaFile::arena(DType dtype) const { return arena_of(dtype); }

Expr CudaFile::weights(DType dtype) const { return Weights::array_of(dtype); }

void CudaFile::reserve_names() {
  for (const std::string_view list : {kCppWords, kCudaWords}) {
    const std::vector<std::string> words = absl::StrSplit(std::string(list), ' ');
    if (std::ranges::count(words, options_.name) != 0 || is_declared_by_cuda(options_.name))
      throw UsageError(fmt::format("{} is taken by CUDA: choose another --name", options_.name));
    for (const std::string& word : words) names_.fresh(word);
  }
  for (const char* suffix :
       {"", "_with_scratch", "_scratch_bytes", "_weights_bytes", "_weights_match"})
    names_.fresh(options_.name + suffix);
  if (options_.weights_apart) names_.fresh("weights");
}

Code CudaFile::entry_points() {
  std::vector<Expr> buffers;
  if (options_.weights_apart) buffers.push_back({"weights"});
  for (NodeId buffer : plan_.nest.program.parameters())
    buffers.push_back({arguments_[buffer] = host_.add_storage(buffer)});
  declare_pointers();
  print_block(plan_.body);
  Code body = host_.close();

  const Declarator named = [&](NodeId id) { return host_.name_of(id); };
  const bool has_scratch = !plan_.storage.arena_sizes.empty();
  Code code = has_scratch ? arena_type(plan_) : Code();
  code.add("");
  if (options_.reentrant) {
    Code given;
    if (has_scratch) given.add("uir_arenas *uir_scratch = (uir_arenas *)uir_memory;");
    given.add(std::exchange(body, {}));
    code.add_block(signature(plan_, options_, /*with_scratch=*/true, named), given);
    code.add(fmt::format("\nsize_t {}_scratch_bytes(void) {{ return {}; }}\n", options_.name,
                         has_scratch ? "sizeof(uir_arenas)" : "0"));
    buffers.insert(buffers.begin(), {has_scratch ? "uir_scratch" : "nullptr"});
    body.add(call(options_.name + "_with_scratch", buffers).text + ";");
  }
  Code whole;
  if (has_scratch) {
    needs_.insert({"UIR_ALLOC", "UIR_FREE", "UIR_DEVICE"});
    whole.add(
        "uir_arenas *uir_scratch = (uir_arenas *)UIR_ALLOC(0, "
        "sizeof(uir_arenas));\nUIR_DEVICE(0);");
    body.add("UIR_FREE(0, uir_scratch);");
  }
  whole.add(std::move(body));
  code.add_block(signature(plan_, options_, /*with_scratch=*/false, named), whole);
  return code;
}

void CudaFile::declare_pointers() {
  host_.innermost().add(Weights(plan_, options_).pointer());
  for (const auto& [id, allocation] : plan_.storage.allocations) {
    const bool is_constant = allocation.storage_class == StorageClass::Constant;
    if (is_embedded(id)) {
      arguments_[id] = std::to_string(allocation.offset);
    } else if (is_constant || allocation.storage_class == StorageClass::Arena) {
      const DType dtype = graph_[id].dtype;
      const Expr start =
          infix(is_constant ? weights(dtype) : arena(dtype), "+", integer(allocation.offset));
      arguments_[id] = host_.fresh_name(id);
      add(fmt::format("{}{} *{} = {};", is_constant ? "const " : "", c_type(dtype).scalar,
                      arguments_[id], start.text),
          id);
    }
  }
}

void CudaFile::print_block(const Block& block) {
  for (const Statement& statement : block) {
    const NodeId id = statement.node;
    if (!plan_.launches.share_a_thread(id, id)) {
      for (NodeId alloc : entry_of(plan_.storage.zeroed_before, id)) print_zeroing(alloc);
    }
    if (plan_.launches.by_first_statement.contains(id)) print_launch(id);
    if (plan_.launches.first_of.contains(id) || !plan_.is_loop(statement)) continue;
    const auto copies = plan_.gpu_memory.of_device_loop.find(id);
    copies == plan_.gpu_memory.of_device_loop.end() ? print_host_loop(statement)
                                                    : print_device_loop(statement, copies->second);
  }
}

void CudaFile::print_zeroing(NodeId alloc) {
  const int64_t size = graph_[alloc].size();
  needs_.insert({"UIR_LAUNCH", "uir_zero"});
  add(fmt::format("UIR_LAUNCH(uir_zero, {}, {}, {}, {});", (size - 1) / kZeroingThreads + 1,
                  kZeroingThreads, arguments_.at(alloc), size),
      alloc);
}

void CudaFile::print_launch(NodeId first) {
  const Launch& launch = plan_.launches.by_first_statement.at(first);
  const Call& site = plan_.functions.calls.at(first);
  const int64_t blocks = launch.is_kernel ? trips_of(plan_, first) : 1;
  if (blocks < 1 || site.inputs.empty()) return;
  if (site.callee == first) callees_[first] = add_function(launch, site.inputs);
  std::vector<Expr> arguments{{callees_.at(site.callee)}, integer(blocks), integer(launch.threads)};
  for (NodeId input : site.inputs) arguments.push_back({arguments_.at(input)});
  add(call(use("UIR_LAUNCH", Version::Portable), arguments).text + ";", first);
}

void CudaFile::print_host_loop(const Statement& loop) {
  if (plan_.runs_once(loop.node)) {
    arguments_[loop.node] = "0";
    return print_block(loop.body);
  }
  const std::string counter = arguments_[loop.node] = host_.fresh_name(loop.node);
  host_.open(loop.node);
  print_block(loop.body);
  const Code body = host_.close();
  const Expr trips = literal(Scalar::of(static_cast<int32_t>(trips_of(plan_, loop.node))));
  host_.innermost().add_block(
      fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", counter, trips.text), body,
      plan_.line_of(loop.node));
  host_.release_name(counter);
}

// A buffer that is only written is copied in too, since no thread may store to some of its cells.
void CudaFile::print_device_loop(const Statement& loop, const std::vector<DeviceCopy>& copies) {
  needs_.insert({"UIR_ALLOC", "UIR_COPY", "UIR_DEVICE", "UIR_SYNC", "UIR_FREE"});
  const uint32_t line = plan_.line_of(loop.node);
  const int64_t devices = plan_.most_trips(loop.node);
  const std::string d = arguments_[loop.node] = host_.fresh_name(loop.node);
  Code copy_in;
  Code copy_out;
  for (const auto& [buffer, shard, is_written] : copies) {
    const Node& node = graph_[buffer];
    const std::string_view type = c_type(node.dtype).scalar;
    const std::string& whole = host_.name_of(buffer);
    const std::string parts = host_.fresh_name(whole + (shard == 0 ? "_copies" : "_shards"));
    const std::string own = arguments_[buffer] = fmt::format("{}[{}]", parts, d);
    const std::string home = shard == 0 ? whole : fmt::format("{} + {} * {}", whole, d, shard);
    const int64_t bytes = (shard == 0 ? node.size() : shard) * bytes_of(node.dtype);
    add(fmt::format("{} *{}[{}];", type, parts, devices), loop.node);
    copy_in.add(fmt::format("{0} = ({1} *)UIR_ALLOC({2}, {3});\nUIR_COPY({2}, {0}, 0, {4}, {3});",
                            own, type, d, bytes, home),
                line);
    if (is_written)
      copy_out.add(fmt::format("UIR_COPY(0, {}, {}, {}, {});", home, d, own, bytes), line);
    copy_out.add(fmt::format("UIR_FREE({}, {});", d, own), line);
  }
  host_.open(loop.node);
  add(fmt::format("UIR_DEVICE({});", d), loop.node);
  print_block(loop.body);
  const Code launches = host_.close();

  const std::string each = fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", d, devices);
  host_.innermost().add_block(each, copy_in, line);
  host_.innermost().add_block(each, launches, line);
  add("UIR_SYNC();", loop.node);
  host_.innermost().add_block(each, copy_out, line);
  add("UIR_DEVICE(0);", loop.node);
  host_.release_name(d);
  for (const DeviceCopy& copy : copies) arguments_[copy.buffer] = host_.name_of(copy.buffer);
}

}  // namespace uir::emit
