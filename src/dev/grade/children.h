// Work that may crash, hang or flood its output, done in child processes.
//
// Each child leads a process group, so stopping it stops whatever it has started.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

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
};

// Runs in the child, and gives its exit status.
using Work = std::function<int()>;

// Keeps up to `jobs` children at work, until `next` gives nothing. `done` gets each child's number,
// from 0, in that order. These children have no time limit: they must limit their own.
void run_children(size_t jobs, const std::function<Work()>& next,
                  const std::function<void(size_t, const Ended&)>& done);

Ended run_child(const Work& work, double seconds);
// command[0] is looked up on PATH.
Ended run_command(std::vector<std::string> command, double seconds);

// After this, SIGINT and SIGTERM make the functions above stop their children and throw.
void catch_interrupts();
struct Interrupted {};
// What a shell reports for a command that Ctrl-C stopped.
constexpr int kInterruptedStatus = 130;

}  // namespace uir
