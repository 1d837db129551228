// A regular file is written under another name and then renamed, so that neither a reader nor a
// failure ever sees half of it.
#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

namespace uir {
namespace {

[[noreturn]] void cannot(std::string_view verb, std::string_view name) {
  throw FileError(fmt::format("{}: cannot {} it: {}", name, verb, std::strerror(errno)));
}

void require_within_limit(size_t size, std::string_view name) {
  if (size <= kMostFileBytes) return;
  throw FileError(
      fmt::format("{}: it is larger than the file size limit, {} bytes", name, kMostFileBytes));
}

std::string read_all(int descriptor, std::string_view name) {
  std::string bytes;
  if (struct stat status{}; fstat(descriptor, &status) == 0) {
    require_within_limit(status.st_size, name);
    bytes.reserve(status.st_size);
  }
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = read(descriptor, chunk.data(), chunk.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) cannot("read", name);
    require_within_limit(bytes.size() + count, name);
    bytes.append(chunk.data(), count);
  }
  return bytes;
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    // The reader has seen enough. This is reached only where SIGPIPE is ignored.
    if (count < 0 && errno == EPIPE) return;
    if (count < 0) cannot("write", name);
    bytes.remove_prefix(count);
  }
}

void write_device(const std::string& path, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) cannot("write", path);
  const absl::Cleanup closer = [=] { close(descriptor); };
  write_all(descriptor, bytes, path);
}

void replace(const std::string& path, std::string_view bytes, const struct stat* old) {
  // Through a symlink, it is the file behind it that is replaced.
  const std::string target = old ? std::filesystem::canonical(path).string() : path;
  const std::string temporary = fmt::format("{}.{}.tmp", target, gettid());
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) cannot("write", path);
  const absl::Cleanup remover = [&] {
    close(descriptor);
    unlink(temporary.c_str());
  };
  if (old) fchmod(descriptor, old->st_mode);
  write_all(descriptor, bytes, path);
  if (rename(temporary.c_str(), target.c_str()) != 0) cannot("write", path);
}

bool is_stdout(const struct stat& file) {
  struct stat out {};
  return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file.st_dev && out.st_ino == file.st_ino;
}

}  // namespace

std::string read_file(const std::string& path) {
  if (path == "-") return read_all(STDIN_FILENO, "<stdin>");
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) cannot("read", path);
  const absl::Cleanup closer = [=] { close(descriptor); };
  return read_all(descriptor, path);
}

void write_file(const std::string& path, std::string_view bytes) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path == "-" || (exists && is_stdout(old))) {
    write_all(STDOUT_FILENO, bytes, "<stdout>");
  } else if (exists && !S_ISREG(old.st_mode)) {
    write_device(path, bytes);
  } else {
    replace(path, bytes, exists ? &old : nullptr);
  }
}

}  // namespace uir
