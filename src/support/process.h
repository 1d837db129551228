// Other programs, and work of our own that may crash, hang or flood its output, in child processes.
//
// A child that may have to be stopped leads a process group, so that whatever it has started stops
// with it. No child outlives an interrupt (support/interrupts.h).
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/interrupts.h"

namespace uir {

struct Ended {
  enum class How : uint8_t { Exited, Signalled, TimedOut, Flooded };

  How how = How::Exited;
  int code = 0;  // the exit status, or the signal
  std::string output;
  std::string errors;

  bool exited(int status) const { return how == How::Exited && code == status; }
  bool was_killed_by(int signal) const { return how == How::Signalled && code == signal; }
  bool was_stopped() const { return how == How::TimedOut || how == How::Flooded; }
  // "exited 3", "ran out of time" and so on.
  std::string describe() const;
  // `errors` without its last line end, to go at the end of a message.
  std::string complaint() const { return errors.substr(0, errors.find_last_not_of('\n') + 1); }
};

constexpr size_t kMostOutput = size_t{256} << 20;

struct ChildOptions {
  double seconds = 0;  // 0 is no limit
  size_t most_output = kMostOutput;
  std::string_view input;
};

// command[0] is looked up on PATH, with no shell. If it cannot be started, it exits 127.
Ended run_command(std::vector<std::string> command, const ChildOptions& options = {});

// Runs in the child, and gives its exit status.
using Work = std::function<int()>;

Ended run_child(const Work& work, double seconds);

// Keeps up to `jobs` children at work, until `next` gives nothing. `done` gets each child's number,
// from 0, in that order. These children have no time limit: they must limit their own.
void run_children(size_t jobs, const std::function<Work()>& next,
                  const std::function<void(size_t, const Ended&)>& done);

}  // namespace uir
