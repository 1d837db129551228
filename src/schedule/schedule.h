// A schedule says how a kernel's loops are to be written. It is only data: a chooser or a file
// makes it, and lower/lower.h carries it out. docs/schedules.md describes the steps for users.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "ir/op.h"
#include "ir/origin.h"
#include "ir/scalar.h"

namespace uir::tiler {

// What becomes of the trips that are left over after the last whole block.
enum class Tail : uint8_t {
  Peel,     // they get code of their own
  Overlap,  // a whole block covers them, and does some trips twice
  Pad,      // the fold runs on a whole block, and the spare results are dropped
};

inline constexpr std::array kTails{Tail::Peel, Tail::Overlap, Tail::Pad};

using uir::spelling;
constexpr std::string_view spelling(Tail tail) {
  return std::array{"peel", "overlap", "pad"}[static_cast<size_t>(tail)];
}

using Names = std::vector<std::string>;
struct Step;
// Where this is empty, `lower` asks a chooser and fills it in.
using OptionalSteps = std::optional<std::vector<Step>>;

// `loop` becomes `outer`, over blocks of `size` trips, around `inner`.
struct Split {
  std::string loop;
  int64_t size;
  std::string outer;
  std::string inner;
  Tail tail = Tail::Peel;
};

// These loops change places among themselves, so that they come in this order, outermost first.
struct Order {
  Names loops;
};

struct Bind {
  Names loops;
  Axis axis;
};

// What the kernel computes from `inputs` is first copied to a buffer, on each trip of `at`, or once
// if that is empty. The buffer is row-major over `layout`. The copy is a kernel too.
struct Stage {
  Names inputs;  // $1 is the first of inputs_of(kernel)
  std::string at;
  Names layout;
  OptionalSteps copy;
};

// Each trip of a folded loop, and of the loops split from it that lie inside, gets an accumulator
// of its own. Merging those is a kernel too.
struct Parts {
  std::string loop;
  OptionalSteps merge;
};

struct Step {
  std::variant<Split, Order, Bind, Stage, Parts> action;
  StatementId line = kNoStatement;  // in the file that it was read from
};
using Steps = std::vector<Step>;

// Consecutive kernels share a loop over blocks of their rows (rows.h).
struct Fuse {
  size_t kernels;
  int64_t rows;
  Tail tail = Tail::Peel;
  Axis axis = Axis::Loop;
  int64_t threads = 0;  // of each block, if the axis is global
};

// For one kernel, or with `fuse`, for several.
struct Schedule {
  Steps steps;
  std::optional<Fuse> fuse;
  // How the kernels run on one block of rows. If this is empty, `lower` asks a chooser.
  std::vector<Schedule> members;

  std::string name;    // of the kernel's statement, without the %
  std::string id;      // identity.h
  std::string legend;  // the kernel's loops and inputs
  std::string remark;  // what the steps are for; it reads on from the name
  StatementId line = kNoStatement;

  size_t kernel_count() const { return fuse ? fuse->kernels : 1; }
};

// A step cannot be carried out, or would change a result.
struct IllegalStep : std::runtime_error {
  IllegalStep(StatementId its_line, const std::string& why)
      : std::runtime_error(why), line(its_line) {}

  StatementId line;
};

}  // namespace uir::tiler
