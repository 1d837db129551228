#include "measure.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <random>

#include <fmt/core.h>

#include "peers.h"
#include "run/native/loaded_kernel.h"
#include "support/files.h"
#include "support/process.h"
#include "support/sha256.h"

namespace uir::bench {
namespace {

// No library does the chain in one pass. Its peer is this loop, built for this very CPU.
constexpr std::string_view kFusedChain = R"(
void kernel(const float *restrict a, const float *restrict b, float *restrict y) {{
  for (long i = 0; i < {}; i++) {{
    float x = a[i] * b[i] + a[i];
    y[i] = (x > 0.0f ? x : 0.0f) * 0.5f + b[i];
  }}
}}
)";

// A result that may round differently must be this close, relative to the largest element.
constexpr float kTolerance = 1e-4F;
constexpr int kRuns = 3;

// The buffers that every contender runs on, filled with the same random numbers in [-1, 1).
class Data {
 public:
  explicit Data(const Workload& workload) {
    std::minstd_rand random;
    for (int64_t size : workload.buffer_sizes()) {
      std::vector<Line>& lines = storage_.emplace_back(size / kLineFloats + 1);
      result_ = {lines.front().floats.data(), static_cast<size_t>(size)};
      for (float& x : result_) x = static_cast<float>(random()) * 0x1p-30F - 1;
      floats_.push_back(result_.data());
      pointers_.push_back(result_.data());
    }
    initial_result_.assign(result_.begin(), result_.end());
  }

  Buffers floats() const { return floats_; }
  std::span<void* const> pointers() const { return pointers_; }
  std::span<const float> result() const { return result_; }
  void reset() { std::ranges::copy(initial_result_, result_.begin()); }

 private:
  static constexpr int64_t kLineFloats = 16;
  struct alignas(kLineFloats * sizeof(float)) Line {
    std::array<float, kLineFloats> floats;
  };

  std::vector<std::vector<Line>> storage_;
  std::vector<float*> floats_;
  std::vector<void*> pointers_;
  std::span<float> result_;
  std::vector<float> initial_result_;
};

struct Contender {
  std::string name;
  std::function<void()> run;
  const Variant* variant = nullptr;  // null for a peer
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// They take turns, so that a slow spell of the machine falls on all of them. Within a turn a short
// kernel runs many times, which warms the cache for it.
Seconds race(const std::vector<Contender>& contenders, double seconds) {
  constexpr int kTurns = 10;
  std::map<std::string, std::vector<double>> calls;
  Seconds spent;
  for (int turn = 1; turn <= kTurns; ++turn) {
    for (const auto& [name, run, variant] : contenders) {
      while (spent[name] < seconds * turn / kTurns) {
        const auto start = std::chrono::steady_clock::now();
        run();
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        spent[name] += calls[name].emplace_back(elapsed.count());
      }
    }
  }
  Seconds medians;
  for (auto& [name, times] : calls) medians[name] = median(std::move(times));
  return medians;
}

std::optional<std::string> first_fault(std::span<const float> got, std::span<const float> expected,
                                       bool exact) {
  float largest = 0;
  for (float x : expected) largest = std::max(largest, std::abs(x));
  for (size_t i = 0; i < got.size(); ++i) {
    const bool good = exact
                          ? std::bit_cast<uint32_t>(got[i]) == std::bit_cast<uint32_t>(expected[i])
                          : std::abs(got[i] - expected[i]) <= kTolerance * largest;
    if (!good) return fmt::format("element {} is {}, but -O0 gives {}", i, got[i], expected[i]);
  }
  return std::nullopt;
}

class Measurement {
 public:
  Measurement(const Workload& workload, const std::string& program_path, const Setup& setup)
      : workload_(workload), path_(program_path), setup_(setup), data_(workload) {}

  Result run() {
    for (const Variant& variant : setup_.variants) {
      try {
        enter(build(variant));
      } catch (const BuildError& error) {
        result_.faults.push_back(fmt::format("{}: {}", variant.name, error.what()));
      }
    }
    // A library may enter twice, with two ways to do the work.
    for (Peer& peer : peers())
      enter({fmt::format("{}/{}", peer.name, contenders_.size()), peer.run});
    for (int i = 0; i < kRuns; ++i) result_.runs.push_back(race(contenders_, setup_.seconds));
    keep_fastest_peer();
    return result_;
  }

