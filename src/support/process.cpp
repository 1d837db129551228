// A child is a fork whose stdout and stderr are pipes, and a command is a child that execs. One
// loop polls the pipes of all the children that are running, and watches their clocks.
#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace uir {
namespace {

using Clock = std::chrono::steady_clock;
using File = std::unique_ptr<FILE, int (*)(FILE*)>;

constexpr int kCannotRun = 127;
constexpr int kThrew = 70;
// How long a child has to clean up, once asked to stop. One with no time limit may first have to
// wait that long for children of its own.
constexpr int kGraceMilliseconds = 500;
constexpr int kLongGraceMilliseconds = 5000;

int checked_call(int result) {
  if (result < 0) throw std::system_error(errno, std::system_category());
  return result;
}

std::array<int, 2> new_pipe() {
  std::array<int, 2> ends{};
  checked_call(pipe(ends.data()));
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

// Unlike a pipe, a file never makes us wait for the child to read it.
File file_holding(std::string_view bytes) {
  File file(bytes.empty() ? std::fopen("/dev/null", "r") : std::tmpfile(), std::fclose);
  if (!file || (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1) ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::system_category());
  }
  return file;
}

// No exception may leave a child: it would unwind the parent's frames, and delete its files.
[[noreturn]] void be_child(const Work& work, int input, int output, int errors) {
  dup2(input, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  reset_interrupts();
  for (const int crash : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(crash, SIG_DFL);
  int status = kThrew;
  try {
    status = work();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
  std::fflush(stdout);
  _exit(status);
}

class Child {
 public:
  Child(const Work& work, const ChildOptions& options, bool leads_group)
      : options_(options), leads_group_(leads_group) {
    const File input = file_holding(options.input);
    const std::array output = new_pipe();
    const std::array errors = new_pipe();
    std::fflush(nullptr);
    const InterruptsHeld until_it_can_be_stopped;
    id_ = checked_call(fork());
    if (leads_group) setpgid(id_, id_);  // in both, for whichever gets there first
    if (id_ == 0) be_child(work, fileno(input.get()), output[1], errors[1]);
    close(output[1]);
    close(errors[1]);
    streams_ = {output[0], errors[0]};
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  void add_streams(std::vector<pollfd>& watched) const {
    for (const int stream : streams_) watched.push_back({stream, POLLIN, 0});
  }
  bool is_silent() const { return streams_[0] < 0 && streams_[1] < 0; }
  Ended& ended() { return ended_; }

  // Reads from the streams that poll found ready. Returns whether the child has ended.
  bool attend(const pollfd* polled) {
    if (polled[0].revents != 0) read_some(streams_[0], ended_.output);
    if (polled[1].revents != 0) read_some(streams_[1], ended_.errors);
    const std::chrono::duration<double> age = Clock::now() - start_;
    const bool is_late = options_.seconds > 0 && age.count() > options_.seconds;
    const bool floods =
        ended_.output.size() > options_.most_output || ended_.errors.size() > kMostOutput;
    const bool is_over = is_silent() && has_exited();
    if (!is_over && !is_late && !floods) return false;
    const int status = stop();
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
    return waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
  }

  // It is asked first, so that it can remove its temporary files. Returns waitpid's status.
  int stop() {
    const InterruptsHeld held;
    if (id_ == 0) return 0;
    const pid_t target = leads_group_ ? -id_ : id_;
    kill(target, SIGTERM);
    const int grace = options_.seconds > 0 ? kGraceMilliseconds : kLongGraceMilliseconds;
    for (int waited = 0; waited < grace && !has_exited(); ++waited) poll(nullptr, 0, 1);
    kill(target, SIGKILL);
    for (const int stream : streams_) close(stream);
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return status;
  }

  pid_t id_ = 0;
  ChildOptions options_;
  bool leads_group_;
  Clock::time_point start_ = Clock::now();
  std::array<int, 2> streams_{};
  Ended ended_;
  OnInterrupt stopper_{[this] { stop(); }};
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
  throw_if_interrupted();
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

Ended run_one(const Work& work, const ChildOptions& options, bool leads_group) {
  Running running;
  std::map<size_t, Ended> ended;
  running.try_emplace(0, work, options, leads_group);
  while (!running.empty()) attend(running, ended);
  return std::move(ended[0]);
}

}  // namespace

std::string Ended::describe() const {
  switch (how) {
    case How::Exited: return fmt::format("exited {}", code);
    case How::Signalled: return fmt::format("was killed by signal {} ({})", code, strsignal(code));
    case How::TimedOut: return "ran out of time";
    case How::Flooded: break;
  }
  return fmt::format("printed more than {} MiB", (output.size() + errors.size()) >> 20);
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
      running.try_emplace(started++, work, ChildOptions(), /*leads_group=*/true);
    }
    if (running.empty()) return;
    attend(running, ended);
    for (; ended.contains(reported); ++reported) done(reported, ended.extract(reported).mapped());
  }
}

Ended run_child(const Work& work, double seconds) {
  const auto with_alarm = [&] {
    // Work that hangs must end even if we are killed, and so cannot stop it.
    if (seconds > 0) alarm(static_cast<unsigned>(std::min(seconds, 1e9)) + 2);
    return work();
  };
  return run_one(with_alarm, {.seconds = seconds}, /*leads_group=*/true);
}

Ended run_command(std::vector<std::string> command, const ChildOptions& options) {
  const auto execute = [&] {
    std::vector<char*> argv(command.size() + 1);
    for (size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
    execvp(argv[0], argv.data());
    fmt::print(stderr, "cannot run {}: {}\n", argv[0], std::strerror(errno));
    return kCannotRun;
  };
  // With no time limit it stays in our group, where Ctrl-Z and a SIGKILL for the job reach it.
  return run_one(execute, options, /*leads_group=*/options.seconds > 0);
}

}  // namespace uir
