#include "support/capture.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fmt/core.h>

namespace uir {
namespace {

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::system_category());
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(reader());
    close_writer();
  }

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    if (ends_[1] >= 0) close(ends_[1]);
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_{};
};

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

// Unlike a pipe, a file never makes us wait for the program to read it.
File file_holding(std::string_view bytes) {
  File file(fdopen(memfd_create("input", MFD_CLOEXEC), "w+"), fclose);
  const auto written = [&] { return fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1; };
  if (!file || !(bytes.empty() || written()) || fseek(file.get(), 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::system_category());
  }
  return file;
}

// Returns 0, or an errno.
int spawn(std::vector<std::string>& command, const File& input, const Pipe& output,
          const Pipe& errors, pid_t& child) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.writer(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writer(), STDERR_FILENO);
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// At the end of the stream, tells poll to pass over it from then on.
void read_some(pollfd& stream, std::string& into) {
  if (stream.revents == 0) return;
  std::array<char, 1 << 16> chunk;
  const ssize_t length = read(stream.fd, chunk.data(), chunk.size());
  if (length > 0) {
    into.append(chunk.data(), length);
  } else if (length == 0 || errno != EINTR) {
    stream.fd = -1;
  }
}

}  // namespace

Captured capture(std::vector<std::string> command, size_t max_output, std::string_view input) {
  Pipe output;
  Pipe errors;
  pid_t child = 0;
  if (const int error = spawn(command, file_holding(input), output, errors, child); error != 0) {
    return {.errors = fmt::format("cannot run {}: {}", command[0],
                                  std::system_category().message(error))};
  }
  output.close_writer();
  errors.close_writer();

  Captured captured;
  std::array<pollfd, 2> streams{{{output.reader(), POLLIN}, {errors.reader(), POLLIN}}};
  while ((streams[0].fd >= 0 || streams[1].fd >= 0) && captured.output.size() <= max_output) {
    if (poll(streams.data(), streams.size(), -1) < 0) continue;
    read_some(streams[0], captured.output);
    read_some(streams[1], captured.errors);
  }
  if (captured.output.size() > max_output) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  captured.succeeded = status == 0 && captured.output.size() <= max_output;
  while (captured.errors.ends_with('\n')) captured.errors.pop_back();
  return captured;
}

}  // namespace uir