 private:
  Contender build(const Variant& variant) {
    std::vector<std::string> command{setup_.mlc, "render", path_};
    if (!variant.flag.empty()) command.emplace_back(variant.flag);
    if (workload_.in_10_411) command.emplace_back("--dialect=10-411");
    // Attention is three kernels in one. The others have to fit the grader's limit.
    if (workload_.kind == Kind::Attention) command.emplace_back("--max-bytes=0");
    command.insert(command.end(), setup_.render_flags.begin(), setup_.render_flags.end());
    const Ended rendered = run_command(command);
    if (!rendered.exited(0)) throw BuildError(rendered.complaint());
    fmt::print(stderr, "{}", rendered.errors);
    write_file(fmt::format("{}/{}.{}.c", setup_.folder, workload_.name, variant.name),
               rendered.output);
    return {std::string(variant.name), load(rendered.output, {std::string(variant.compiler)}),
            &variant};
  }

  std::function<void()> load(std::string_view code, std::vector<std::string> compiler) const {
    const std::span<void* const> pointers = data_.pointers();
    return [pointers, kernel = LoadedKernel(code, pointers.size(), std::move(compiler))] {
      kernel(pointers);
    };
  }

  std::vector<Peer> peers() const {
    if (workload_.kind == Kind::Chain) {
      const std::string code = fmt::format(kFusedChain, workload_.sizes[0]);
      return {{"fused loop", load(code, {"clang", "-march=native"})}};
    }
    std::vector<Peer> all = openblas_peers(workload_, data_.floats());
    for (Peer& peer : onednn_peers(workload_, data_.floats())) all.push_back(std::move(peer));
    return all;
  }

  // Only a contender whose result is right is timed.
  void enter(Contender contender) {
    const bool is_plain = contender.name == kVariants.front().name;
    if (expected_.empty() && !is_plain) recall_expected();
    data_.reset();
    contender.run();
    if (is_plain) remember_expected();
    const bool exact = contender.variant != nullptr && contender.variant->flag != "--fast-math";
    if (const auto fault = first_fault(data_.result(), expected_, exact)) {
      result_.faults.push_back(fmt::format("{}: {}", contender.name, *fault));
    } else {
      contenders_.push_back(std::move(contender));
    }
  }

  // -O0 can take seconds, so its result is kept for the runs that do not ask to time it.
  std::string expected_path() const {
    return fmt::format("{}/{}.f32", setup_.folder, sha256_of(read_file(path_)));
  }
  void remember_expected() {
    expected_.assign(data_.result().begin(), data_.result().end());
    write_file(expected_path(),
               {reinterpret_cast<const char*>(expected_.data()), data_.result().size_bytes()});
  }
  void recall_expected() {
    if (!std::filesystem::exists(expected_path())) {
      data_.reset();
      build(kVariants.front()).run();
      remember_expected();
      return;
    }
    const std::string bytes = read_file(expected_path());
    expected_.resize(data_.result().size());
    std::memcpy(expected_.data(), bytes.data(),
                std::min(bytes.size(), data_.result().size_bytes()));
  }

  void keep_fastest_peer() {
    for (Seconds& run : result_.runs) {
      for (const auto& [name, call, variant] : contenders_) {
        if (variant != nullptr) continue;
        const double seconds = run.extract(name).mapped();
        if (run.contains("peer") && run["peer"] <= seconds) continue;
        run["peer"] = seconds;
        result_.peer = name.substr(0, name.find('/'));
      }
    }
  }

  const Workload& workload_;
  const std::string& path_;
  const Setup& setup_;
  Data data_;
  std::vector<float> expected_;
  std::vector<Contender> contenders_;
  Result result_;
};

}  // namespace

double speed_of(const Result& result, const std::string& variant) {
  std::vector<double> speeds;
  for (const Seconds& run : result.runs) speeds.push_back(run.at("peer") / run.at(variant));
  return median(speeds);
}

Result measure(const Workload& workload, const std::string& program_path, const Setup& setup) {
  return Measurement(workload, program_path, setup).run();
}

}  // namespace uir::bench
