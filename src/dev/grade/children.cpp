#include "dev/grade/children.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace uir {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMostOutput = size_t{256} << 20;
constexpr int kCannotRun = 127;
constexpr int kThrew = 70;

// A signal handler can do no more than set a flag.
volatile std::sig_atomic_t& interrupted() {
  static volatile std::sig_atomic_t flag = 0;
  return flag;
}

int checked_call(int result) {
  if (result < 0) throw std::system_error(errno, std::system_category());
  return result;
}

// No exception may leave a child: it would unwind the parent's frames, and delete its files.
[[noreturn]] void be_child(const Work& work, int output, int errors) {
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  for (const int crash : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(crash, SIG_DFL);
  int status = kThrew;
  try {
    status = work();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  } catch (const Interrupted&) {
    status = kInterruptedStatus;
  }
  std::fflush(stdout);
  _exit(status);
}

class Child {
 public:
  // No time limit if `seconds` is 0.
  Child(const Work& work, double seconds) : seconds_(seconds) {
    std::array<int, 2> output{};
    std::array<int, 2> errors{};
    checked_call(pipe2(output.data(), O_CLOEXEC));
    checked_call(pipe2(errors.data(), O_CLOEXEC));
    std::fflush(nullptr);
    id_ = checked_call(fork());
    if (id_ == 0) be_child(work, output[1], errors[1]);
    setpgid(id_, id_);  // whichever of the two gets there first
    close(output[1]);
    close(errors[1]);
    streams_ = {output[0], errors[0]};
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // One without a time limit has children of its own, and must live to stop them.
  ~Child() {
    if (id_ != 0) stop(seconds_ == 0 ? SIGTERM : SIGKILL);
  }

  void add_streams(std::vector<pollfd>& watched) const {
    for (const int stream : streams_) watched.push_back({stream, POLLIN, 0});
  }
  bool is_silent() const { return streams_[0] < 0 && streams_[1] < 0; }
  Ended& ended() { return ended_; }

  // Reads from the streams that poll found ready. Returns whether the child has ended.
  bool attend(const pollfd* polled) {
    if (polled[0].revents != 0) read_some(streams_[0], ended_.output);
    if (polled[1].revents != 0) read_some(streams_[1], ended_.errors);
    const bool is_late =
        seconds_ > 0 && (Clock::now() - start_) / std::chrono::duration<double>(1) > seconds_;
    const bool floods = ended_.output.size() + ended_.errors.size() > kMostOutput;
    const bool is_over = is_silent() && has_exited();
    if (!is_over && !is_late && !floods) return false;
    const int status = stop(SIGKILL);
    ended_.how = WIFEXITED(status) ? Ended::How::Exited : Ended::How::Signalled;
    ended_.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    if (!is_over) ended_.how = floods ? Ended::How::Flooded : Ended::How::TimedOut;
    return true;
  }

 private:
  static void read_some(int& stream, std::string& into) {
    std::array<char, 1 << 16> chunk;
    const ssize_t length = read(stream, chunk.data(), chunk.size());
    if (length > 0) into.append(chunk.data(), length);
    if (length == 0) close(std::exchange(stream, -1));
  }

  // It is not reaped, so that its id still names its group.
  bool has_exited() const {
    siginfo_t state{};
    return waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0;
  }

  int stop(int signal) {
    kill(-id_, signal);
    for (const int stream : streams_) close(stream);
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status;
  }

  pid_t id_ = 0;
  double seconds_;
  Clock::time_point start_ = Clock::now();
  std::array<int, 2> streams_{};
  Ended ended_;
};

using Running = std::map<size_t, Child>;

// Waits a little, and moves the children that have ended to `ended`.
void attend(Running& running, std::map<size_t, Ended>& ended) {
  std::vector<pollfd> streams;
  int milliseconds = 50;
  for (const auto& [number, child] : running) {
    child.add_streams(streams);
    if (child.is_silent()) milliseconds = 1;
  }
  poll(streams.data(), streams.size(), milliseconds);
  if (interrupted() != 0) throw Interrupted();
  const pollfd* polled = streams.data();
  for (auto entry = running.begin(); entry != running.end(); polled += 2) {
    if (entry->second.attend(polled)) {
      ended[entry->first] = std::move(entry->second.ended());
      entry = running.erase(entry);
    } else {
      ++entry;
    }
  }
}

}  // namespace

std::string Ended::describe() const {
  switch (how) {
    case How::Exited: return fmt::format("exited {}", code);
    case How::Signalled: return fmt::format("was killed by signal {} ({})", code, strsignal(code));
    case How::TimedOut: return "ran out of time";
    default: return fmt::format("printed more than {} MiB", kMostOutput >> 20);
  }
}

void run_children(size_t jobs, const std::function<Work()>& next,
                  const std::function<void(size_t, const Ended&)>& done) {
  Running running;
  std::map<size_t, Ended> ended;
  size_t started = 0;
  for (size_t reported = 0;;) {
    while (running.size() < jobs) {
      const Work work = next();
      if (!work) break;
      running.try_emplace(started++, work, 0);
    }
    if (running.empty()) return;
    attend(running, ended);
    for (; ended.contains(reported); ++reported) done(reported, ended.extract(reported).mapped());
  }
}

Ended run_child(const Work& work, double seconds) {
  Running running;
  std::map<size_t, Ended> ended;
  running.try_emplace(0, work, seconds);
  while (!running.empty()) attend(running, ended);
  return std::move(ended[0]);
}

Ended run_command(std::vector<std::string> command, double seconds) {
  const auto execute = [&] {
    std::vector<char*> argv(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
    execvp(argv[0], argv.data());
    fmt::print(stderr, "cannot run {}: {}\n", argv[0], std::strerror(errno));
    return kCannotRun;
  };
  return run_child(execute, seconds);
}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted() = 1; });
}

}  // namespace uir
